"""Format versions, and the JSON records of runs, experiments, scores, studies and leagues."""

import json
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from robosoccer.core.errors import RobosoccerError
from robosoccer.core.files import write_atomically
from robosoccer.core.settings import SettingsT, checked

# Of every stored format. A checkpoint has that of its run.
VERSIONS = {
    "policy": 2,
    "recording": 2,
    "run": 2,
    "experiment": 2,
    "score": 2,
    "study": 2,
    "league": 1,
    "matches": 1,
    "calibration": 1,
    "scene": 1,
}


def write_record(path: Path, kind: str, record: BaseModel) -> None:
    table = {"format": kind, "version": VERSIONS[kind], **record.model_dump(mode="json")}
    write_atomically(path, json.dumps(table, indent=1) + "\n")


def read_record(path: Path, kind: str, model: type[SettingsT]) -> SettingsT:
    try:
        table = json.loads(path.read_bytes())
    except OSError as error:
        raise RobosoccerError(f"cannot read {path}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise RobosoccerError(f"{path} is truncated or damaged: {error}") from None
    return checked(model, checked_header(table, path, kind, VERSIONS[kind]), str(path))


def checked_header(header: Any, path: Path, kind: str, version: int) -> dict[str, Any]:
    """`header` without its `format` and `version`, once they are known to be readable."""
    if not isinstance(header, dict) or header.pop("format", None) != kind:
        raise RobosoccerError(f"{path} is not a robosoccer {kind}")
    found = header.pop("version", None)
    if type(found) is not int or found < 1:
        raise RobosoccerError(f"{path} is damaged: it has no format version")
    if found > version:
        raise RobosoccerError(f"{path} is a version {found} {kind}, newer than this release reads; upgrade robosoccer")
    return header
