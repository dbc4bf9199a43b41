#pragma once

#include <string_view>

/// The script of a review's page. It never parses text as markup.
namespace hornbeam::tools {

/// Draws the graph, and what lies over a board of 100 units to a cell.
inline constexpr std::string_view review_drawing_script = R"js(
const boardColours = {best: "#15803d", other: "#4d7c8a", played: "#3b3f46",
                      inaccuracy: "#1f7fd0", mistake: "#d97706", blunder: "#d32626"};

function drawArrow(svg, [x1, y1], [x2, y2], fill, width, opacity) {
  const length = Math.hypot(x2 - x1, y2 - y1) - 8, neck = length - 1.5 * width - 12;
  // Only a king that castles in Chess960 can stay where it is.
  if (length < 0) return draw(svg, "circle", {cx: x1, cy: y1, r: 20, fill, opacity});
  const angle = Math.atan2(y2 - y1, x2 - x1) * 180 / Math.PI, head = width + 8;
  draw(svg, "path", {
    d: `M20 ${-width / 2}H${neck}V${-head}L${length} 0L${neck} ${head}V${width / 2}H20z`,
    transform: `translate(${x1} ${y1}) rotate(${angle})`, fill, opacity});
}

function drawLabel(svg, [x, y], text, fill) {
  const size = Math.min(54, 160 / text.length);
  draw(svg, "text", {x, y, fill, "font-size": size, "font-weight": 700}, text);
}

// A square on each point, larger the surer its owner is. A living stone needs none.
function drawOwnership(svg, letters, centreOf, stoneAt) {
  [...letters].forEach((letter, cell) => {
    const share = (letter.charCodeAt(0) - "k".charCodeAt(0)) / 10, [x, y] = centreOf(cell);
    const side = 46 * Math.abs(share);
    if (Math.abs(share) < 0.2 || stoneAt(cell) === Math.sign(share)) return;
    draw(svg, "rect", {x: x - side / 2, y: y - side / 2, width: side, height: side, opacity: 0.8,
                       fill: share > 0 ? "#111" : "#fff"});
  });
}

// `points` are player 0's scores before each move and after the last. Returns the x of a point.
function drawGraph(svg, points, marks, inPoints) {
  const {width, height} = svg.getBoundingClientRect();
  const left = 34, right = width - (inPoints ? 30 : 4), top = 6, bottom = height - 6;
  const x = i => left + (right - left) * i / (points.length - 1);
  const y = share => bottom - (bottom - top) * share;
  const path = shareOf => points.map((p, i) => `${i ? "L" : "M"}${x(i)} ${y(shareOf(p))}`).join("");
  const [light, dark] = ["#e9e9e4", "#4a4f4c"], [own, other] = inPoints ? [dark, light] : [light, dark];
  svg.replaceChildren();
  draw(svg, "rect", {x: left, y: top, width: right - left, height: bottom - top, fill: other});
  draw(svg, "path", {d: `${path(p => p.winrate)}V${bottom}H${left}z`, fill: own});
  draw(svg, "path", {d: `M${left} ${y(0.5)}H${right}`, stroke: "#999", "stroke-dasharray": "3 3"});
  for (const share of [0, 0.5, 1]) draw(svg, "text", {x: 16, y: y(share)}, 100 * share + "%");
  if (inPoints) {
    const reach = 5 * Math.ceil(points.reduce((most, p) => Math.max(most, Math.abs(p.lead)), 1) / 5);
    draw(svg, "path", {d: path(p => 0.5 + p.lead / reach / 2), fill: "none", stroke: "#35a870",
                       "stroke-width": 1.5, "stroke-linejoin": "round"});
    for (const side of [-1, 0, 1]) {
      draw(svg, "text", {x: right + 16, y: y((1 + side) / 2)}, signed(side * reach, 0))
          .style.fill = "var(--best)";
    }
  }
  draw(svg, "rect", {id: "cursor", y: 0, height, fill: "#4c93ec", opacity: 0.55});
  const radius = Math.max(2.5, Math.min(4.5, (right - left) / points.length));
  marks.forEach((mark, i) => mark && draw(svg, "circle",
      {class: mark, cx: x(i + 1), cy: y(points[i + 1].winrate), r: radius}));
  return x;
}
)js";

/// Step i is the position in which move i + 1 was played, and the last step is the game's end.
inline constexpr std::string_view review_script = R"js(
const {about, games} = JSON.parse(byId("data").textContent);
const {inPoints, kinds} = about;
let game, worst, points, graphX;
let at = 0;
let line = null;  // While the board shows a candidate's line: the candidate, and its moves so far.

const capital = text => text[0].toUpperCase() + text.slice(1);
const colourOf = player => capital(game.players[player].color);
const isOn = id => byId(id).getAttribute("aria-pressed") === "true";
const playedAt = step => step.candidates[step.played];
const lossText = loss => inPoints ? loss.toFixed(1) : percent(loss);
const leadText = score => score.mate ? "#" + score.mate : signed(score.lead, inPoints ? 1 : 2);
const signOf = step => markSigns[step.mark] ?? "";
const labelOf = step => playedAt(step).line[0].number + playedAt(step).line[0].text + signOf(step);

function titleOf({players, result}) {
  const name = ({name, color}) => name ? `\u2068${name}\u2069` : capital(color);
  return players.map(name).join(" \u2013 ") + (result && `, \u2068${result}\u2069`);
}

function forFirstPlayer({winrate, lead}, player) {
  return player === 0 ? {winrate, lead} : {winrate: 1 - winrate, lead: -lead};
}

function addMove(parent, text, className, action) {
  const button = add(parent, "button", text, "move " + className);
  button.onclick = action;
  return button;
}

function currentCells() {
  const cells = [];
  const moves = line?.candidate.line.slice(0, line.length) ?? [];
  for (const {changes} of [...game.steps.slice(0, at + 1), ...moves]) {
    for (let i = 0; i < changes.length; i += 2) cells[changes[i]] = changes[i + 1];
  }
  return cells;
}

function drawCandidates(svg, step, centreOf) {
  const [best] = step.candidates, played = playedAt(step);
  const others = isOn("hints") ? step.candidates.filter(c => c !== played && c !== best) : [];
  for (const candidate of new Set([...others, ...isOn("hints") ? [best] : [], played])) {
    const {from, to} = candidate.line[0], isMain = !others.includes(candidate);
    const role = candidate === best ? "best" : candidate === played ? step.mark || "played" : "other";
    if (to < 0) continue;
    if (from >= 0) {
      drawArrow(svg, centreOf(from), centreOf(to), boardColours[role], isMain ? 18 : 9,
                isMain ? 0.85 : 0.55);
      continue;
    }
    const [cx, cy] = centreOf(to), ring = step.player === 0 ? "#111" : "#fff";
    draw(svg, "circle", {cx, cy, r: 47, fill: boardColours[role], opacity: isMain ? 1 : 0.8,
                         stroke: candidate === played ? ring : "none", "stroke-width": 12});
    drawLabel(svg, [cx, cy], signed(candidate.lead - best.lead, 1), "#fff");
  }
}

function showBoard(step) {
  const cells = currentCells(), {frame} = game;
  const turned = list => isOn("flip") ? [...list].reverse() : list;
  byId("board").replaceChildren();
  const svg = drawBoard(byId("board"), {...frame, cells: turned(cells), rows: turned(frame.rows),
                                        columns: turned(frame.columns)}, kinds);
  const centreOf = cell => {
    const i = isOn("flip") ? cells.length - 1 - cell : cell;
    return [100 * (i % frame.width) + 50, 100 * Math.floor(i / frame.width) + 50];
  };
  // 1 for Black and -1 for White. A star point has the colour 0.
  const stoneAt = cell => {
    const {shape, color} = kinds[cells[cell]];
    return !shape || color === 0 ? 0 : color < 0x808080 ? 1 : -1;
  };
  byId("caption").textContent = line ? "A line of the engine. Step back or pick a move to return to the game." : step.caption;
  if (!line) {
    if (isOn("ownership")) drawOwnership(svg, step.ownership, centreOf, stoneAt);
    if (step.candidates) drawCandidates(svg, step, centreOf);
  } else if (frame.lines) {
    const numbers = new Map(line.candidate.line.slice(0, line.length).map(({to}, i) => [to, i + 1]));
    for (const [cell, number] of numbers) {
      if (cell < 0 || !stoneAt(cell) || number === line.length) continue;
      drawLabel(svg, centreOf(cell), String(number), stoneAt(cell) > 0 ? "#fff" : "#111");
    }
  }
}

function verdictOf(step) {
  if (step.loss === null) return "This move is not judged.";
  if (step.remark) return step.remark + ".";
  if (step.played === 0) return "The best move found.";
  return `Loses ${lossText(step.loss)}${inPoints ? " points" : ""} against ` +
         `${step.candidates[0].line[0].text}.`;
}

function showVerdict(step) {
  const verdict = byId("verdict"), isWhole = at === game.length;
  verdict.replaceChildren();
  if (step.candidates) {
    add(verdict, "b", (inPoints ? colourOf(step.player) + " " : "") + labelOf(step), step.mark);
    verdict.append(verdictOf(step));
  } else {
    add(verdict, "b", isWhole ? "The last position" : "The review ends here");
  }
  const comments = step.candidates ? game.comments.slice(at === 0 ? 0 : at + 1, at + 2) : [];
  byId("comment").textContent = comments.filter(Boolean).join("\n");
  byId("comment").hidden = !byId("comment").textContent;
}

function showCandidates(step) {
  byId("lines").replaceChildren();
  byId("lines").parentNode.hidden = !step.candidates;
  step.candidates?.forEach((candidate, index) => {
    const row = add(byId("lines"), "tr"), isPlayed = index === step.played;
    const name = add(row, "td");
    add(row, "td", percent(candidate.winrate));
    add(row, "td", leadText(candidate));
    add(row, "td", count(candidate.visits), "visits");
    const rest = add(add(row, "td"), "div");
    candidate.buttons = candidate.line.map(({number, text}, i) => {
      const enter = () => enterLine(candidate, i + 1);
      if (i > 0) return addMove(rest, (inPoints || number.endsWith("..") ? "" : number) + text, "", enter);
      return addMove(name, text + (isPlayed ? signOf(step) : ""),
                     index === 0 ? "best" : isPlayed ? step.mark : "", enter);
    });
    if (isPlayed) add(name, "small", " played");
  });
}

// Scrolls the list that holds the button, but not the page.
function setCurrent(list, button) {
  list.querySelector("[aria-current]")?.removeAttribute("aria-current");
  if (!button) return;
  button.setAttribute("aria-current", true);
  const box = button.parentNode, inner = button.getBoundingClientRect();
  const outer = box.getBoundingClientRect();
  box.scrollTop += Math.min(inner.top - outer.top, Math.max(0, inner.bottom - outer.bottom));
  box.scrollLeft += Math.min(inner.left - outer.left, Math.max(0, inner.right - outer.right));
}

function showCursor() {
  const end = Math.min(at + 1, points.length - 1), width = Math.max(graphX(end) - graphX(at), 3);
  byId("cursor").setAttribute("x", graphX(end) - width);
  byId("cursor").setAttribute("width", width);
  const text = p => percent(p.winrate) + (inPoints ? ` (${signed(p.lead, 1)})` : "");
  byId("reading").textContent = [...new Set([at, end])].map(i => text(points[i])).join(" \u2192 ");
}

function showGraph() {
  graphX = drawGraph(byId("graph"), points, game.steps.map(step => step.mark), inPoints);
  showCursor();
}

function goTo(index) {
  at = Math.max(0, Math.min(index, game.steps.length - 1));
  const step = game.steps[at];
  showCandidates(step);
  showVerdict(step);
  showCursor();
  setCurrent(byId("moves"), byId("moves").children[at]);
  setCurrent(byId("worst"), byId("worst").querySelectorAll("button")[worst.indexOf(at)]);
  enterLine(null, 0);
}

function enterLine(candidate, length) {
  line = length > 0 ? {candidate, length: Math.min(length, candidate.line.length)} : null;
  setCurrent(byId("lines"), line?.candidate.buttons[line.length - 1]);
  showBoard(game.steps[at]);
}

const stepBy = change => line ? enterLine(line.candidate, line.length + change) : goTo(at + change);

// From a move that is not among them, either way leads to the worst of all.
function stepWorst(change) {
  const rank = worst.includes(at) ? worst.indexOf(at) + change : 0;
  if (worst.length > 0) goTo(worst.at(rank % worst.length));
}

function showLists(moves) {
  for (const id of ["moves", "worst", "counts"]) byId(id).replaceChildren();
  moves.forEach((step, i) => {
    const {number, text} = playedAt(step).line[0], isReply = number.endsWith("..") && i > 0;
    // The keys reach every move, so Tab need not pass them all.
    addMove(byId("moves"), isReply ? text + signOf(step) : labelOf(step), step.mark, () => goTo(i))
        .tabIndex = -1;
  });
  for (const i of worst) {
    const step = moves[i], button = addMove(byId("worst"), "", step.mark, () => goTo(i));
    add(button, "b", labelOf(step));
    add(button, "span", colourOf(step.player));
    add(button, "span", "\u2212" + lossText(step.loss));
  }
  if (worst.length === 0) add(byId("worst"), "p", "No move is marked.");
  byId("worse").disabled = byId("milder").disabled = worst.length === 0;
  const addRow = (name, mark, tag, textOf) => {
    const row = add(byId("counts"), "tr");
    add(row, tag, name, mark);
    game.players.forEach((player, i) => add(row, tag, textOf(player, i)));
  };
  addRow("", "", "th", (player, i) => colourOf(i));
  addRow("Inaccuracies ?!", "inaccuracy", "td", player => player.inaccuracies);
  addRow("Mistakes ?", "mistake", "td", player => player.mistakes);
  addRow("Blunders ??", "blunder", "td", player => player.blunders);
  addRow("Mean loss", "", "td", player => lossText(player.mean_loss));
}

function openGame(index) {
  game = games[index];
  const moves = game.steps.slice(0, -1);
  worst = [...moves.keys()].filter(i => moves[i].mark).sort((a, b) => moves[b].loss - moves[a].loss);
  points = [forFirstPlayer(moves[0].candidates[0], moves[0].player),
            ...moves.map(step => forFirstPlayer(playedAt(step), step.player))];
  document.title = byId("title").textContent = titleOf(game);
  byId("facts").textContent = game.facts.filter(Boolean).join(", ");
  const cut = `The review was interrupted after ${moves.length} of ${game.length} moves.`;
  byId("warnings").textContent = [...game.warnings, ...moves.length < game.length ? [cut] : []].join("\n");
  byId("warnings").hidden = !byId("warnings").textContent;
  byId("graph-title").textContent = `${colourOf(0)}'s win rate${inPoints ? " and lead" : ""}`;
  showLists(moves);
  at = 0;
  showGraph();
  goTo(worst[0] ?? 0);
}

const actions = {
  first: () => line ? enterLine(line.candidate, 1) : goTo(0),
  back: () => stepBy(-1),
  forward: () => stepBy(1),
  last: () => stepBy(Infinity),
  worse: () => stepWorst(-1),
  milder: () => stepWorst(1),
};
for (const [id, action] of Object.entries(actions)) byId(id).onclick = action;
for (const id of ["hints", "ownership", "flip"]) {
  byId(id).onclick = () => {
    byId(id).setAttribute("aria-pressed", !isOn(id));
    showBoard(game.steps[at]);
  };
}

const keys = new Map(Object.entries({
  home: actions.first, arrowleft: actions.back, arrowright: actions.forward, end: actions.last,
  p: actions.worse, n: actions.milder,
  b: () => game.steps[at].candidates && enterLine(game.steps[at].candidates[0], 1),
  escape: () => enterLine(null, 0),
}));
onkeydown = event => {
  const action = keys.get(event.key.toLowerCase());
  if (!action || event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.target === byId("games")) return;
  event.preventDefault();
  action();
};

// A point of the graph stands for the move that led to it.
byId("graph").onpointerdown = byId("graph").onpointermove = event => {
  if (event.buttons !== 1) return;
  const x = event.clientX - byId("graph").getBoundingClientRect().left;
  const point = Math.round((x - graphX(0)) / (graphX(1) - graphX(0)));
  goTo(Math.min(point, points.length - 1) - 1);
};
onresize = showGraph;

for (const candidate of games.flatMap(each => each.steps).flatMap(step => step.candidates ?? [])) {
  candidate.line =
      candidate.line.map(([number, text, from, to, changes]) => ({number, text, from, to, changes}));
}
games.forEach(each => add(byId("games"), "option", `${each.number}. ${titleOf(each)}`));
byId("games").hidden = games.length === 1;
byId("games").onchange = () => openGame(byId("games").selectedIndex);
byId(inPoints ? "flip" : "ownership").hidden = true;
byId("lead").textContent = inPoints ? "Lead" : "Score";
const [least, middle, most] = about.thresholds.map(lossText);
byId("about").textContent =
    `Reviewed by Hornbeam with the ${about.engine}. A move that loses ${least} ` +
    `${inPoints ? "points" : "of win rate"} is an inaccuracy, ${middle} a mistake and ${most} a ` +
    `blunder. The board shows the position before the move; a candidate's figures are for its player.`;
openGame(0);
)js";

}  // namespace hornbeam::tools
