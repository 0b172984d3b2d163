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
        self._metric = training.spec.metric
        self._bar = Progress(
            BarColumn(bar_width=20),
            TaskProgressColumn(),
            TextColumn("{task.description}", markup=False),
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
        config, steps = self._training.config, self._training.counters.steps
        start = f", from step {steps:,}" if steps else ""
        self.say(f"Training {config.game.name} on {config.train.engine} into {folder}{start}")

    def say(self, text: str) -> None:
        self._bar.console.print(text, markup=False, emoji=False, soft_wrap=True)

    def update(self) -> None:
        if time.monotonic() - self._drawn_at > 0.2:
            self._drawn_at, counters = time.monotonic(), self._training.counters
            text = (
                f"{counters.steps:,} steps, {self._metric.name} {self._metric.text(counters.recent_score)} in training"
            )
            self._bar.update(self._task, completed=self._training.spent, description=text)

    def show(self, row: MetricsRow) -> None:
        counts = f"{row.steps:>11,} steps {row.episodes:>9,} episodes"
        self.say(f"{counts}   validation {self._metric.name} {self._metric.text(row.validation_score)}")
