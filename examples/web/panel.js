// The status line and the table of candidates.

function showStatus(game, position, isThinking) {
  const player = game.players[position.toMove];
  const last = position.last ? `After ${position.last.label}: ` : "";
  $("status").textContent = position.result
    ? game.resultText(position.result)
    : last + (isThinking ? `${player} is thinking…` : `${player} to move`);
}

/** The bar shows the first player's share, whoever is to move. */
function showEvaluation(game, position, report) {
  const rate = winRate(position.toMove === 0 ? report.value : -report.value);
  $("share").style.width = rate + "%";
  const speed = report.speed > 0 ? `, ${Math.round(report.speed).toLocaleString()} a second` : "";
  const visits = `${report.visits.toLocaleString()} ${report.visits === 1 ? "visit" : "visits"}`;
  $("effort").textContent = `${game.players[0]} ${rate.toFixed(0)}% · ${visits}${speed}`;
}

function clearEvaluation() {
  $("share").style.width = "50%";
  $("effort").textContent = "";
}

/** Rows are changed in place, so that a press or the focus outlasts the next report. */
function showCandidates(game, report) {
  const moves = (report?.candidates ?? []).filter((move, rank) => rank === 0 || move.visits > 0);
  const body = $("candidates");
  while (body.rows.length > moves.length) body.deleteRow(-1);
  while (body.rows.length < moves.length) {
    const cells = Array.from({ length: 4 }, () => html("td", {}));
    body.append(html("tr", {}, html("td", {}, html("button", {})), ...cells));
  }
  moves.forEach((move, rank) => {
    const [first, ...rest] = move.line;
    const [button, ...cells] = body.rows[rank].querySelectorAll("button, td + td");
    button.textContent = first.label;
    button.value = first.text;
    const line = rest.map(({ label }) => label).join(" ");
    const rate = winRate(move.value).toFixed(0) + "%";
    [rate, game.scoreText(move), move.visits.toLocaleString(), line].forEach((text, i) => {
      cells[i].textContent = text;
    });
  });
}
