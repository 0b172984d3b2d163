"""Files of plain arrays under a versioned JSON header, which policies and checkpoints share. Nothing is pickled."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from robosoccer.core.errors import RobosoccerError
from robosoccer.core.files import write_atomically
from robosoccer.core.records import checked_header

_KEY = "robosoccer"  # a single key, since safetensors writes several in a random order


def tensor_bytes(kind: str, version: int, header: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]) -> bytes:
    text = json.dumps({"format": kind, "version": version, **header})
    return save({name: np.asarray(array, order="C") for name, array in arrays.items()}, {_KEY: text})


def write_tensors(
    path: Path, kind: str, version: int, header: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]
) -> None:
    write_atomically(path, tensor_bytes(kind, version, header, arrays))


def read_tensors(path: Path, kind: str, version: int) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
    """The header and the arrays of a file of this `kind`, written in `version` or an earlier one."""
    try:
        path.open("rb").close()  # safetensors reports every failure to open as a missing file
        with safe_open(path, "numpy") as stored:
            header = checked_header(json.loads((stored.metadata() or {}).get(_KEY, "{}")), path, kind, version)
            return header, {name: stored.get_tensor(name) for name in stored.keys()}  # noqa: SIM118
    except OSError as error:
        raise RobosoccerError(f"cannot read {path}: {error.strerror or error}") from None
    except (SafetensorError, json.JSONDecodeError, RecursionError, TypeError, AttributeError) as error:
        raise RobosoccerError(f"{path} is truncated, damaged or not a robosoccer {kind} ({error})") from None
