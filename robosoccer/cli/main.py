"""Picks the subcommand, and turns a user's mistake into one line and a non-zero exit.

Each subcommand is a module with `add_arguments(parser)` and `run(arguments)`. One that takes `--SECTION.KEY VALUE`
flags sets `SECTIONS`, and finds them in `arguments.overrides`. Heavy imports belong inside `run`.
"""

import argparse
import importlib
import re
import sys
import tomllib
from collections.abc import Sequence
from typing import Any, NoReturn

from robosoccer import __version__
from robosoccer.core.errors import RobosoccerError, unknown_name
from robosoccer.core.interrupts import Interrupts

COMMANDS = {
    "list": "show the games, presets, policies and experiments",
    "train": "train a team from a preset or a config file",
    "evaluate": "score a policy",
    "watch": "play a policy or a recording in a window, or to a video",
    "tune": "search for good settings with Optuna",
    "experiment": "train several variants on several seeds",
    "report": "write an HTML page, tables and plots for runs, experiments or studies",
    "calibrate": "fit the planar engine to bullet, and show where they disagree",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise RobosoccerError(f"{message} (see {self.prog} --help)")


def _value(text: str) -> Any:
    """A flag's value as TOML would read it; a bare word is text."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return text


def _split_overrides(words: Sequence[str], sections: Sequence[str]) -> tuple[list[str], dict[str, Any]]:
    plain, overrides = [], {}
    remaining = iter(words)
    for word in remaining:
        flag = re.fullmatch(r"--(([\w-]+)\.[\w.-]+)(?:=(.*))?", word, re.DOTALL)
        if not flag or not sections:
            plain.append(word)
            continue
        key, section, text = flag.groups()
        if section.lower() not in sections:
            raise unknown_name("section", section, sections)
        if text is None and (text := next(remaining, None)) is None:
            raise RobosoccerError(f"--{key} needs a value")
        overrides[key.lower()] = _value(text)
    return plain, overrides


def _run(words: Sequence[str]) -> None:
    if not words or words[0].startswith("-"):
        listing = "\n".join(f"  {name:12}{summary}" for name, summary in COMMANDS.items())
        top = _Parser(
            prog="robosoccer",
            usage="robosoccer COMMAND [--help] ...",
            description=f"NAO humanoids that learn team play.\n\ncommands:\n{listing}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        top.add_argument("--version", action="version", version=__version__)
        top.parse_args(words)
        top.print_help()
        return
    name = words[0].lower()
    if name not in COMMANDS:
        raise unknown_name("command", words[0], COMMANDS)
    command = importlib.import_module(f"robosoccer.cli.{name}")
    parser = _Parser(prog=f"robosoccer {name}", description=COMMANDS[name], allow_abbrev=False)
    command.add_arguments(parser)
    sections = getattr(command, "SECTIONS", ())
    parser.epilog = " ".join(f"--{section}.KEY VALUE sets a [{section}] setting." for section in sections)
    plain, overrides = _split_overrides(words[1:], sections)
    arguments, extra = parser.parse_known_args(plain, argparse.Namespace(overrides=overrides))
    if extra and extra[0].startswith("--"):
        raise unknown_name("flag", extra[0], re.findall(r"--[\w-]+", parser.format_help()))
    if extra:
        parser.error(f"unexpected argument {extra[0]!r}")
    command.run(arguments)


def main(words: Sequence[str] | None = None) -> int:
    try:
        with Interrupts():
            _run(sys.argv[1:] if words is None else words)
    except (RobosoccerError, OSError) as error:
        print(f"robosoccer: {' '.join(str(error).splitlines())}", file=sys.stderr)
        return 2
    except KeyboardInterrupt as interrupt:
        print(f"robosoccer: {str(interrupt) or 'interrupted'}", file=sys.stderr)
        return 130
    return 0
