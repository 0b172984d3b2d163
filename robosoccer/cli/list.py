"""robosoccer list"""

import argparse
import sys


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It takes none."""


def run(arguments: argparse.Namespace) -> None:
    from rich.console import Console
    from rich.table import Column, Table

    from robosoccer.experiments.catalog import experiment_names
    from robosoccer.games.registry import GAMES
    from robosoccer.games.scenes import scene_names
    from robosoccer.learning.presets import preset_names, preset_summary

    sections = {
        "Games": {name: f"runs on {' and '.join(entry.settings.engines)}" for name, entry in GAMES.items()},
        "Presets (train, tune)": {name: preset_summary(name) for name in preset_names()},
        "Policies (evaluate, watch, --against)": dict(sorted(_policies().items())),
        "Scenes (--game.scene)": dict.fromkeys(scene_names(), ""),
        "Experiments (experiment)": dict.fromkeys(experiment_names(), ""),
    }
    table = Table.grid(Column(no_wrap=True), Column(), padding=(0, 2))
    for title, entries in sections.items():
        table.add_row("\n" * bool(table.rows) + title)
        for name, note in entries.items():
            table.add_row(f"  {name}", note)
    console = Console(markup=False, width=None if sys.stdout.isatty() else 1000)
    print(*("".join(part.text for part in line).rstrip() for line in console.render_lines(table)), sep="\n")


def _policies() -> dict[str, str]:
    """Each one's kind and side, without loading it: that would take numba."""
    from robosoccer.core.assets import asset
    from robosoccer.games.registry import GAMES
    from robosoccer.policies.catalog import learned_names
    from robosoccer.policies.tensors import read_tensors

    sides = {f"{game}/{name}": side.name for game in GAMES for side in GAMES[game].sides for name in side.scripts}
    notes = {name: ("scripted", side) for name, side in sides.items()}
    for name in learned_names():
        game = read_tensors(asset("policies", f"{name}.safetensors"), "policy", sys.maxsize)[0]["game"]
        notes[name] = ("learned", game.get("side") or GAMES[game["name"]].sides[0].name)
    either = {name for name in notes if GAMES[name.partition("/")[0]].symmetric}
    return {name: f"{kind:10}{'either side' if name in either else side}" for name, (kind, side) in notes.items()}
