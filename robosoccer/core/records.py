"""The versioned JSON records of runs, experiments, scores and studies."""

import json
from pathlib import Path

from pydantic import BaseModel

from robosoccer.core.errors import RobosoccerError
from robosoccer.core.files import write_atomically
from robosoccer.core.settings import SettingsT, checked
from robosoccer.policies.tensors import checked_header

VERSIONS = {"run": 1, "experiment": 1, "score": 1, "study": 1}


def write_record(path: Path, kind: str, record: BaseModel) -> None:
    table = {"format": kind, "version": VERSIONS[kind], **record.model_dump(mode="json")}
    write_atomically(path, json.dumps(table, indent=1) + "\n")


def read_record(path: Path, kind: str, model: type[SettingsT]) -> SettingsT:
    try:
        table = json.loads(path.read_bytes())
    except OSError as error:
        raise RobosoccerError(f"cannot read {path}: {error.strerror}") from None
    except ValueError as error:
        raise RobosoccerError(f"{path} is truncated or damaged: {error}") from None
    return checked(model, checked_header(table, path, kind, VERSIONS[kind]), str(path))
