"""Plays compute-sanitizer, ncu, Lc0 or KataGo, as its first argument says.

Each accepts only flags that the real program has, and answers in the real one's layout. The
variable STAND_IN makes it misbehave.
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path

MOOD = os.environ.get("STAND_IN", "")


def parse(words: list[str], flags: str, *, runs_program: bool = False) -> argparse.Namespace:
    parser = argparse.ArgumentParser(allow_abbrev=False)
    for flag in flags.split():
        parser.add_argument(flag, action="store_true" if flag == "--csv" else "store")
    if runs_program:
        parser.add_argument("program", nargs=argparse.REMAINDER)
    return parser.parse_args(words)


def compute_sanitizer(words: list[str]) -> int:
    flags = "--tool --error-exitcode --print-limit --launch-timeout --kernel-name --padding"
    options = parse(words, f"{flags} --report-api-errors", runs_program=True)
    if MOOD == "refuses":
        print("========= Error: Device not supported.")
        return 255
    if MOOD == "faulty" and options.tool == "memcheck":
        print("========= ERROR SUMMARY: 3 errors")
        return int(options.error_exitcode or 0)
    if MOOD == "faulty" and options.tool == "racecheck":
        return 0  # Without a word, as if it had checked nothing.
    if MOOD == "faulty":
        child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
        Path(os.environ["HOME"], "child").write_text(str(child.pid))
        time.sleep(600)
    # The three would run the same cases, so one does.
    status = subprocess.call(options.program) if options.tool == "memcheck" else 0
    races = options.tool == "racecheck"
    print("=========", "RACECHECK SUMMARY: 0 hazards" if races else "ERROR SUMMARY: 0 errors")
    return status


def ncu(words: list[str]) -> int:
    flags = "--clock-control --print-kernel-base --print-units --csv --page --metrics"
    options = parse(words, flags, runs_program=True)
    assert (options.clock_control, options.csv, options.page) == ("none", True, "raw")
    if MOOD == "refuses":
        print("==ERROR== ERR_NVGPUCTRPERM")
        return 1
    metrics = sorted(options.metrics.split(","))
    print("==PROF== Connected")
    for row in (
        ["ID", "Kernel Name", "Block Size", "Grid Size", *metrics],
        ["", "", "", "", *("ns" if "time" in each else "%" for each in metrics)],
        ["0", "void run<a, b>(c)", "(128, 1, 1)", "(9, 1, 1)"]
        + ["12,345" if "time" in each else "50.5" for each in metrics],
    ):
        print(",".join(f'"{each}"' for each in row))
    return subprocess.call(options.program)


def lc0(words: list[str]) -> int:
    if words[:1] != ["backendbench"]:
        print("id name Lc0 v0.0")
        return 0
    flags = "--weights --backend --backend-opts --threads --start-batch-size --max-batch-size"
    options = parse(words[1:], f"{flags} --batches")
    if MOOD == "refuses" or not Path(options.weights).is_file():
        print("Unknown backend", file=sys.stderr)
    else:
        print(f"size, mean nps, mean ms\n{options.max_batch_size:>4},      200,   1.5")
    return 0


def katago(words: list[str]) -> int:
    if words[:1] != ["benchmark"]:
        print("KataGo v0.0")
        return 0
    flags = "-model -config -override-config -threads -fixed-batch-size -visits -numpositions"
    options = parse(words[1:], flags)
    assert Path(options.config).is_file() and options.model.endswith(".bin")
    if int(Path(options.model).read_bytes().split(maxsplit=2)[1]) > 16:
        print("This neural net requires a newer KataGo version.", file=sys.stderr)
        return 1
    print("visits/s = 120.00 nnEvals/s = 100.00 nnBatches/s = 50.00 avgBatchSize = 2.00")
    return 0


if __name__ == "__main__":
    roles = {"compute-sanitizer": compute_sanitizer, "ncu": ncu, "lc0": lc0, "katago": katago}
    sys.exit(roles[sys.argv[1]](sys.argv[2:]))
