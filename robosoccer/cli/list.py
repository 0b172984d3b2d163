"""robosoccer list"""

import argparse
from collections.abc import Mapping


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It takes none."""


def run(arguments: argparse.Namespace) -> None:
    from robosoccer.experiments.catalog import experiment_names
    from robosoccer.games.registry import GAMES
    from robosoccer.learning.presets import preset_names, preset_summary
    from robosoccer.policies.catalog import learned_names, scripted_names

    policies = dict.fromkeys(scripted_names(), "scripted") | dict.fromkeys(learned_names(), "learned")
    sections = {
        "Games": {name: f"runs on {' and '.join(entry.settings.engines)}" for name, entry in GAMES.items()},
        "Presets (train, tune)": {name: preset_summary(name) for name in preset_names()},
        "Policies (evaluate, watch)": dict(sorted(policies.items())),
        "Experiments (experiment)": dict.fromkeys(experiment_names(), ""),
    }
    print("\n\n".join(_section(title, entries) for title, entries in sections.items()))


def _section(title: str, entries: Mapping[str, str]) -> str:
    return "\n".join([title, *(f"  {name:38}{note}".rstrip() for name, note in entries.items())])
