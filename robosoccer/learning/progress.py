"""The progress bar, on standard error."""

import time
from pathlib import Path
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from robosoccer.learning.loop import Training
from robosoccer.learning.metrics import MetricsRow


class ProgressBar:
    def __init__(self, training: Training, shown: bool) -> None:
        self._training = training
        self._score = training.game.spec.score
        self._bar = Progress(
            BarColumn(bar_width=20),
            TaskProgressColumn(),
            TextColumn("{task.description}"),
            TimeRemainingColumn(elapsed_when_finished=True),
            console=Console(stderr=True, highlight=False, quiet=not shown),
            disable=not shown,
            refresh_per_second=4,
            transient=True,
        )
        self._task = self._bar.add_task("compiling", total=training.budget, completed=training.spent)
        self._drawn_at = 0.0

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *error: object) -> None:
        if not self._bar.disable:
            self._bar.stop()

    def announce(self, folder: Path) -> None:
        config, steps = self._training.config, self._training.tally.steps
        start = f", from step {steps:,}" if steps else ""
        text = f"Training {config.game.name} on {config.train.engine} into {folder}{start}"
        self._bar.console.print(text, markup=False, emoji=False, soft_wrap=True)

    def update(self) -> None:
        if time.monotonic() - self._drawn_at > 0.2:
            self._drawn_at, tally = time.monotonic(), self._training.tally
            text = f"{tally.steps:,} steps, {self._score} {self._figure(tally.recent_score)} in training"
            self._bar.update(self._task, completed=self._training.spent, description=text)

    def show(self, row: MetricsRow) -> None:
        counts = f"{row.steps:>11,} steps {row.episodes:>9,} episodes"
        self._bar.console.print(f"{counts}   validation {self._score} {self._figure(row.validation_score)}")

    def _figure(self, score: float) -> str:
        return f"{score:.2f}" if self._score == "goal rate" else f"{score:.1f} s"
