"""The reference page, and the program that makes it from the docstrings."""

import importlib
import sys
import unittest

from common import ROOT, FolderTest

sys.path.append(str(ROOT / "examples/python/tools"))
import make_reference  # noqa: E402

SAMPLE = '''
@dataclass
class _Base:
    sizes: list[int] | None = field(default_factory=list)
    """From <0 to 2*n, as in `a*b`."""

class Shown(_Base):
    """A class."""
    def bare(self, a, /, b: int = 1, *, c=(1,)) -> int: ...
    def _private(self): ...

def unlisted(): ...
'''


class Page(unittest.TestCase):
    def test_it_is_up_to_date(self):
        fresh = make_reference.PAGE.read_text(encoding="utf-8") == make_reference.page()
        self.assertTrue(fresh, f"{make_reference.PAGE} is stale. Run {make_reference.COMMAND}")

    def test_every_public_name_has_a_docstring(self):
        self.assertEqual(make_reference.undocumented(), [])

    def test_it_has_the_names_that_python_finds(self):
        page = make_reference.page()
        for module in ("hornbeam", "hornbeam.train"):
            for name in importlib.import_module(module).__all__:
                self.assertIn(f"## `{module}.{name}`\n", page)


class Maker(FolderTest):
    def test_it_follows_imports_and_bases_and_finds_what_lacks_a_docstring(self):
        package = self.folder / "sample"
        package.mkdir()
        (package / "__init__.py").write_text('from .own import Shown\n__all__ = ["Shown", "sub"]')
        (package / "own.py").write_text(SAMPLE)
        (package / "sub.py").write_text("def plain(): ...")
        page = make_reference.page(package)
        self.assertIn(
            r"| `sizes` | `list[int] \| None` | `list()` | From \<0 to 2\*n, as in `a*b`.", page
        )
        self.assertIn("Shown.bare(a, /, b: int = 1, *, c=(1,)) -> int", page)
        self.assertNotRegex(page, "unlisted|_private")
        self.assertEqual(
            make_reference.undocumented(package), ["sample.Shown.bare", "sample.sub.plain"]
        )


if __name__ == "__main__":
    unittest.main()
