"""Every relative link of the manual leads to a file, and every #anchor to a heading in it."""

import re
import tempfile
import unittest
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]


def prose_of(page):
    """The page without its fenced code."""
    return re.sub(r"(?ms)^ *```.*?^ *```", "", page.read_text(encoding="utf-8"))


def anchors_of(page):
    """As GitHub makes them: lower case, no punctuation, and a number after a repeated one."""
    anchors, seen = set(), Counter()
    for heading in re.findall(r"(?m)^#+ (.*)", prose_of(page)):
        text = re.sub(r"\]\([^)]*\)", "", heading).strip().lower()
        anchor = re.sub(r"[^\w\- ]", "", text).replace(" ", "-")
        anchors.add(f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor)
        seen[anchor] += 1
    return anchors


def resolves(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    if not anchor:
        return target.exists()
    return target.is_file() and anchor in anchors_of(target)


def broken_links(page):
    text = re.sub(r"`[^`\n]*`", "", prose_of(page))
    links = re.findall(r"\]\(([^)\s]+)\)", text)
    return [link for link in links if not re.match(r"\w+:", link) and not resolves(page, link)]


class Links(unittest.TestCase):
    def test_the_manuals_links_resolve(self):
        pages = sorted(ROOT.glob("docs/**/*.md"))
        self.assertTrue(pages)
        broken = [
            f"{page.relative_to(ROOT)}: {link}"
            for page in [ROOT / "README.md", ROOT / "CHANGELOG.md", *pages]
            for link in broken_links(page)
        ]
        self.assertFalse(broken, "\n" + "\n".join(broken))

    def test_a_missing_file_or_heading_is_found(self):
        with tempfile.TemporaryDirectory() as folder:
            page = Path(folder) / "page.md"
            page.write_text(
                "# Lc0's `go` command\n```sh\n# comment [a](code.md)\n```\n`f[0](x)`\n"
                "[a](#lc0s-go-command) [b](page.md) [c](https://example.org/#d)\n"
                "[`e`](gone.md) [f](page.md#comment) ![g](gone.png)\n",
                encoding="utf-8",
            )
            self.assertEqual(broken_links(page), ["gone.md", "page.md#comment", "gone.png"])


if __name__ == "__main__":
    unittest.main()
