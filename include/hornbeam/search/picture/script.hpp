#pragma once

#include <string_view>

/// The script of `to_html`'s page. It never parses text as markup.
namespace hornbeam::detail {

/// For every page: makes elements, and draws a `PictureBoard` as SVG, with 100 units to a cell.
inline constexpr std::string_view picture_board_script = R"js(
"use strict";
const byId = id => document.getElementById(id);
const count = number => number.toLocaleString("en");
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const percent = share => share === null ? "?" : (100 * share).toFixed(1) + "%";
const markSigns = {inaccuracy: "?!", mistake: "?", blunder: "??"};

function signed(value, decimals = 3) {
  if (value === null) return "?";
  const rounded = +value.toFixed(decimals);
  return (rounded > 0 ? "+" : "") + rounded.toFixed(decimals);
}

function add(parent, tag, text = "", className = "") {
  const element = Object.assign(document.createElement(tag), {textContent: text, className});
  return parent.appendChild(element);
}

function draw(parent, tag, attributes, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

function drawCell(group, board, cell, isDarkSquare) {
  const square = {width: 100, height: 100, "shape-rendering": "crispEdges"};
  if (board.checkered && isDarkSquare) draw(group, "rect", {...square, fill: "#b08d66"});
  if (cell.marked && !board.lines) draw(group, "rect", {...square, fill: "#f2d43d", opacity: 0.6});
  const [r, g, b] = [16, 8, 0].map(shift => cell.color >> shift & 255);
  const ink = cell.shape && 3 * r + 6 * g + b < 1100 ? "#fff" : "#111";
  if (cell.shape) {
    draw(group, "path", {d: cell.shape, fill: `rgb(${r},${g},${b})`, stroke: "#111",
                         "stroke-width": 3, "stroke-linejoin": "round"});
  }
  if (cell.marked && board.lines) {
    draw(group, "circle", {cx: 50, cy: 50, r: cell.text ? 38 : 24, fill: "none", stroke: ink,
                           "stroke-width": 8});
  }
  const size = Math.min(60, 130 / [...cell.text].length);
  if (cell.text) draw(group, "text", {x: 50, y: 50, fill: ink, "font-size": size}, cell.text);
}

function drawBoard(parent, board, kinds) {
  const width = 100 * board.width, height = 100 * board.cells.length / board.width;
  const font = Math.min(55, Math.max(width, height) / 34);
  const left = board.rows.length ? 1.7 * font : 0, below = board.columns.length ? 1.7 * font : 0;
  const svg = draw(parent, "svg", {viewBox: `${-left} 0 ${width + left} ${height + below}`,
                                   role: "img", "aria-label": "The board"});
  draw(svg, "rect", {width, height, fill: board.lines ? "#dfb871" : "#ecdcbd"});
  if (!board.checkered) {
    const inset = board.lines ? 50 : 0;
    let d = "";
    for (let x = inset; x <= width; x += 100) d += `M${x} ${inset}V${height - inset}`;
    for (let y = inset; y <= height; y += 100) d += `M${inset} ${y}H${width - inset}`;
    draw(svg, "path", {d, stroke: "#5b4626", "vector-effect": "non-scaling-stroke"});
  }
  board.cells.forEach((kind, i) => {
    const x = i % board.width, y = Math.floor(i / board.width);
    const group = draw(svg, "g", {transform: `translate(${100 * x} ${100 * y})`});
    drawCell(group, board, kinds[kind], (x + y) % 2 === 1);
  });
  const name = (x, y, text) => draw(svg, "text", {x, y, class: "name", "font-size": font}, text);
  board.columns.forEach((text, x) => name(100 * x + 50, height + below / 2, text));
  board.rows.forEach((text, y) => name(-left / 2, 100 * y + 50, text));
  return svg;
}
)js";

/// Shows the tree and follows the mouse and the keys. No function recurses: a tree may be deep.
inline constexpr std::string_view picture_tree_script = R"js(
const {title, cells, nodes} = JSON.parse(byId("data").textContent);
const root = nodes[0];
let selected = root;
let visible = [];

const hasWinrate = nodes.some(node => node.winrate !== null);
const hasLead = nodes.some(node => node.lead !== null);
const favourite = node => node.children.find(child => child.best) ?? node.children[0];

function follow(node, step, most = Infinity) {
  const line = [];
  for (; node && line.length < most; node = step(node)) line.push(node);
  return line;
}

function makeRow(node) {
  const row = Object.assign(document.createElement("tr"), {tabIndex: -1});
  const share = node.parent ? node.visits / Math.max(node.parent.visits, node.visits, 1) : 0;
  row.classList.toggle("best", node.best);
  row.setAttribute("aria-level", node.depth + 1);
  row.style.setProperty("--depth", node.depth);
  row.style.setProperty("--share", percent(share));
  const name = add(row, "td");
  const arrow = add(name, "span", "", "toggle");
  arrow.setAttribute("aria-hidden", true);
  name.append(node.label);
  if (node.mark) add(name, "b", markSigns[node.mark], node.mark).title = node.mark;
  if (node.note) add(name, "small", ` (${node.note})`);
  add(row, "td", count(node.visits));
  add(row, "td", node.parent ? percent(share) : "", "share");
  if (hasWinrate) add(row, "td", percent(node.winrate));
  if (hasLead) add(row, "td", signed(node.lead, 1));
  add(row, "td", signed(node.utility));
  add(row, "td", node.parent ? percent(node.prior) : "");
  const line = follow(favourite(node), favourite, 12).map(next => next.label);
  add(row, "td", line.join(" \u00A0") || (node.over ? "game over" : ""));
  row.onclick = event => event.target === arrow ? toggle(node) : select(node);
  row.ondblclick = event => event.target === arrow || toggle(node);
  return row;
}

function showTree() {
  const rows = document.createDocumentFragment();
  visible = [];
  for (const stack = [root]; stack.length > 0;) {
    const node = stack.pop();
    visible.push(node);
    rows.append(node.row ??= makeRow(node));
    if (node.children.length > 0) node.row.setAttribute("aria-expanded", node.open);
    if (node.open) stack.push(...[...node.children].reverse());
  }
  // Long lines are indented less, so that their figures stay in sight.
  const depth = visible.reduce((most, node) => Math.max(most, node.depth), 1);
  byId("tree").style.setProperty("--indent", Math.min(14, 210 / depth) + "px");
  byId("tree").replaceChildren(rows);
}

function showPanel(node) {
  const {board} = node;
  byId("board").replaceChildren();
  if (board.cells) drawBoard(byId("board"), board, cells);
  Object.assign(byId("text"), {textContent: board.text, hidden: !board.text,
                               className: board.cells ? "caption" : ""});
  byId("path").replaceChildren();
  for (const step of follow(node, next => next.parent).reverse()) {
    const button = add(byId("path"), "button", step.label + (markSigns[step.mark] ?? ""),
                       step.best ? "best" : "");
    if (step === node) button.setAttribute("aria-current", true);
    button.onclick = () => select(step);
  }
  byId("facts").textContent =
      (node.mark && `${node.mark === "inaccuracy" ? "An" : "A"} ${node.mark}. `) +
      `${counted(node.visits, "visit")}, ` +
      (hasWinrate ? `win rate ${percent(node.winrate)}, ` : "") +
      `value ${signed(node.utility)}. ` +
      (node.over && node.tried === 0 ? "The game is over." :
       `${counted(node.tried, "move")} tried from here, ${count(node.children.length)} shown.`);
}

function select(node) {
  selected.row.removeAttribute("aria-selected");
  selected.row.tabIndex = -1;
  selected = node;
  node.row.setAttribute("aria-selected", true);
  node.row.tabIndex = 0;
  node.row.focus({preventScroll: true});
  node.row.firstChild.scrollIntoView({block: "nearest", inline: "nearest"});
  showPanel(node);
}

function toggle(node) {
  node.open = !node.open;
  showTree();
  select(node);
}

function openOnly(isOpen, wanted) {
  for (const node of nodes) node.open = node === root || isOpen(node);
  showTree();
  select(wanted);
}

const keys = new Map(Object.entries({
  ArrowDown: node => select(visible[visible.indexOf(node) + 1] ?? node),
  ArrowUp: node => select(visible[visible.indexOf(node) - 1] ?? node),
  ArrowRight: node => node.open ? select(node.children[0] ?? node) : toggle(node),
  ArrowLeft: node => node.open && favourite(node) ? toggle(node) : select(node.parent ?? node),
  Home: () => select(root),
  End: () => select(visible.at(-1)),
  Enter: toggle,
  " ": toggle,
}));
byId("tree").onkeydown = event => {
  if (!keys.has(event.key) || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  keys.get(event.key)(selected);
};
byId("best").onclick = () => openOnly(node => node.best, nodes.findLast(node => node.best) ?? root);
byId("expand").onclick = () => openOnly(() => true, selected);
byId("collapse").onclick = () => openOnly(() => false, root);

for (const node of nodes) {
  const parent = node === root ? null : nodes[node.parent];
  Object.assign(node, {parent, children: [], open: !parent, depth: parent ? parent.depth + 1 : 0});
  parent?.children.push(node);
}
root.label ||= "root";
if (!hasWinrate) byId("winrate").remove();
if (!hasLead) byId("lead").remove();
byId("legend").hidden = !nodes.some(node => node.mark);
document.title = byId("title").textContent = title;
byId("summary").textContent =
    `${counted(root.visits, "visit")}; ${counted(nodes.length, "node")} in this picture`;
byId("panel").classList.toggle("with-board", nodes.some(({board}) => board.cells || board.text));

// The best line starts open only as far as leaves the root's other moves in sight.
let rowsLeft = 24;
for (const node of nodes.filter(next => next.best)) {
  rowsLeft -= node.children.length;
  node.open ||= rowsLeft >= 0;
}
showTree();
select(root);
)js";

}  // namespace hornbeam::detail
