"""The decorator for compiled functions.

numba's own cache goes stale when a callee in another file changes, and crashes on a damaged or full disk. Ours
lives in the user's cache folder (the install may be read-only), under a hash of the module's source and of every
robosoccer module that it imports.
"""

import hashlib
import os
import pickle
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps
from platformdirs import user_cache_path

from robosoccer.core.errors import RobosoccerError
from robosoccer.core.files import write_atomically

Function = TypeVar("Function", bound=Callable[..., Any])

_ROOT = Path(__file__).resolve().parents[2]
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "nogil": True, "no_cfunc_wrapper": True}
_IMPORT = re.compile(r"^from (robosoccer[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


@cache
def _imports(source: Path) -> list[Path]:
    modules = []
    for package, names in _IMPORT.findall(source.read_text(encoding="utf-8")):
        modules += [package, *(f"{package}.{name}" for name in re.findall(r"\w+", names))]
    paths = (_ROOT.joinpath(*module.split(".")).with_suffix(".py") for module in modules)
    return [path for path in paths if path.is_file()]


@cache
def _cache_folder(source: Path) -> str:
    sources = [source]
    for path in sources:
        sources += [found for found in dict.fromkeys(_imports(path)) if found not in sources]
    switches = [os.environ.get(name) for name in ("NUMBA_BOUNDSCHECK", "NUMBA_OPT")]
    digest = hashlib.sha256(f"{sys.version} {numba.__version__} {switches}".encode())
    for path in sources:
        digest.update(path.read_bytes())
    root = os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("robosoccer") / "kernels"
    return str(Path(root, f"{source.stem}-{digest.hexdigest()[:16]}"))


class _Cache(NullCache):
    """One file for each signature and processor, behind a checksum. Whatever goes wrong costs only a compilation."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._folder = _cache_folder(Path(function.__code__.co_filename))

    def _path(self, signature: Any, codegen: Any) -> Path:
        key = f"{self._function.__code__.co_firstlineno} {signature} {codegen.magic_tuple()}"
        return Path(self._folder, f"{self._function.__name__}-{hashlib.sha256(key.encode()).hexdigest()[:16]}")

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        target_context.refresh()
        with suppress(OSError):
            stored = self._path(sig, target_context.codegen()).read_bytes()
            if hashlib.sha256(stored[32:]).digest() == stored[:32]:
                return CompileResult._rebuild(target_context, *pickle.loads(stored[32:]))
        return None

    def save_overload(self, sig: Any, cres: Any) -> None:
        # Dynamic globals are addresses that only this process knows. A ~ is left where the user has no home.
        if cres.library.has_dynamic_globals or self._folder.startswith("~"):
            return
        path, code = self._path(sig, cres.codegen), dumps(cres._reduce())
        with suppress(OSError, RobosoccerError):
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, hashlib.sha256(code).digest() + code)


def compiler(**options: Any) -> Callable[[Function], Function]:
    """A decorator like `kernel`, with further options for `numba.njit`."""

    def decorate(function: Function) -> Function:
        compiled: Any = numba.njit(**(_OPTIONS | options))(function)
        # Neither what a user's kernel calls nor what a closure holds is in the hash, so those are not cached.
        if str(function.__module__).startswith("robosoccer.") and not function.__closure__:
            compiled._cache = _Cache(function)
        return cast(Function, compiled)

    return decorate


def kernel(function: Function) -> Function:
    """Compile `function` at its first call, and keep the machine code for later processes."""
    return compiler()(function)
