"""Runs that take a fraction of a second, and ways to break into them."""

import signal
from itertools import count

from safetensors.numpy import load_file

from robosoccer.learning.config import load_config
from robosoccer.learning.groups import Group

SIZES = {"steps": 480, "worlds": 8, "validate_every": 120, "validation_episodes": 4, "test_episodes": 0}
REPLAY = {"learner": {"layers": [16, 16], "memory": 300, "batch": 16}, "train.updates_per_decision": 0.3}
PPO = {"learner": {"layers": [16, 16], "horizon": 5, "batch": 32}}


def tiny(preset="free-kick/joint", **sections):
    config = load_config(preset, {"train": SIZES})
    return load_config(load_config(config, PPO if config.learner.algorithm == "ppo" else REPLAY), sections)


def results(folder):
    """All that must not depend on how often a run was stopped."""
    arrays = {name: array.tobytes() for name, array in load_file(folder / "checkpoint.safetensors").items()}
    return arrays | {name: (folder / name).read_bytes() for name in ("metrics.csv", "policy.safetensors")}


def during_step(monkeypatch, number, action):
    """Call `action` in the middle of a step: the game has moved on, and the learners have not heard of it."""
    play, calls = Group.play, count(1)

    def wrapped(*arguments):
        played = play(*arguments)
        if next(calls) == number:
            action()
        return played

    monkeypatch.setattr(Group, "play", wrapped)


def ctrl_c():
    signal.raise_signal(signal.SIGINT)


def stop(row):
    """As `on_validation`, it stops a run at its first one."""
    raise KeyboardInterrupt
