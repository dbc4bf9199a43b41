"""Neural-net Monte Carlo tree search for chess, Go and games of your own."""

from ._core import Error
from .evaluator import (
    Evaluation,
    Evaluator,
    from_function,
    from_torch,
    load,
    rollouts,
    uniform,
)
from .game import Estimate, Layout, Position, games, go_start, layout
from .matches import MatchResult, MeanScore, Player, match, series
from .search import MoveReport, Report, Search, SearchOptions
from .self_play import SelfplayOptions, SelfplayProgress, selfplay
from .store import Finish, GameRecord, MoveKind, MoveRecord, Origin, Store
from .window import Samples, Window

__all__ = [
    "Error",
    "Estimate",
    "Evaluation",
    "Evaluator",
    "Finish",
    "GameRecord",
    "Layout",
    "MatchResult",
    "MeanScore",
    "MoveKind",
    "MoveRecord",
    "MoveReport",
    "Origin",
    "Player",
    "Position",
    "Report",
    "Samples",
    "Search",
    "SearchOptions",
    "SelfplayOptions",
    "SelfplayProgress",
    "Store",
    "Window",
    "from_function",
    "from_torch",
    "games",
    "go_start",
    "layout",
    "load",
    "match",
    "rollouts",
    "selfplay",
    "series",
    "uniform",
]
