"""Times the page in Chromium against the native library with AVX2 in fp32, on one chess network.

./run web && ./run build --c && python3 bench/web.py maia-1900.pb.gz
"""

import argparse
import base64
import ctypes
import json
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

BUILD = Path(__file__).resolve().parents[1] / "build"
POSITIONS = [
    "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1",
    "r1bq1rk1/pp2bppp/2n1pn2/2pp4/3P4/2PBPN2/PP1N1PPP/R1BQ1RK1 w - - 0 8",
    "8/5pk1/6p1/3r3p/7P/4R1P1/5PK1/8 w - - 0 40",
]
# Through the page's own worker, so with its messages and its search in slices.
SCRIPT = """<script>(async ({bytes, precisions, positions, visits}) => {
  const file = new File([Uint8Array.from(atob(bytes), (c) => c.charCodeAt(0))], "network");
  await pending;
  const seconds = {};
  for (const precision of precisions) {
    await ask("load", {file, precision});
    const start = performance.now();
    for (const text of positions) {
      await ask("setPosition", {text});
      await ask("analyze", {visits, seconds: 1e6});
    }
    seconds[precision] = (performance.now() - start) / 1000;
  }
  console.log("seconds " + JSON.stringify(seconds));
})(%s).catch((error) => console.log("failed " + error))</script>"""


def native_seconds(network: Path, visits: int) -> float:
    library = ctypes.CDLL(str(BUILD / "lib" / "libhornbeam.so"))
    library.hornbeam_error.restype = ctypes.c_char_p

    def call(name: str, *arguments: object) -> None:
        if getattr(library, "hornbeam_" + name)(*arguments) != 0:
            raise SystemExit(library.hornbeam_error().decode())

    loaded, search, report = (ctypes.c_void_p() for _ in range(3))
    call("network_load", b"chess", bytes(network), b"fp32", b"avx2", ctypes.byref(loaded))
    call("search_create", loaded, ctypes.byref(search))
    limits = ctypes.c_uint64(visits), ctypes.c_double(0)
    start = time.perf_counter()
    for position in POSITIONS:
        call("search_set_position", search, position.encode())
        call("search_analyze", search, *limits, None, None, ctypes.byref(report))
    return time.perf_counter() - start


def browser_seconds(network: Path, visits: int) -> dict[str, float]:
    plan = {
        "bytes": base64.b64encode(network.read_bytes()).decode(),
        "precisions": ["fp32", "auto"],
        "positions": POSITIONS,
        "visits": visits,
    }
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        page = Path(folder) / "page.html"
        page.write_bytes(
            (BUILD / "web" / "hornbeam.html").read_bytes() + (SCRIPT % json.dumps(plan)).encode()
        )
        command = ["chromium", "--headless=new", "--no-sandbox", "--enable-logging=stderr"]
        command += ["--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={folder}", str(page)]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as browser:
            lines = (line for line in browser.stderr or () if "CONSOLE" in line)
            line = next(lines, "Chromium has ended")
            browser.terminate()
    if found := re.search(r"seconds (\{.*\})", line):
        return dict(json.loads(found[1]))
    raise SystemExit(line)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("network", type=Path)
    parser.add_argument("--visits", type=int, default=5000, help="for each of three positions")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    rounds = [
        {"native": native_seconds(options.network, options.visits)}
        | browser_seconds(options.network, options.visits)
        for _ in range(options.rounds)
    ]
    for name in rounds[0]:
        speed = len(POSITIONS) * options.visits / statistics.median(r[name] for r in rounds)
        shares = sorted(r["native"] / r[name] for r in rounds)
        print(
            f"{name:6} {speed:8,.0f} visits a second, {statistics.median(shares):.2f} of native "
            f"({shares[0]:.2f} to {shares[-1]:.2f})"
        )


if __name__ == "__main__":
    main()
