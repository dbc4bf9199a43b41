// Who plays what, and what each control does.

const ANALYSIS_SECONDS = 60;

const engine = new Engine($("worker").textContent);
const networks = {}; // The description of each game's, once it is loaded.
let game = chess;
let position = null;
let selected = null; // The square that a chess move starts from.
let report = null; // Of this position, while analysing.
let takenBack = []; // The records that Forward returns to.
let turn = 0; // Counts the changes, so that a late answer to an earlier position is ignored.
let pending = Promise.resolve();

const isAnalysing = () => $("side").value === "analyse";
const isEnginesTurn = () => !isAnalysing() && position.toMove !== Number($("side").value);
const mayMove = () => position && !isEnginesTurn() && (isAnalysing() || !position.result);
const ask = (action, details, onProgress) =>
  engine.ask(action, { game: game.name, ...details }, onProgress);

function drawBoard() {
  const view = { position, selected, flipped: $("side").value === "1" };
  $("board").replaceChildren();
  game.draw($("board"), view);
  $("board").append(svg("g", { id: "overlay" }, ...(report ? game.overlay(report, view) : [])));
}

function showReport(found) {
  showEvaluation(game, position, found);
  if (!isAnalysing()) return;
  report = found;
  showCandidates(game, report);
  $("overlay").replaceChildren(...game.overlay(report, { position, flipped: false }));
}

function showPosition() {
  selected = report = null;
  $("choices").replaceChildren();
  $("analysis").hidden = !isAnalysing();
  $("effort-choice").hidden = isAnalysing();
  $("back").disabled = position.moveCount === 0;
  $("forward").disabled = takenBack.length === 0;
  $("network-name").textContent = networks[game.name];
  if (position.result || position.moveCount === 0) clearEvaluation();
  showCandidates(game, null);
  showStatus(game, position, isEnginesTurn());
  drawBoard();
}

async function think() {
  const begun = turn;
  const onReport = (found) => begun === turn && found && showReport(found);
  // A record may go on after a draw could be claimed, or after two passes.
  if (isAnalysing() && position.legal.length > 0)
    return onReport(await ask("analyze", { seconds: ANALYSIS_SECONDS }, onReport));
  if (position.result || !isEnginesTurn()) return;
  const seconds = Number($("effort-choice").value);
  const chosen = await ask("choose", seconds ? { seconds } : { visits: 1, seconds: 1 }, onReport);
  if (begun !== turn) return;
  onReport(chosen);
  change(() => play(chosen.candidates[0].line[0].text), { keepsError: true });
}

function showError(error) {
  $("error").textContent = error.message;
  $("error").scrollIntoView({ block: "nearest" });
}

/** Changes are made one after another. One that fails leaves the game as it was. */
function change(work, { keepsError = false } = {}) {
  const mine = ++turn;
  document.body.ariaBusy = "true";
  pending = pending.then(async () => {
    if (!keepsError) $("error").textContent = "";
    await work().catch(showError);
    if (mine !== turn) return;
    position = await ask("position").catch(() => position);
    document.body.ariaBusy = "false";
    if (!position) return;
    showPosition();
    think().catch(showError);
  });
}

async function play(move) {
  position = await ask("play", { move });
  takenBack = [];
}

/** The turn is checked again, since a double click must not move for the engine. */
const playForVisitor = (move) => mayMove() && change(async () => mayMove() && play(move));

async function setPosition(text) {
  position = await ask("setPosition", { text });
  takenBack = [];
}

async function loadNetwork(file) {
  $("status").textContent = "Loading the network…";
  const description = await ask("load", { file });
  networks[game.name] = `${file?.name ?? "Bundled, and weak"}: ${description}`;
}

async function openGame() {
  game = { chess, go }[$("game").value];
  document.body.dataset.game = game.name;
  game.players.forEach((player, i) => ($("side").options[i].textContent = "Play " + player));
  $("formats").textContent = game.formats;
  $("record").value = "";
  takenBack = [];
  clearEvaluation();
  if (networks[game.name]) return;
  await loadNetwork();
  await setPosition(game.start($("size").value));
}

/** Against the engine, it goes on to the visitor's turn. */
async function back() {
  while (position.moveCount > 0) {
    takenBack.push(position.record);
    position = await ask("undo");
    if (!isEnginesTurn()) return;
  }
}

async function forward() {
  while (takenBack.length > 0) {
    position = await ask("setPosition", { text: takenBack.pop() });
    if (!isEnginesTurn()) return;
  }
}

async function openRecord(file) {
  position = await ask("readPosition", { file });
  takenBack = [];
  $("side").value = "analyse";
}

function offerChoice(moves) {
  const buttons = moves.map(({ text, label }) => html("button", { value: text }, label));
  $("choices").replaceChildren(...buttons);
  buttons[0].focus();
}

function moveTo(point) {
  const moves = point && mayMove() ? game.movesTo(position, point, selected) : [];
  if (moves.length === 1) playForVisitor(moves[0].text);
  if (moves.length > 1) offerChoice(moves);
}

// By the place and not the target, which a touch keeps from where it began.
const pointAt = ({ clientX, clientY }) =>
  document.elementFromPoint(clientX, clientY)?.closest("[data-point]")?.dataset.point;

let isPressed = false; // On the board, so that a drag from elsewhere plays nothing.
$("board").onpointerdown = (event) => {
  isPressed = event.button === 0;
  const point = pointAt(event);
  if (!mayMove() || !game.canSelect(position, point)) return;
  if (game.movesTo(position, point, selected).length > 0) return; // Castling onto the rook.
  selected = point;
  drawBoard();
};
document.onpointerup = (event) => {
  if (isPressed) moveTo(pointAt(event));
  isPressed = false;
};

function onFile(input, work) {
  input.onchange = () => {
    const [file] = input.files;
    input.value = ""; // Or choosing the same file again would do nothing.
    if (file) change(() => work(file));
  };
}

function save() {
  const address = URL.createObjectURL(new Blob([position.record]));
  html("a", { href: address, download: "game." + game.suffix }).click();
  URL.revokeObjectURL(address);
}

$("game").onchange = () => change(openGame);
$("side").onchange = $("effort-choice").onchange = () => change(async () => {});
$("new").onclick = () => change(() => setPosition(game.start($("size").value)));
$("size").onchange = () => !/[XO]/.test(position.board) && $("new").click();
$("back").onclick = () => change(back);
$("forward").onclick = () => change(forward);
$("pass").onclick = () => playForVisitor("pass");
$("save").onclick = save;
$("open").onclick = () => change(() => openRecord(new File([$("record").value], "The text")));
$("bundled").onclick = () => change(loadNetwork);
onFile($("network"), loadNetwork);
onFile($("record-file"), openRecord);
$("candidates").onclick = $("choices").onclick = ({ target }) =>
  target.value && playForVisitor(target.value);
$("move").onkeydown = ({ key, target }) => {
  if (key !== "Enter" || !mayMove()) return;
  playForVisitor(target.value);
  target.value = "";
};
document.onkeydown = ({ key, target }) => {
  if (target.matches("input, select, textarea")) return;
  ({ ArrowLeft: $("back"), ArrowRight: $("forward") })[key]?.click();
};

change(openGame);
