"""How reports' figures look, on a page and in a paper. They use no window and leave pyplot's state alone."""

import inspect
import io
import textwrap
from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any, ParamSpec

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from robosoccer.viewer.fonts import drawable, font_families

COLUMN = 3.25  # in: one of a paper's two
# Okabe and Ito's colours, which colour-blind readers can tell apart, and two more.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#6B4C9A", "#8C6D31", "#333333")
GREY = "#8A94A0"
_PAGE: dict[str, Any] = {
    "figure.figsize": (9, 3.8),
    "text.parse_math": False,  # names are text, dollar signs included
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#E8EBEF",
    "legend.frameon": False,
    "figure.constrained_layout.use": True,
}
_PAPER = _PAGE | {
    "figure.figsize": (COLUMN, 2.1),
    "font.size": 7,
    "lines.markersize": 4,
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "svg.hashsalt": "robosoccer",  # with no date either, the same figure is the same file
}
_UNDATED = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}

Drawn = ParamSpec("Drawn")
Keys = list[tuple[Line2D, str]]  # a legend's entries


def _styled(style: dict[str, Any]) -> Any:
    return matplotlib.style.context(["default", style | {"font.family": font_families()}])


def _saved(figure: Figure, **options: Any) -> bytes:
    figure.savefig(image := io.BytesIO(), **options)
    return image.getvalue()


def png(draw: Callable[Drawn, Figure]) -> Callable[Drawn, bytes]:
    """Draw for the page, and return the file's bytes."""

    @wraps(draw)
    def drawn(*subjects: Drawn.args, **options: Drawn.kwargs) -> bytes:
        with _styled(_PAGE):
            return _saved(draw(*subjects, **options), format="png", dpi=150)

    return drawn


def for_paper(plot: Callable[Drawn, bytes], *subjects: Drawn.args, **options: Drawn.kwargs) -> dict[str, bytes]:
    """What a `png` function draws, one column wide, by suffix."""
    with _styled(_PAPER):
        figure = inspect.unwrap(plot)(*subjects, **options)
        return {suffix: _saved(figure, format=suffix, metadata=metadata) for suffix, metadata in _UNDATED.items()}


def scale() -> float:
    """Of text and marks, against the page's."""
    return matplotlib.rcParams["font.size"] / _PAGE["font.size"]


def new_axes(height: float | None = None) -> tuple[Figure, Axes]:
    """`height` is in inches on the page."""
    figure = Figure()
    if height:
        figure.set_figheight(min(height * scale(), 60))
    return figure, figure.subplots()


def legend(figure: Figure, keys: Iterable[tuple[Any, str]], title: str | None = None, above: bool = False) -> None:
    """Beside or `above` the plot on the page, and under it in a column. The figure grows to hold it."""
    marks, names = zip(*keys, strict=True)
    height = scale() * sum(0.22 + 0.17 * name.count("\n") for name in (*names, title) if name)
    if figure.get_figwidth() == COLUMN:
        columns = 2 if max(map(len, names)) <= 22 else 1
        place, height = "lower center", figure.get_figheight() + height / columns
    else:
        columns, place = (len(names), "upper right") if above else (1, "right upper")
        height = max(figure.get_figheight(), 0 if above else 0.4 + height)
    figure.set_figheight(min(height, 60))
    outside: Any = f"outside {place}"
    figure.legend(marks, names, loc=outside, ncols=columns, title=title, alignment="left")


def label(*parts: str) -> str:
    """Whole, since long names often differ only at their ends."""
    text, width = drawable(", ".join(filter(None, parts))), 42 if scale() == 1 else 26
    return textwrap.fill(text, width if text.isascii() else int(0.6 * width))


def colours_of(variants: Iterable[str]) -> dict[str, str]:
    return {name: COLOURS[i % len(COLOURS)] for i, name in enumerate(dict.fromkeys(variants))}
