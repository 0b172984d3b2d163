"""A run in memory as a table for JSON and named arrays, and back (docs/formats/run.md)."""

import re
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from numpy.typing import NDArray

from robosoccer.learning.algorithm import Arrays, prefixed, under
from robosoccer.learning.counters import Counters
from robosoccer.learning.loop import Training
from robosoccer.learning.metrics import MetricsRow

_OURS = re.compile(r"(collector\d*|kept|pool)/")  # the algorithm's arrays have any other name


def _collector(group: int) -> str:
    return f"collector{group or ''}"


def saved(training: Training) -> tuple[dict[str, Any], Arrays]:
    """Everything that the rest of the run depends on."""
    pool, past = training.pool.state()
    table = {
        "tally": asdict(training.counters),
        "rows": training.rows,
        "rng": training.rng.bit_generator.state,
        "group_rngs": [group.rng.bit_generator.state for group in training.groups],
        "kept": [training.kept_index, training.kept_score] if training.rows else None,
        "pool": pool,
    }
    arrays = training.algorithm.state() | prefixed("kept", training.kept.arrays) | prefixed("pool", past)
    for index, group in enumerate(training.groups):
        arrays |= prefixed(_collector(index), group.collector.state())
    return table, arrays


def _migrated(table: Mapping[str, Any], training: Training) -> dict[str, Any]:
    """Version 1 had one group and no pool, divided every score by episodes, and found the kept row anew each time."""
    scores = [MetricsRow(*row).validation_score for row in table["rows"]]
    best = max(reversed(range(len(scores))), key=scores.__getitem__, default=-1)
    kept = len(scores) - 1 if training.config.train.keep == "last" else best
    return dict(table) | {
        "tally": table["tally"] | {"score_weight": float(table["tally"]["new_episodes"])},
        "group_rngs": [table["rng"]],
        "kept": [kept, scores[kept]] if scores else None,
        "pool": training.pool.state()[0],
    }


def restore(training: Training, table: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]], same_game: bool) -> bool:
    """Take a new `training` to where it was `saved`. Returns whether its open episodes go on, or start again."""
    table = table if "pool" in table else _migrated(table, training)
    vars(training.counters).update(vars(Counters(**table["tally"])))  # in place: the algorithm holds them too
    training.rows = [MetricsRow(*row) for row in table["rows"]]
    training.rng.bit_generator.state = table["rng"]
    for group, state in zip(training.groups, table["group_rngs"], strict=True):
        group.rng.bit_generator.state = state
    if table["kept"]:
        training.kept_index, training.kept_score = table["kept"]
        training.kept = training.kept.with_arrays(under("kept", arrays))
    training.algorithm.restore({name: array for name, array in arrays.items() if not _OURS.match(name)})
    training.pool.restore(table["pool"], under("pool", arrays), training.kept)
    for index, group in enumerate(training.groups):
        training.open_group(index)
        same_game = same_game and group.collector.restore(under(_collector(index), arrays))
    if not same_game:
        for index in range(len(training.groups)):
            training.open_group(index)
        training.algorithm.drop_episodes()
        if training.rows:  # later validations must compete with a score from the same game
            training.kept_score = training.validate(training.kept)[0]
    return same_game
