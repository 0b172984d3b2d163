"""The decorator for compiled functions.

numba's own cache goes stale when a callee in another file changes. Ours lives in the user's cache folder (the
install may be read-only), under a hash of the module's source and of every robosoccer module that it imports.
"""

import hashlib
import os
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from platformdirs import user_cache_path

Function = TypeVar("Function", bound=Callable[..., Any])

_ROOT = Path(__file__).resolve().parents[2]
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
    digest = hashlib.sha256(f"{numba.__version__} {os.environ.get('NUMBA_BOUNDSCHECK')}".encode())
    for path in sources:
        digest.update(path.read_bytes())
    root = os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("robosoccer") / "kernels"
    return str(Path(root, f"{source.stem}-{digest.hexdigest()[:16]}"))


def compiler(**options: Any) -> Callable[[Function], Function]:
    """A decorator like `kernel`, with further options for `numba.njit`."""

    def decorate(function: Function) -> Function:
        if not str(function.__module__).startswith("robosoccer."):  # a user's: what it calls is unknown, so no cache
            return cast(Function, numba.njit(error_model="numpy", **options)(function))
        config: Any = numba.config
        previous, config.CACHE_DIR = config.CACHE_DIR, _cache_folder(Path(function.__code__.co_filename))
        try:
            return cast(Function, numba.njit(cache=True, error_model="numpy", **options)(function))
        finally:
            config.CACHE_DIR = previous

    return decorate


def kernel(function: Function) -> Function:
    """Compile `function` at its first call, and keep the machine code for later processes."""
    return compiler()(function)
