"""robosoccer train"""

import argparse
import shlex
from functools import partial
from pathlib import Path

from robosoccer.api import train
from robosoccer.core.errors import RobosoccerError
from robosoccer.games.settings import PLUGIN_KEYS
from robosoccer.learning.config import SECTIONS as SECTIONS
from robosoccer.learning.run_folder import Run

_SHORT_FLAGS = ("seed", "steps", "engine")  # for settings in [train]
_PLUGINS = ("learner.algorithm", *(f"game.{name}" for name in PLUGIN_KEYS))


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("config", nargs="?", metavar="PRESET|FILE.toml", help="a preset (see `list`) or a config file")
    parser.add_argument("--out", type=Path, metavar="DIR", help="the run folder (default: a fresh one under runs/)")
    parser.add_argument("--seed", type=int, metavar="N", help="decides the whole run")
    parser.add_argument("--steps", metavar="N", type=int, help="the budget in decisions")
    parser.add_argument("--engine", metavar="planar|bullet", help="the physics to train on")
    against = "the other side, frozen; several make a pool, and an attack trains a defence"
    parser.add_argument("--against", nargs="+", action="extend", metavar="POLICY", help=against)
    parser.add_argument("--init", metavar="POLICY", help="start from a run folder, a policy file or a built-in")
    parser.add_argument("--resume", type=Path, metavar="DIR", help="finish a run that was stopped")


def run(arguments: argparse.Namespace) -> None:
    _report(_resume(arguments) if arguments.resume else _train(arguments))


def _train(arguments: argparse.Namespace) -> Run:
    if not arguments.config:
        order = "; it goes before --against" * bool(arguments.against)
        raise RobosoccerError(f"name a preset such as free-kick/joint, a TOML file, or --resume DIR{order}")
    options = {name: getattr(arguments, name) for name in (*_SHORT_FLAGS, "init", "against", "overrides")}
    return train(arguments.config, arguments.out, progress=True, **options)


def _resume(arguments: argparse.Namespace) -> Run:
    extra = [f"--{name}" for name in ("out", "init", "against", *_SHORT_FLAGS) if getattr(arguments, name) is not None]
    extra += [f"--{key}" for key in arguments.overrides if key not in _PLUGINS]
    if given := arguments.config or next(iter(extra), None):
        raise RobosoccerError(f"--resume keeps the run's own settings, so drop {given}; to change any, use --init")

    from robosoccer.learning.trainer import resume

    return resume(arguments.resume, plugins=arguments.overrides, progress=True)


def _report(run: Run) -> None:
    train, record, last = run.config.train, run.record, run.rows[-1]
    kept = [row for row in run.rows if row.steps == record.policy_steps][-1]
    name, text = (run.metric.name, partial(run.metric.text, digits=3)) if run.metric else ("score", "{:.3f}".format)
    engine = train.validation_engine or train.engine
    print(f"Finished {last.steps:,} steps and {last.episodes:,} episodes in {run.cpu_seconds:.0f} CPU seconds.")
    print(f"Kept the {train.keep} weights, from step {kept.steps:,}: ", end="")
    print(f"validation {name} {text(kept.validation_score)} on {engine}.")
    if record.test_score is not None:
        print(f"Test {name} {text(record.test_score)} over {train.test_episodes:,} fresh episodes.")
    flags = "".join(f" --{key} {name}" for key, name in run.plugins.items() if key.startswith("game."))
    print(f"Next: robosoccer evaluate {shlex.quote(str(run.folder))}{flags}")
