"""What a run measures at each validation, and its forms as CSV and as TensorBoard events."""

import csv
import io
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from robosoccer.core.errors import RobosoccerError

_GROUPS = {"outcomes": "share_", "terms": "reward_", "losses": "learner_"}  # field: the prefix of its columns


class MetricsRow(NamedTuple):
    """One validation. Training figures are means over what happened since the one before."""

    steps: int  # decisions so far
    updates: int  # gradient steps so far, by all models together
    episodes: int  # training episodes finished so far
    training_score: float | None  # with exploration; None if no episode ended
    validation_score: float  # by the side's metric
    epsilon: float
    outcomes: dict[str, float]  # shares of the validation episodes
    terms: dict[str, float]  # the team's reward in a training episode, by named term, before `reward_scale`
    losses: dict[str, float]  # as the learner names them; empty if there was no update

    def columns(self) -> dict[str, float]:
        """The row as metrics.csv has it, without its blanks."""
        flat = {name: value for name, value in self._asdict().items() if name not in _GROUPS and value is not None}
        for group, prefix in _GROUPS.items():
            flat |= {prefix + name: value for name, value in getattr(self, group).items()}
        return flat


_SINGLES = [name for name in MetricsRow._fields if name not in _GROUPS]


def to_csv(rows: Sequence[MetricsRow]) -> str:
    flat = [row.columns() for row in rows]
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys([*_SINGLES, *(name for row in flat for name in row)])))
    writer.writeheader()
    writer.writerows(flat)
    return text.getvalue()


def read_csv(path: Path) -> list[MetricsRow]:
    try:
        with path.open(encoding="utf-8-sig", newline="") as lines:
            return [_row(cells) for cells in csv.DictReader(lines) if any(cells.values())]
    except KeyError as error:
        raise RobosoccerError(f"{path} is damaged: a row has no {error.args[0]}") from None
    except (ValueError, AttributeError, csv.Error) as error:
        raise RobosoccerError(f"{path} is damaged: {error}") from None


def _row(cells: Mapping[str, str]) -> MetricsRow:
    if None in cells or None in cells.values():
        raise ValueError("a row is longer or shorter than the header")
    values = {name.strip().lower(): text for name, text in cells.items() if text.strip()}
    groups = (
        {name.removeprefix(prefix): float(text) for name, text in values.items() if name.startswith(prefix)}
        for prefix in _GROUPS.values()
    )
    steps, updates, episodes = (int(values[name]) for name in ("steps", "updates", "episodes"))
    training = float(values["training_score"]) if "training_score" in values else None
    validation, epsilon = float(values["validation_score"]), float(values["epsilon"])
    return MetricsRow(steps, updates, episodes, training, validation, epsilon, *groups)


def to_events(rows: Sequence[MetricsRow]) -> bytes:
    """Records for a TensorBoard event file. Its own writer has a thread, which a full disk would end in a traceback."""
    from tensorboard.compat.proto.event_pb2 import Event
    from tensorboard.summary.writer.record_writer import RecordWriter

    records = io.BytesIO()
    for row in rows:
        event = Event(wall_time=time.time(), step=row.steps)
        for name, value in row.columns().items():
            grouped = name.startswith(tuple(_GROUPS.values()))
            event.summary.value.add(tag=name.replace("_", "/", 1) if grouped else f"run/{name}", simple_value=value)
        RecordWriter(records).write(event.SerializeToString())
    return records.getvalue()
