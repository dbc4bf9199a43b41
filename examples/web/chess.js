/** What the page knows of chess. go.js has the same members. */
const chess = {
  name: "chess",
  players: ["White", "Black"],
  formats: "FEN or PGN",
  suffix: "pgn",
  start: () => "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1",

  resultText: (result) => ({ "1-0": "White wins", "0-1": "Black wins" })[result] ?? "Draw",
  scoreText: ({ mate, score }) => (mate ? `#${mate}` : (score > 0 ? "+" : "") + score.toFixed(2)),

  /** The moves that a press on `square` completes. A promotion gives four. */
  movesTo: (position, square, selected) =>
    position.legal.filter(({ text }) => text.startsWith(selected + square)),
  canSelect: (position, square) => position.legal.some(({ text }) => text.startsWith(square)),

  draw(board, { position, flipped, selected }) {
    const last = position.last?.text ?? "";
    const squares = [...position.board].map((piece, index) => {
      const square = "abcdefgh"[index % 8] + (8 - (index >> 3));
      const [x, y] = chessCorner(square, flipped);
      const isMarked = [selected, last.slice(0, 2), last.slice(2, 4)].includes(square);
      const isTarget = chess.movesTo(position, square, selected).length > 0;
      return svg(
        "g",
        { "data-point": square, transform: `translate(${x} ${y})` },
        svg("rect", { width: 1, height: 1, class: (x + y) % 2 ? "dark" : "light" }),
        isMarked ? svg("rect", { width: 1, height: 1, class: "marked" }) : "",
        x === 0 ? svg("text", { x: 0.12, y: 0.16, class: "coordinate" }, square[1]) : "",
        y === 7 ? svg("text", { x: 0.9, y: 0.87, class: "coordinate" }, square[0]) : "",
        piece === "." ? "" : chessPiece(piece),
        isTarget ? svg("circle", { cx: 0.5, cy: 0.5, r: 0.14, class: "target" }) : "",
      );
    });
    filled(board, { viewBox: "0 0 8 8" }, squares);
  },

  /** What the search has found, to lie over the board. */
  overlay: (report, { flipped }) =>
    leadingCandidates(report, 3).map((move, rank) => chessArrow(move.line[0].text, rank, flipped)),
};

function chessCorner(square, flipped) {
  const [x, y] = [square.charCodeAt(0) - 97, 8 - square[1]];
  return flipped ? [7 - x, 7 - y] : [x, y];
}

function chessPiece(letter) {
  // The solid signs for both colours, and as text: some systems have an emoji for the pawn.
  const sign = "♚♛♜♝♞♟"["kqrbnp".indexOf(letter.toLowerCase())] + "\uFE0E";
  return svg("text", { x: 0.5, y: 0.5, class: letter < "a" ? "piece white" : "piece black" }, sign);
}

function chessArrow(move, rank, flipped) {
  const [x, y] = chessCorner(move, flipped);
  const [toX, toY] = chessCorner(move.slice(2), flipped);
  const length = Math.hypot(toX - x, toY - y);
  const degrees = (Math.atan2(toY - y, toX - x) * 180) / Math.PI;
  return svg("path", {
    d: `M.2 -.07H${length - 0.35}v-.13L${length} 0l-.35 .2v-.13H.2z`,
    transform: `translate(${x + 0.5} ${y + 0.5}) rotate(${degrees})`,
    class: rank === 0 ? "best" : "other",
  });
}
