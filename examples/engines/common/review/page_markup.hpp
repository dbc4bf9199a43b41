#pragma once

#include <string_view>

namespace hornbeam::tools {

inline constexpr std::string_view review_head = "<title>Game review</title>\n<style>";

/// The page after the shared style and up to its scripts, which fill it.
inline constexpr std::string_view review_markup = R"html(
body { max-width: 1500px; margin: auto; }
h1, #facts, #warnings, #comment { overflow-wrap: anywhere; }
h2 { margin: 0; flex: 1; font-size: 12px; color: var(--faint); }
select { max-width: 100%; padding: 5px; font: inherit; }
button:disabled { opacity: 0.45; cursor: default; }
#warnings { color: var(--mistake); white-space: pre-line; }
main { display: flex; gap: 12px; align-items: flex-start; }
.column { flex: 1; min-width: 0; display: flex; flex-direction: column; gap: 12px; }
.column:first-child {
  flex: 0 0 min(48%, max(340px, 100vh - 190px)); position: sticky; top: 8px;
}
section {
  min-width: 0; padding: 10px 12px; border: 1px solid var(--rule); border-radius: 10px;
  background: var(--card);
}
.row { display: flex; flex-wrap: wrap; align-items: center; gap: 6px; }
.pair { display: grid; grid-template-columns: repeat(auto-fit, minmax(270px, 1fr)); gap: 12px; }
[aria-pressed=true], [aria-current] { background: var(--chosen) !important; }

#controls { margin-top: 8px; }
#controls .step { flex: 1; padding: 3px 0; min-width: 34px; font-size: 18px; }
#controls button { min-height: 32px; touch-action: manipulation; }
#caption { margin-top: 6px; font-size: 12px; overflow-wrap: anywhere; }

#graph { height: 132px; margin-top: 4px; cursor: pointer; touch-action: pan-y; user-select: none; }
#graph text { font-size: 11px; fill: var(--faint); }
#graph circle { fill: var(--mark); stroke: var(--card); }
#reading { font-size: 12px; font-variant-numeric: tabular-nums; }

#verdict { min-height: 24px; color: var(--ink); }
#verdict b { margin-right: 8px; font-size: 16px; color: var(--mark, var(--ink)); }
#comment {
  max-height: 120px; overflow: auto; margin: 4px 0; padding-left: 8px; white-space: pre-line;
  border-left: 3px solid var(--bar);
}
table { width: 100%; border-spacing: 0; font-variant-numeric: tabular-nums; }
th, td { padding: 2px 6px; text-align: right; white-space: nowrap; }
th { color: var(--faint); font-size: 12px; font-weight: 600; }
tr > :first-child { padding-left: 0; text-align: left; }
#candidates { height: 168px; }
#candidates tr > :last-child { width: 100%; max-width: 0; text-align: left; }
#candidates td > div { overflow-x: auto; scrollbar-width: none; }
#candidates small { color: var(--faint); font-weight: 400; }
.best { --mark: var(--best); }
.move { padding: 0 4px; border-color: #0000; border-radius: 4px; background: none; }
.move:is(.inaccuracy, .mistake, .blunder, .best), #counts :is(.inaccuracy, .mistake, .blunder) {
  color: var(--mark); font-weight: 700;
}
#counts td, #counts th:not(:first-child) { padding-inline: 4px; }

#worst, #moves { position: relative; overflow-y: auto; }
#worst { max-height: 112px; margin-top: 4px; }
#worst button { display: flex; width: 100%; gap: 8px; text-align: left; white-space: nowrap; }
#worst span { color: var(--faint); font-weight: 400; overflow: hidden; }
#worst b { flex: 0 0 7em; }
#worst span:last-child { flex: 1; text-align: right; text-overflow: ellipsis; }
#worse, #milder { padding: 0 12px; }
#moves { max-height: 132px; margin-top: 4px; }

@media (max-width: 760px) {
  body { padding: 10px; }
  main { flex-direction: column; align-items: stretch; gap: 10px; }
  .column, .pair { display: contents; }
  section { padding: 8px; }
  #graph-card { order: -1; }
  #graph { height: 104px; }
  #board svg { max-height: 75vh; }
  #candidates { height: auto; }
  #candidates .visits { display: none; }
  th, td { padding-inline: 4px; }
  #worst, #moves { max-height: 180px; }
  .move, #worse, #milder { min-height: 30px; align-items: center; }
  #controls button { min-height: 38px; padding-inline: 6px; }
  #keys { display: none; }
}
</style>
</head>
<body>
<header>
  <div><h1 id="title"></h1><p id="facts"></p></div>
  <select id="games" aria-label="Game"></select>
</header>
<noscript>This page needs JavaScript.</noscript>
<p id="warnings"></p>
<main>
  <div class="column">
    <section>
      <div id="board"></div>
      <div id="controls" class="row">
        <button id="first" class="step" aria-label="First move">&laquo;</button>
        <button id="back" class="step" aria-label="Previous move">&lsaquo;</button>
        <button id="forward" class="step" aria-label="Next move">&rsaquo;</button>
        <button id="last" class="step" aria-label="End of the game">&raquo;</button>
        <button id="hints" aria-pressed="true">Candidates</button>
        <button id="ownership" aria-pressed="true">Ownership</button>
        <button id="flip" aria-pressed="false">Flip</button>
      </div>
      <p id="caption"></p>
    </section>
  </div>
  <div class="column">
    <section id="graph-card">
      <div class="row"><h2 id="graph-title"></h2><p id="reading"></p></div>
      <svg id="graph" role="img" aria-labelledby="graph-title"></svg>
    </section>
    <section>
      <p id="verdict" aria-live="polite"></p>
      <p id="comment"></p>
      <div id="candidates">
        <table>
          <thead><tr>
            <th>Move</th><th>Win rate</th><th id="lead"></th><th class="visits">Visits</th>
            <th>Then</th>
          </tr></thead>
          <tbody id="lines"></tbody>
        </table>
      </div>
    </section>
    <div class="pair">
      <section>
        <div class="row">
          <h2>Worst moves</h2>
          <button id="worse" aria-label="Previous of the worst moves">&lsaquo;</button>
          <button id="milder" aria-label="Next of the worst moves">&rsaquo;</button>
        </div>
        <div id="worst"></div>
      </section>
      <section><table id="counts"></table></section>
    </div>
    <section><h2>Moves</h2><div id="moves"></div></section>
  </div>
</main>
<footer><p><span id="about"></span> <span id="keys">Keys: &larr; &rarr; Home End step through the
game or a line, N and P through the worst moves; B shows the best line, Esc leaves it.</span></p>
</footer>
)html";

}  // namespace hornbeam::tools
