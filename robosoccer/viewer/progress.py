"""The progress bar of playing and of drawing."""

from collections.abc import Iterable
from typing import TypeVar

from rich.console import Console
from rich.progress import track

Item = TypeVar("Item")


def tracked(items: Iterable[Item], total: int, description: str, shown: bool) -> Iterable[Item]:
    """`items`, with a bar on standard error while they are used, if that is a terminal."""
    console = Console(stderr=True)
    return track(
        items, description, total, console=console, transient=True, disable=not (shown and console.is_terminal)
    )
