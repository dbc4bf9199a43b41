"""Names the processor."""

import platform
import re
from pathlib import Path

# Those that decide the speed of matrix products, as Linux spells them, on x86 and on Arm.
INSTRUCTION_SETS = (
    "avx2 fma avx_vnni avx512f avx512_vnni avx512_bf16 avx512_fp16 amx_int8 amx_bf16 amx_fp16 "
    "asimd asimdhp asimddp i8mm bf16 sve sve2 sme"
).split()
# A virtual machine may say no more than "AMD EPYC", and Arm gives no name, so numbers follow it.
NUMBERS = {
    "cpu family": "family",
    "model": "model",
    "CPU implementer": "implementer",
    "CPU part": "part",
}


def describe(cpuinfo: str) -> str:
    """The first core of a text like that of /proc/cpuinfo."""
    fields = dict(re.findall(r"^(.*?)\s*: (.*)", cpuinfo.split("\n\n")[0], re.MULTILINE))
    name = " ".join(fields.get("model name", platform.machine()).split())
    numbers = [f"{word} {fields[key]}" for key, word in NUMBERS.items() if key in fields]
    flags = (fields.get("flags") or fields.get("Features", "")).split()
    sets = [each for each in INSTRUCTION_SETS if each in flags]
    details = "; ".join(", ".join(each) for each in (numbers, sets) if each)
    return f"{name} ({details})" if details else name


def processor(core: int) -> str:
    """The cores of one machine may differ."""
    cores = Path("/proc/cpuinfo").read_text(errors="replace").split("\n\n")
    matching = (each for each in cores if re.match(rf"processor\s*: {core}\n", each))
    return describe(next(matching, cores[0]))
