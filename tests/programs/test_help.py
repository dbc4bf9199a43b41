"""What a newcomer sees: the help, and the answers to mistyped words."""

import re
import unittest

from support import ProgramTest, run

PROGRAMS = ("hornbeam-chess", "hornbeam-go")


def help_of(program, *words):
    done = run(program, *words, "--help")
    assert (done.returncode, done.stderr) == (0, ""), done.stderr
    return done.stdout


def sections(text):
    """The entries under each heading, with their lines joined."""
    return {
        heading: [" ".join(entry.split()) for entry in re.split(r"(?m)^  (?=\S)", body)[1:]]
        for heading, body in re.findall(r"(?m)^(\S.*):\n((?:  .*\n)+)", text)
    }


def entry(text, flag):
    """The flag's heading, and what is said about it."""
    (found,) = [
        (heading, line)
        for heading, lines in sections(text).items()
        for line in lines
        if line.split()[0] == flag
    ]
    return found


class Help(ProgramTest):
    def test_it_opens_with_three_examples_and_the_subcommands(self):
        for program in PROGRAMS:
            found = sections(help_of(program))
            self.assertEqual(list(found)[:2], ["Examples", "Subcommands"])
            self.assertEqual([line.split()[0] for line in found["Examples"]], [program] * 3)

    def test_flags_are_grouped_and_show_their_defaults(self):
        for program in PROGRAMS:
            text = help_of(program, "--memory", 7)
            for flag, heading, ending in [
                ("--backend", "Network", "(default: cpu)"),
                ("--memory", "Search", "(default: 2048)"),
                ("--repeatable", "Search methods", "(default: off)"),
                ("--force", "Other flags", "(default: off)"),
            ]:
                self.assertEqual(entry(text, flag)[0], heading)
                self.assertIn(ending, entry(text, flag)[1])

    def test_the_defaults_are_each_games_own(self):
        chess, go = map(help_of, PROGRAMS)
        self.assertIn("(default: off)", entry(chess, "--transpositions")[1])
        self.assertIn("on; off with --transpositions=false", entry(go, "--transpositions")[1])
        self.assertIn("(default: shortest)", entry(chess, "--proofs")[1])
        self.assertIn("(default: 0.45)", entry(go, "--subtree-bias")[1])

    def test_a_subcommand_has_its_own(self):
        for program in PROGRAMS:
            text = help_of(program, "analyze")
            self.assertIn(f"Usage: {program} analyze FILE [FLAGS]", text)
            self.assertIn("(default: 8)", entry(text, "--lines")[1])
            text = help_of(program, "selfplay")
            self.assertIn("(required)", entry(text, "--out")[1])
            self.assertEqual(entry(text, "--playthrough")[0], "Resignation")

    def test_every_help_fits_100_columns(self):
        for program in PROGRAMS:
            commands = [[line.split()[0]] for line in sections(help_of(program))["Subcommands"]]
            self.assertIn(["match"], commands)
            for words in [[], *commands]:
                text = help_of(program, *words, "--show-hidden")
                self.assertEqual([line for line in text.splitlines() if len(line) > 100], [])

    def test_show_hidden_does_no_harm_without_help(self):
        done = run("hornbeam-chess", "--show-hidden", "perft", "--depth", 1)
        self.assertEqual(done.stdout.split()[-1], "20")

    def test_version_is_a_subcommand_too(self):
        self.assertRegex(run("hornbeam-chess", "version").stdout, r"^hornbeam-chess \d+\.\d+")
        self.assertEqual(run("hornbeam-go", "version").returncode, 0)


class Slips(ProgramTest):
    def test_a_mistyped_subcommand_gets_a_suggestion(self):
        for program in PROGRAMS:
            for words in (["analyse", "x", "--json"], ["--threads", 1, "anaylze", "--help"]):
                self.assert_refused(run(program, *words), "did you mean 'analyze'?")
            self.assert_refused(run(program, "fly"), "unknown subcommand 'fly'", "selfplay")

    def test_so_does_a_mistyped_flag(self):
        for program in PROGRAMS:
            self.assert_refused(run(program, "--thraeds=2"), "did you mean '--threads'?")
            self.assert_refused(run(program, "selfplay", "--outt", "x"), "did you mean '--out'?")
            self.assert_refused(run(program, "--picture", "x"), "subcommands: analyze")
            self.assert_refused(run(program, "--zzzz"), "unknown flag '--zzzz'", "--help")

    def test_and_a_mistyped_key(self):
        config = self.write("a.cfg", "hornbeam-config = 1\nmemroy = 5\n")
        done = run("hornbeam-chess", "--config", config)
        self.assert_refused(done, "line 2", "did you mean 'memory'?")


if __name__ == "__main__":
    unittest.main()
