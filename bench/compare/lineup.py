"""The commands and settings with which each program enters a race."""

import shlex
import sys
from dataclasses import dataclass
from pathlib import Path

from contest import Entrant, Setting
from engines import Engine, GtpEngine, UciEngine, Work
from evaluations import ChessAnalysis, GoAnalysis, OpenVino
from inputs import FOLDER, read_settings
from network import Network
from programs import Program, run_program

SETTINGS = FOLDER / "settings"
PROTOCOLS: dict[str, type[Engine]] = {"chess": UciEngine, "go": GtpEngine}
ANALYSES: dict[str, type[Engine]] = {"chess": ChessAnalysis, "go": GoAnalysis}


def command(*words: object) -> str:
    return shlex.join(map(str, words))


@dataclass(frozen=True)
class Lineup:
    hornbeam: Program
    variants: list[str]
    """Flags, each for a further row of Hornbeam."""
    network: Network
    work: Work

    def in_visits(self, peer: Program | None) -> list[Entrant]:
        return self.own_rows(PROTOCOLS[self.network.game]) + ([self.peer(peer)] if peer else [])

    def in_evaluations(self, scratch: Path) -> list[Entrant]:
        """`scratch` holds OpenVINO's model while the race lasts."""
        return [*self.own_rows(ANALYSES[self.network.game]), self.openvino(self.export(scratch))]

    def own_rows(self, protocol: type[Engine]) -> list[Entrant]:
        base, version = self.hornbeam_command(self.hornbeam), self.hornbeam.version
        return [
            Entrant(f"Hornbeam {flags}".strip(), protocol, f"{base} {flags}", version=version)
            for flags in dict.fromkeys(["", *map(str.strip, self.variants)])
        ]

    def hornbeam_command(self, program: Program) -> str:
        net = [self.network.path] if self.network.path else ["uniform", "--encode", "--cache", 0]
        # Isolated, since it would otherwise read the files of an installed Lc0 or KataGo.
        return command(program.path, "--isolated", "--threads", self.threads(), "--net", *net)

    def peer(self, program: Program) -> Entrant:
        if program.kind == "Lc0":
            name, (base, settings) = "Lc0", self.lc0(program)
        elif program.kind == "KataGo":
            name, (base, settings) = "KataGo", self.katago(program)
        else:
            name, base, settings = "Other Hornbeam", self.hornbeam_command(program), [Setting("")]
        return Entrant(name, PROTOCOLS[program.game], base, settings, program.version)

    def lc0(self, program: Program) -> tuple[str, list[Setting]]:
        # Helper threads and prefetching serve to fill a GPU, and only cost a CPU time.
        base = [program.path, f"--threads={self.threads()}", "--task-workers=0", "--max-prefetch=0"]
        if not self.network.path:
            return command(*base, "--backend=random", "--nncache=0"), self.settings("lc0-search")
        shared = self.settings("lc0-cores") if self.threads() > 1 else []
        return command(*base, f"--weights={self.network.path}"), self.settings("lc0") + shared

    def katago(self, program: Program) -> tuple[str, list[Setting]]:
        no_network = ["/dev/null", "-override-config", "nnCacheSizePowerOfTwo=-1"]
        model = [self.network.path] if self.network.path else no_network
        base = command(program.path, "gtp", "-config", SETTINGS / "katago.cfg", "-model", *model)
        return base, self.settings("katago")

    def export(self, folder: Path) -> Path:
        model = folder / "model.onnx"
        words: list[str | Path] = [self.hornbeam.path, "export-onnx", model]
        words += ["--isolated", "--net", str(self.network.path)]
        status, said = run_program(words, self.work.patience)
        if status != 0:
            raise ValueError(f"the network could not be exported for OpenVINO: {said.strip()}")
        return model

    def openvino(self, model: Path) -> Entrant:
        runner = [sys.executable, "-B", FOLDER / "openvino_runner.py", model]
        base = command(*runner, "--threads", self.threads(), "--size", self.work.size)
        return Entrant("OpenVINO", OpenVino, base, self.settings(f"openvino-{self.network.game}"))

    def settings(self, name: str) -> list[Setting]:
        return read_settings(SETTINGS / f"{name}.txt", self.work)

    def threads(self) -> int:
        return len(self.work.cores)
