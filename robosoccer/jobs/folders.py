"""What the folders of studies, experiments and leagues share: a claim, names, CSV tables and the command."""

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
from robosoccer.core.files import is_ours, ours_or_beside, write_own
from robosoccer.core.locks import locked
from robosoccer.core.text import notice

Row = dict[str, Any]


@contextmanager
def claimed(folder: Path, kind: str, own_files: Sequence[str] = ()) -> Iterator[None]:
    """Keep other commands out of a folder that is new, empty, or already of this `kind`, such as "study"."""
    used = folder.exists() and (not folder.is_dir() or any(folder.glob("[!.]*")))
    if used and not (folder / f"{kind}.json").is_file():
        raise RobosoccerError(f"{folder} already exists and holds no {kind}; choose another --out")
    with locked(folder, [f"{kind}.json", *own_files]):
        yield


def write_output(path: Path, content: bytes | str) -> Path:
    """Write a file whose name the user did not choose, and say where: beside `path` if that is the user's work."""
    if (target := ours_or_beside(path)) != path and not target.exists():
        notice(f"{path} is not as robosoccer wrote it, so it stays; see {target}")
    write_own(target, content)
    return target


def adopt(path: Path, content: str) -> None:
    """Take for ours a file from 0.1.0, which kept no checksums, if it still holds the `content` that it was given."""
    if path.is_file() and not is_ours(path) and path.read_bytes() == content.encode():
        path.unlink()
        write_own(path, content)


def set_aside(folder: Path, names: Sequence[str]) -> None:
    """Move files out of the way, whole. 0.1.0 kept no checksums, so nobody can tell whether they were edited."""
    if found := [path for path in folder.iterdir() if path.name in names]:
        (aside := folder / "from-0.1.0").mkdir(exist_ok=True)
        for path in found:
            path.rename(ours_or_beside(aside / path.name))
        notice(f"the files that 0.1.0 wrote are kept in {aside}")


def write_table(path: Path, rows: Sequence[Row]) -> Path:
    return write_output(path, table_text(rows))


def table_text(rows: Sequence[Row]) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(name for row in rows for name in row)))
    writer.writeheader()
    writer.writerows({name: _cell(value) for name, value in row.items()} for row in rows)
    return text.getvalue()


def _cell(value: Any) -> Any:
    if isinstance(value, float):
        return f"{value:.10g}"
    return f"'{value}" if isinstance(value, str) and re.match(r"\s*[=+\-@]|[\t\r]", value) else value


def slug(name: str) -> str:
    """A file name for any text. A long one is cut."""
    return (re.sub(r"[^\w.]+", "-", name.lower()).strip("-.") or digest(name))[:60]


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:10]


def command_line(words: Sequence[Any], flags: Mapping[str, Any]) -> str:
    """The command that does what a call did. A section's table becomes a flag for each key, and None is left out."""
    parts = ["robosoccer", *map(str, words)]
    for name, given in flags.items():
        is_section = isinstance(given, Mapping) and "." not in name
        for flag, value in ({f"{name}.{key}": given[key] for key in given} if is_section else {name: given}).items():
            if value is not None:
                parts += [f"--{flag}", str(value) if isinstance(value, str | Path) else _inline_toml(value)]
    return shlex.join(parts)


def _inline_toml(value: Any) -> str:
    """On one line, where tomli_w takes several. It differs from JSON only in its tables."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{json.dumps(key)} = {_inline_toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_inline_toml, value))}]"
    return json.dumps(value, default=str)
