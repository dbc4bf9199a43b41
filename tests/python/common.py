import sys
import tempfile
import unittest
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

ROOT = Path(__file__).parents[2]


class Clock:
    """Stands in for the module `time`, so that minutes pass at once."""

    def __init__(self):
        self.now = 0
        self._events = []

    def at(self, moment, action):
        self._events.append((moment, action))

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds
        if self.now > 10**5:
            raise AssertionError("it waits for ever")
        for event in [event for event in self._events if event[0] <= self.now]:
            self._events.remove(event)
            event[1]()


class FolderTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def enter(self, context):
        """It is left when the test ends."""
        value = context.__enter__()
        self.addCleanup(context.__exit__, None, None, None)
        return value

    @staticmethod
    @contextmanager
    def module(name, replacement):
        """Unlike `mock.patch.dict`, it keeps what is imported meanwhile: PyTorch loads once."""
        before = {name: sys.modules[name]} if name in sys.modules else {}
        sys.modules[name] = replacement
        try:
            yield
        finally:
            del sys.modules[name]
            sys.modules.update(before)

    def fake_time(self, *modules):
        clock = Clock()
        for module in modules:
            self.enter(mock.patch.object(module, "time", clock))
        return clock
