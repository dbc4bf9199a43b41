"""Runs the manual's PyTorch listing, and has the `onnx` package check our own exports.

Usage: pytorch.py docs/reference/onnx.md path/to/test-onnx
"""

import importlib.util
import json
import os
import random
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

SKIPPED = 77


def record(model: Any, moves: list[int]) -> dict[str, object]:
    """PyTorch's outputs after `moves`, from an encoding written apart from the C++ one."""
    import torch

    board = torch.zeros(1, 3, 6, 7)
    board[0, 2] = 1
    for turn, column in enumerate(moves):
        board[0, (len(moves) - turn) % 2, moves[:turn].count(column), column] = 1
    with torch.no_grad():
        logits, value = model(board)
    win, _, loss = value[0].softmax(0).tolist()
    legal = [column for column in range(7) if moves.count(column) < 6]
    return {
        "moves": "".join(map(str, moves)),
        "priors": logits[0, legal].softmax(0).tolist(),
        "value": win - loss,
    }


def export_documented_model(page: Path) -> None:
    import torch

    listing = page.read_text(encoding="utf-8").split("```python\n")[1].split("```")[0]
    Path("listing.py").write_text(listing, encoding="utf-8")
    torch.manual_seed(1)
    model = runpy.run_path("listing.py")["model"]
    drops = random.Random(1)
    games = [drops.sample(list(range(7)) * 6, length) for length in range(40)]
    Path("expected.json").write_text(json.dumps([record(model, moves) for moves in games]))


def check_exports() -> None:
    import onnx

    exports = sorted(Path().glob("export-*.onnx"))
    assert exports
    for path in exports:
        onnx.checker.check_model(path, full_check=True)
        print(path, "is valid")


def main() -> int:
    missing = [
        name for name in ("torch", "onnx", "onnxscript") if not importlib.util.find_spec(name)
    ]
    if missing:
        print("skipped: this Python lacks", ", ".join(missing))
        return SKIPPED
    page, tests = (Path(argument).resolve() for argument in sys.argv[1:])
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        export_documented_model(page)
        environment = {**os.environ, "HORNBEAM_ONNX_FOLDER": folder}
        subprocess.run([tests, "[pytorch],[export]"], env=environment, check=True)
        check_exports()
        os.chdir(page.parent)
    return 0


if __name__ == "__main__":
    sys.exit(main())
