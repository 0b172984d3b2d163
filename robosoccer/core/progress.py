"""The progress bar of every command."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn, TimeRemainingColumn


@contextmanager
def progress_bar(what: str, total: int, shown: bool, done: int = 0) -> Iterator[Callable[..., None]]:
    """Yield `advance(count=1, news="", status=None)`. The `status` stands beside the bar.

    The news stays on standard error, where logs keep it too; the bar does not.
    """
    console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True, quiet=not shown)
    name, aside = (TextColumn(text, markup=False) for text in (what, "{task.description}"))
    columns = (name, BarColumn(10), MofNCompleteColumn(), TimeElapsedColumn(), TimeRemainingColumn(), aside)
    pace: dict[str, Any] = {"refresh_per_second": 2, "speed_estimate_period": 3600}  # s; a job can take minutes
    live = shown and (console.is_terminal or console.is_jupyter)
    with Progress(*columns, console=console, transient=True, disable=not live, **pace) as bar:
        task = bar.add_task("", total=total, completed=done)

        def advance(count: int = 1, news: str = "", status: str | None = None) -> None:
            bar.update(task, advance=count, description=status)
            if news:
                console.print(news)

        yield advance
