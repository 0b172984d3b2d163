"""PyBullet without its chatter, which it prints from C, past `sys.stdout`. Import `pybullet` from here."""

import ctypes
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from robosoccer.core.errors import RobosoccerError

__all__ = ["pybullet", "silenced"]

_C_LIBRARY = ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None)


@contextmanager
def silenced() -> Iterator[None]:
    """Drop whatever this process writes to its standard output and error inside the block."""
    sys.stdout.flush()
    sys.stderr.flush()
    saved = {stream: os.dup(stream) for stream in (1, 2)}
    nowhere = os.open(os.devnull, os.O_WRONLY)
    try:
        for stream in saved:
            os.dup2(nowhere, stream)
        yield
    finally:
        _C_LIBRARY.fflush(None)
        for stream, original in saved.items():
            os.dup2(original, stream)
            os.close(original)
        os.close(nowhere)


try:
    with silenced():
        import pybullet
except ImportError as error:  # the details went to the silenced stream
    raise RobosoccerError(
        f"cannot import pybullet ({error}); with NumPy 2 it must be 3.2.7 or later, or built from source"
    ) from error
