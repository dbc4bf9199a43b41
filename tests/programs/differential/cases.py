"""What a case is."""

from typing import NamedTuple

# A search that only a command ends.
ENDLESS = 10**9
# In place of a JSON request: wait until the last query has reported during its search.
AWAIT_REPORT = "(await a report)"


class Case(NamedTuple):
    """GTP commands, or JSON requests. Only the answers to `steps` are compared."""

    name: str
    steps: list
    set_up: list = ()


class Session(NamedTuple):
    """Cases that one process of each engine answers in turn."""

    name: str
    protocol: str
    cases: list
    # Keys that are added to the configuration, or replace its own. None removes one.
    settings: dict = {}
    # Each is "g170", "random" (version 15, with every output) or "human".
    model: str = "g170"
    human_model: str | None = None
    flags: tuple = ()
