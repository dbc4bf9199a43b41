const GO_COLUMNS = "ABCDEFGHJKLMNOPQRST";

/** What the page knows of Go. chess.js has the same members. */
const go = {
  name: "go",
  players: ["Black", "White"],
  formats: "SGF",
  suffix: "sgf",
  start: (size) => `(;SZ[${size}]KM[7.5]RU[Chinese])`,

  resultText(result) {
    const winner = { B: "Black", W: "White" }[result[0]];
    return winner ? `${winner} wins by ${result.slice(2)}` : result === "0" ? "Draw" : "No result";
  },
  scoreText: ({ score }) => (score > 0 ? "+" : "") + score.toFixed(1),

  // Any point, so that the rules say why a move is illegal.
  movesTo: (position, point) => [{ text: point }],
  canSelect: () => false,

  draw(board, { position }) {
    const { width, height } = position;
    const points = [...position.board].map((stone, index) => {
      const [x, y] = [index % width, Math.floor(index / width)];
      const point = GO_COLUMNS[x] + (height - y);
      const kind = { X: "black", O: "white", x: "black dead", o: "white dead" }[stone];
      return svg(
        "g",
        { "data-point": point, transform: `translate(${x} ${y})` },
        svg("rect", { x: -0.5, y: -0.5, width: 1, height: 1, fill: "transparent" }),
        isStarPoint(x, y, position) ? svg("circle", { r: 0.09, class: "star" }) : "",
        kind ? svg("circle", { r: 0.47, class: "stone " + kind }) : "",
        point === position.last?.text ? svg("circle", { r: 0.15, class: "last" }) : "",
      );
    });
    const wood = svg("rect", { x: -1.2, y: -0.8, width: width + 1, height: height + 1, class: "wood" });
    const viewBox = `-1.2 -0.8 ${width + 1} ${height + 1}`;
    filled(board, { viewBox }, [wood, ...goLines(position), ...points]);
  },

  overlay(report, { position: { width, height, board } }) {
    const owners = report.ownership.map((share, index) => {
      const stone = share > 0 ? "X" : "O";
      const size = board[index] === stone ? 0 : 0.4 * Math.abs(share);
      const [x, y] = [(index % width) - size / 2, Math.floor(index / width) - size / 2];
      return svg("rect", { x, y, width: size, height: size, class: "owner " + stone });
    });
    const moves = leadingCandidates(report, 6).map(({ line: [{ text }], value }, rank) => {
      if (text === "pass") return "";
      return svg(
        "g",
        { transform: `translate(${GO_COLUMNS.indexOf(text[0])} ${height - text.slice(1)})` },
        svg("circle", { r: 0.45, class: rank === 0 ? "best" : "other" }),
        svg("text", { class: "rate" }, winRate(value).toFixed(0)),
      );
    });
    return [...owners, ...moves];
  },
};

function goLines({ width, height }) {
  const parts = [];
  const font = { class: "coordinate go", "font-size": 0.18 + width / 80 };
  for (let x = 0; x < width; ++x) {
    parts.push(svg("path", { d: `M${x} 0v${height - 1}`, class: "line" }));
    parts.push(svg("text", { x, y: height - 0.2, ...font }, GO_COLUMNS[x]));
  }
  for (let y = 0; y < height; ++y) {
    parts.push(svg("path", { d: `M0 ${y}h${width - 1}`, class: "line" }));
    parts.push(svg("text", { x: -0.83, y, ...font }, height - y));
  }
  return parts;
}

function isStarPoint(x, y, { width, height }) {
  const isMiddle = (place, size) => 2 * place === size - 1;
  const isStarLine = (place, size) =>
    Math.min(place, size - 1 - place) === (size < 13 ? 2 : 3) || (size > 13 && isMiddle(place, size));
  if (isMiddle(x, width) && isMiddle(y, height)) return true;
  return isStarLine(x, width) && isStarLine(y, height);
}
