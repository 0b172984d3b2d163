"""The progress bar of evaluations, studies and experiments."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn


@contextmanager
def progress_bar(what: str, total: int, shown: bool, done: int = 0) -> Iterator[Callable[..., None]]:
    """Yield `advance(count=1, news="")`. The news stays on standard error, where logs keep it too; the bar does not."""
    console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True, quiet=not shown)
    columns = (TextColumn(what, markup=False), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    live = shown and (console.is_terminal or console.is_jupyter)
    with Progress(*columns, console=console, transient=True, disable=not live, refresh_per_second=2) as bar:
        task = bar.add_task(what, total=total, completed=done)

        def advance(count: int = 1, news: str = "") -> None:
            bar.advance(task, count)
            if news:
                console.print(news)

        yield advance
