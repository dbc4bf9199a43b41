// Runs the C interface off the page's thread. It follows Emscripten's `createModule` in one script.

// A message cannot interrupt WebAssembly, so a search runs in slices, which keep the tree.
const SLICE_SECONDS = 0.15;
const MOST_NETWORK_MEGABYTES = 600;
const MOST_RECORD_MEGABYTES = 4;

let wasm;
const searches = {}; // By game.
let newest = 0; // The last request. Any request ends the search before it.

/** Calls `hornbeam_NAME`, and throws its message. */
function call(name, ...values) {
  const texts = values.map((value) => typeof value === "string" && wasm.stringToNewUTF8(value));
  const status = wasm["_hornbeam_" + name](...values.map((value, i) => texts[i] || value));
  for (const text of texts) if (text) wasm._free(text);
  if (status) throw new Error(wasm.UTF8ToString(wasm._hornbeam_error()).replace(/^\w+: /, ""));
}

/** The same for a function whose last argument receives a pointer. */
function pointerFrom(name, ...values) {
  const place = wasm._malloc(4);
  try {
    call(name, ...values, place);
    return wasm.getValue(place, "*");
  } finally {
    wasm._free(place);
  }
}

const fromJson = (text) => JSON.parse(wasm.UTF8ToString(text));
const positionOf = (search) => fromJson(wasm._position_json(pointerFrom("search_position", search)));

function runSearch(kind, search, visits, seconds) {
  return fromJson(wasm._report_json(pointerFrom(kind, search, BigInt(visits), seconds, 0, 0)));
}

function bytesOf(file, megabytes) {
  if (file.size > megabytes * 2 ** 20) {
    throw new Error(`${file.name}: is larger than the page's limit of ${megabytes} MB`);
  }
  return new Uint8Array(new FileReaderSync().readAsArrayBuffer(file));
}

/** Under its own name, which the reader's messages then give. */
function loadFile(game, file, precision) {
  wasm.FS.writeFile(file.name, bytesOf(file, MOST_NETWORK_MEGABYTES), { canOwn: true });
  try {
    return pointerFrom("network_load", game, file.name, precision, 0);
  } finally {
    wasm.FS.unlink(file.name);
  }
}

function makeSearch(network) {
  const search = pointerFrom("search_create", network);
  const seed = Math.floor(Math.random() * 2 ** 32);
  for (const [name, value] of Object.entries({ memory_mb: 256, cache_mb: 32, ownership: 1, seed })) {
    call("search_set", search, name, BigInt(value));
  }
  return search;
}

/** Gives the last report, or null if another request came first. */
async function analyze(search, { id, visits = 0, seconds }) {
  const start = performance.now();
  let kept;
  for (let left = seconds; id === newest; ) {
    const report = runSearch("search_analyze", search, visits, Math.min(left, SLICE_SECONDS));
    const elapsed = (performance.now() - start) / 1000;
    kept ??= { visits: report.visits, elapsed };
    report.speed = (report.visits - kept.visits) / (elapsed - kept.elapsed);
    left = seconds - elapsed;
    if (left <= 0 || report.stopReason !== "time") return report;
    postMessage({ id, progress: report });
    await new Promise((resume) => setTimeout(resume));
  }
  return null;
}

const actions = {
  /** Without a file, the bundled network. The game so far stays. */
  load({ game, file, precision = "auto" }) {
    const network = file
      ? loadFile(game, file, precision)
      : pointerFrom("network_load", game, 0, precision, 0);
    const description = wasm.UTF8ToString(pointerFrom("network_describe", network));
    const search = makeSearch(network);
    wasm._hornbeam_network_free(network);
    if (searches[game]) {
      call("search_set_position", search, positionOf(searches[game]).record);
      call("search_free", searches[game]);
    }
    searches[game] = search;
    return description;
  },
  position: ({ game }) => positionOf(searches[game]),
  setPosition({ game, text }) {
    call("search_set_position", searches[game], text);
    return positionOf(searches[game]);
  },
  readPosition({ game, file }) {
    const bytes = bytesOf(file, MOST_RECORD_MEGABYTES);
    const place = wasm._malloc(bytes.length + 1);
    try {
      wasm.HEAPU8.set(bytes, place);
      call("search_read_position", searches[game], file.name, place, bytes.length);
    } finally {
      wasm._free(place);
    }
    return positionOf(searches[game]);
  },
  play({ game, move }) {
    call("search_play", searches[game], move);
    return positionOf(searches[game]);
  },
  undo({ game }) {
    call("search_undo", searches[game]);
    return positionOf(searches[game]);
  },
  analyze: (request) => analyze(searches[request.game], request),
  async choose(request) {
    const report = await analyze(searches[request.game], request);
    if (!report) return null;
    const chosen = runSearch("search_choose", searches[request.game], report.visits, 0);
    return { ...chosen, speed: report.speed };
  },
};

const ready = createModule().then((module) => {
  wasm = module;
  wasm.FS.chdir("/tmp");
});

onmessage = async ({ data: request }) => {
  newest = request.id;
  try {
    await ready;
    postMessage({ id: request.id, result: await actions[request.action](request) });
  } catch (error) {
    postMessage({ id: request.id, error: error.message ?? String(error) });
  }
};
