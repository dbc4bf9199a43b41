#pragma once

#include <string_view>

namespace hornbeam::detail {

/// How every page starts. It may load nothing and send nothing.
inline constexpr std::string_view page_opening = R"html(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
)html";

inline constexpr std::string_view picture_head = "<title>Search tree</title>\n<style>";

/// The colours and the basic elements of every page.
inline constexpr std::string_view page_style = R"css(
:root {
  color-scheme: light dark;
  --page: #f4f4f0; --card: #fff; --ink: #1d2320; --faint: #646c67; --rule: #dfe1da;
  --best: #1a7045; --bar: #c5cbc6; --best-bar: #7cc79f; --chosen: #e3eefb; --focus: #2b6cc4;
  --inaccuracy: #1f6fb2; --mistake: #a86200; --blunder: #c62828;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #141716; --card: #1d211f; --ink: #e4e8e4; --faint: #9aa39d; --rule: #323835;
    --best: #6fd6a0; --bar: #4c5550; --best-bar: #33895c; --chosen: #23364d; --focus: #79b0f5;
    --inaccuracy: #6db9f0; --mistake: #f0b13e; --blunder: #ff7b72;
  }
}
* { box-sizing: border-box; }
[hidden] { display: none !important; }
body {
  margin: 0; padding: 16px 20px; display: flex; flex-direction: column; gap: 12px;
  background: var(--page); color: var(--ink); font: 14px/20px system-ui, sans-serif;
}
header { display: flex; flex-wrap: wrap; align-items: center; gap: 8px; }
header div { flex: 1 1 320px; overflow-wrap: anywhere; }
h1 { margin: 0; max-height: 56px; overflow: auto; font-size: 19px; line-height: 28px; }
p { margin: 0; color: var(--faint); }
button {
  padding: 4px 10px; border: 1px solid var(--rule); border-radius: 6px;
  background: var(--card); color: inherit; font: inherit; cursor: pointer;
}
button:hover { border-color: var(--focus); }
:focus-visible { outline: 2px solid var(--focus); outline-offset: -2px; }
footer { font-size: 12px; }
svg { display: block; width: 100%; }
svg text { text-anchor: middle; dominant-baseline: central; }
svg .name { fill: var(--faint); }
.inaccuracy { --mark: var(--inaccuracy); }
.mistake { --mark: var(--mistake); }
.blunder { --mark: var(--blunder); }
)css";

/// The rest of the page of `to_html`, up to its scripts, which fill it.
inline constexpr std::string_view picture_page = R"html(
body { height: 100vh; }
main { flex: 1; min-height: 0; display: flex; gap: 14px; }
section, aside {
  overflow: auto; border: 1px solid var(--rule); border-radius: 10px; background: var(--card);
}
section { flex: 1; scroll-padding-top: 36px; }
aside { flex: 0 0 28%; padding: 14px; }
aside.with-board { flex-basis: min(42%, 72vh); }
aside > * + * { margin-top: 10px; }

table { width: 100%; border-spacing: 0; font-variant-numeric: tabular-nums; }
th, td { padding: 3px 8px; text-align: right; white-space: nowrap; }
th {
  position: sticky; top: 0; padding-block: 8px; border-bottom: 1px solid var(--rule);
  background: var(--card); color: var(--faint); font-size: 12px;
}
tr > :first-child, tr > :last-child { text-align: left; }
td:first-child {
  padding-left: calc(4px + var(--depth) * var(--indent));
  background: repeating-linear-gradient(90deg, #0000 0 calc(var(--indent) - 1px),
                                        var(--rule) 0 var(--indent))
              0 0 / calc(var(--depth) * var(--indent)) 100% no-repeat;
}
tr > :last-child {
  width: 100%; max-width: 0; overflow: hidden; text-overflow: ellipsis; color: var(--faint);
}
tbody tr { cursor: pointer; }
tbody tr:hover { background: var(--page); }
tbody tr[aria-selected=true] { background: var(--chosen); }
.best td:first-child, button.best { color: var(--best); font-weight: 700; }
td:first-child b { color: var(--mark); }
.best { --bar: var(--best-bar); }
.share {
  min-width: 92px;
  background: linear-gradient(var(--bar) 0 0) 0 50% / var(--share) 64% no-repeat;
}
.toggle { display: inline-block; width: 20px; text-align: center; color: var(--faint); }
[aria-expanded=false] .toggle::before { content: "\25B8"; }
[aria-expanded=true] .toggle::before { content: "\25BE"; }

svg { max-height: max(200px, 100vh - 300px); }
pre { margin-bottom: 0; overflow-x: auto; font: 16px/1.3 ui-monospace, monospace; }
pre.caption { white-space: pre-wrap; color: var(--faint); font-size: 12px; }
nav { display: flex; flex-wrap: wrap; gap: 4px; }
nav button { padding: 1px 7px; }
nav [aria-current] { background: var(--chosen); }
@media (max-width: 760px) {
  body { height: auto; padding: 10px; }
  main { flex-direction: column-reverse; }
  section { flex: none; max-height: 50vh; }
  aside, aside.with-board { flex: none; }
  svg { max-height: 40vh; }
  tr > :last-child { display: none; }
  th, td { padding-inline: 5px; }
  .share { min-width: 0; }
}
</style>
</head>
<body>
<header>
  <div><h1 id="title"></h1><p id="summary"></p></div>
  <button id="best">Best line</button>
  <button id="expand">Expand all</button>
  <button id="collapse">Collapse all</button>
</header>
<noscript>This page needs JavaScript.</noscript>
<main>
  <section>
    <table role="treegrid" aria-labelledby="title">
      <thead><tr>
        <th>Move</th><th>Visits</th><th title="Of the parent's visits">Share</th>
        <th id="winrate">Win rate</th><th id="lead">Lead</th><th>Value</th><th>Prior</th><th>Then</th>
      </tr></thead>
      <tbody id="tree"></tbody>
    </table>
  </section>
  <aside id="panel">
    <div id="board"></div>
    <pre id="text"></pre>
    <nav id="path" aria-label="Moves from the root"></nav>
    <p id="facts"></p>
  </aside>
</main>
<footer><p>The best line is bold. A value is for the player who made the move; the root's, for the
player to move. <span id="legend">?! marks an inaccuracy, ? a mistake and ?? a blunder.</span>
Keys: &uarr; &darr; select, &rarr; opens, &larr; closes.</p></footer>
)html";

}  // namespace hornbeam::detail
