"""Picks the subcommand, and turns a user's mistake into one line and a non-zero exit.

Each subcommand is a module with `add_arguments(parser)` and `run(arguments)`. One that takes `--SECTION.KEY VALUE`
flags sets `SECTIONS`, and finds them in `arguments.overrides`, and the game's alone in `arguments.game`. Heavy imports
belong inside `run`.
"""

import argparse
import importlib
import sys
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal
from tomllib import TOMLDecodeError
from typing import Any, NoReturn

from robosoccer import __version__
from robosoccer.core.errors import RobosoccerError, brief, unknown_name
from robosoccer.core.interrupts import Interrupts
from robosoccer.core.settings import MAX_NESTING, parse_toml
from robosoccer.jobs.worker import mendable

COMMANDS = {
    "list": "show the games, presets, policies, scenes and experiments",
    "train": "train a team from a preset or a config file",
    "evaluate": "score a policy",
    "watch": "play a policy or a recording in a window, or to a video",
    "league": "play every pair of policies home and away, and rate them",
    "tune": "search for good settings with Optuna",
    "experiment": "train several variants on several seeds",
    "report": "write an HTML page, tables and plots for runs, experiments, studies or leagues",
    "export": "write a learned policy as an ONNX graph",
    "calibrate": "fit the planar engine to bullet, and show where they disagree",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise RobosoccerError(f"{message} (see {self.prog} --help)")


def _whole_number(text: str) -> int:
    """What `type=int` means in every command, so that 1e6 will do."""
    with suppress(ArithmeticError, ValueError):
        if (number := Decimal(text)).adjusted() < 30 and number == int(number):
            return int(number)
    raise argparse.ArgumentTypeError(f"needs a whole number of at most 30 digits, got {brief(text)}")


def _value(flag: str, text: str) -> Any:
    """A flag's value as TOML would read it. A list needs no brackets, and anything else is text."""
    for spelled in (text, f"[{text}]") if "," in text else (text,):
        try:
            value, *further = parse_toml(f"value = {spelled}", flag).values()
        except TOMLDecodeError:
            continue
        if not further and isinstance(value, int | float | str | list | dict):  # a folder may be named like a date
            return value
    return text


def _split_overrides(words: Sequence[str], sections: Sequence[str]) -> tuple[list[str], dict[str, Any]]:
    plain, overrides = [], {}
    remaining = iter(words)
    for word in remaining:
        flag, joined, text = word.partition("=")
        if not (sections and flag.startswith("--") and "." in flag):
            plain.append(word)
            continue
        section, *keys = flag[2:].lower().split(".")
        if section not in sections:
            raise unknown_name("section", section, sections)
        if len(keys) > MAX_NESTING:
            raise RobosoccerError(f"{brief(flag)} is not a setting")
        if (given := text if joined else next(remaining, None)) is None:
            raise RobosoccerError(f"{flag} needs a value")
        overrides[flag[2:].lower()] = _value(flag, given)
    return plain, overrides


def _run(words: Sequence[str]) -> None:
    if not words or words[0].startswith("-"):
        listing = "\n".join(f"  {name:12}{summary}" for name, summary in COMMANDS.items())
        top = _Parser("robosoccer", "robosoccer COMMAND [--help] ...", formatter_class=argparse.RawTextHelpFormatter)
        top.description = f"NAO humanoids that learn team play.\n\ncommands:\n{listing}"
        top.add_argument("--version", action="version", version=__version__)
        top.parse_args(words)
        top.print_help()
        return
    if (name := words[0].lower()) not in COMMANDS:
        raise unknown_name("command", words[0], COMMANDS)
    command = importlib.import_module(f"robosoccer.cli.{name}")
    parser = _Parser(prog=f"robosoccer {name}", description=COMMANDS[name], allow_abbrev=False)
    parser.register("type", int, _whole_number)
    command.add_arguments(parser)
    sections = getattr(command, "SECTIONS", ())
    parser.epilog = " ".join(f"--{section}.KEY VALUE sets a [{section}] setting." for section in sections)
    plain, overrides = _split_overrides(words[1:], sections)
    game = {key.removeprefix("game."): value for key, value in overrides.items() if key.startswith("game.")}
    arguments, extra = parser.parse_known_args(plain, argparse.Namespace(overrides=overrides, game=game))
    if unknown := [word.partition("=")[0] for word in extra if word.startswith("--")]:
        flags = (flag for action in parser._actions for flag in action.option_strings if flag != "-h")
        raise unknown_name("flag", unknown[0], flags)
    if extra:
        parser.error(f"unexpected argument {brief(extra[0])}")
    command.run(arguments)


def main(words: Sequence[str] | None = None) -> int:
    try:
        with Interrupts():
            _run(sys.argv[1:] if words is None else words)
    except KeyboardInterrupt as interrupt:
        print(f"robosoccer: {str(interrupt) or 'interrupted'}", file=sys.stderr)
        return 130
    except Exception as error:
        if (line := mendable(error)) is None:
            raise
        print("robosoccer:", RobosoccerError(line), file=sys.stderr)  # which cuts a long line short
        return 2
    return 0
