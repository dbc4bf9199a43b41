"""How the comparisons report two speeds that were measured in turns."""

import statistics
from collections.abc import Iterable


def ratio_text(ours: Iterable[float], theirs: Iterable[float]) -> str:
    """The median of the rounds' ratios, and their range."""
    ratios = [own / peer for own, peer in zip(ours, theirs, strict=True)]
    return f"{statistics.median(ratios):.1f} ({min(ratios):.1f} to {max(ratios):.1f})"
