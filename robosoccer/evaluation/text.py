"""Tables, settings and provenance in words, for the terminal and a report's page."""

import io
import re
from collections.abc import Callable, Sequence
from itertools import groupby
from statistics import fmean
from typing import NamedTuple

from rich.console import Console
from rich.table import Table

from robosoccer.games.provenance import Provenance
from robosoccer.jobs.folders import Row

Cell = Callable[[Row], str]
Columns = dict[str, Cell]

_MOST_STRETCHES = 25


class TextTable(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]
    note: str = ""

    def numeric_columns(self) -> list[bool]:
        """Which columns read best when set to the right. The first names the row."""
        number = re.compile(r"([-+<\d.,%() ]|to|of|capped)*")
        return [
            place > 0 and all(map(number.fullmatch, column))
            for place, column in enumerate(zip(*self.rows, strict=True))
        ]

    def __str__(self) -> str:
        table, text = Table(*self.header, box=None, pad_edge=False, show_header=any(self.header)), io.StringIO()
        for row in self.rows:
            table.add_row(*row)
        Console(file=text, width=10_000, markup=False, emoji=False, color_system=None, force_jupyter=False).print(table)
        return "\n".join(line.rstrip() for line in (self.title, *text.getvalue().splitlines(), self.note) if line)


def text_table(title: str, rows: Sequence[Row], columns: Columns, note: str = "") -> TextTable:
    """Columns with nothing in them are left out."""
    cells = {heading: [cell(row) for row in rows] for heading, cell in columns.items()}
    kept = {heading: column for heading, column in cells.items() if any(column)}
    return TextTable(title, list(kept), [list(row) for row in zip(*kept.values(), strict=True)], note)


def field(name: str, form: str = "") -> Cell:
    return lambda row: "" if row.get(name) is None else format(row[name], form)


def span(prefix: str = "", form: str = ".2f") -> Cell:
    """The interval in the columns PREFIXlow and PREFIXhigh."""
    low, high = field(f"{prefix}low", form), field(f"{prefix}high", form)
    return lambda row: low(row) and f"{low(row)} to {high(row)}"


def beside(cell: Cell, aside: Cell) -> Cell:
    return lambda row: f"{cell(row)} ({aside(row)})" if cell(row) and aside(row) else cell(row)


def capped(name: str = "capped") -> Cell:
    return lambda row: f"{max(row[name], 0.001):.1%} capped" if row.get(name) else ""


def heading(label: str) -> str:
    return label[0].upper() + label[1:]


def tally_label(name: str) -> str:
    """`possession_s` as "possession (s)"."""
    return re.sub(r"_s$", " (s)", name).replace("_", " ")


def seeds_text(seeds: Sequence[int]) -> str:
    """Rising seeds as "0-3, 7", as far as a line or two hold them."""
    found = groupby(enumerate(seeds), lambda pair: pair[1] - pair[0])
    stretches = [[seed for _, seed in stretch] for _, stretch in found]
    shown, rest = stretches[:_MOST_STRETCHES], sum(map(len, stretches[_MOST_STRETCHES:]))
    text = ", ".join(f"{one[0]}-{one[-1]}" if one[1:] else str(one[0]) for one in shown)
    return f"{text} and {rest:,} more in --json" if rest else text


def provenance_text(provenance: Provenance) -> str:
    hashes = {"calibration": provenance.calibration, "opponent": provenance.opponent, **provenance.plugins}
    simulator = provenance.engine + (f" simulator {fmean(provenance.simulator):.3f}" if provenance.simulator else "")
    return ", ".join([simulator, *(f"{key} {value[:8]}" for key, value in hashes.items() if value)])
