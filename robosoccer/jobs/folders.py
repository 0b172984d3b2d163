"""What the folders of studies and experiments share: a claim, a versioned record, and CSV tables."""

import csv
import hashlib
import io
import json
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from robosoccer.core.errors import RobosoccerError
from robosoccer.core.files import write_atomically
from robosoccer.core.locks import locked

Row = dict[str, Any]


@contextmanager
def claimed(folder: Path, kind: str) -> Iterator[None]:
    """Keep other commands out of a folder that is new, empty, or already a study or experiment as `kind` says."""
    _refuse_if_foreign(folder, kind)
    with locked(folder):
        _refuse_if_foreign(folder, kind)
        yield


def _refuse_if_foreign(folder: Path, kind: str) -> None:
    if not folder.exists() or (folder / f"{kind}.json").is_file():
        return
    if not folder.is_dir() or any(not path.name.startswith(".") for path in folder.iterdir()):
        raise RobosoccerError(f"{folder} already exists and holds no {kind}; choose another --out")


def write_table(path: Path, rows: Sequence[Row]) -> None:
    """Write `rows` as CSV. Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(name for row in rows for name in row)))
    writer.writeheader()
    writer.writerows({name: _cell(value) for name, value in row.items()} for row in rows)
    write_atomically(path, text.getvalue())


def _cell(value: Any) -> Any:
    if isinstance(value, float):
        return f"{value:.10g}"
    return f"'{value}" if isinstance(value, str) and re.match(r"\s*[=+\-@]|[\t\r]", value) else value


def slug(name: str) -> str:
    """A file name for any text."""
    return re.sub(r"[^\w.]+", "-", name.lower()).strip("-.")[:60] or digest(name)


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:10]


def command_line(words: Sequence[Any], flags: Mapping[str, Any]) -> str:
    """The command that does what a call did. Flags that are None are left out."""
    parts = ["robosoccer", *map(str, words)]
    for name, value in flags.items():
        if value is not None:
            parts += [f"--{name}", str(value) if isinstance(value, str | Path) else json.dumps(value, default=str)]
    return shlex.join(parts)
