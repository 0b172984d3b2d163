"""The decorator for compiled functions.

numba's own cache goes stale when a callee in another file changes, and crashes on a damaged or full disk. Ours
lives in the user's cache folder (the install may be read-only), under a hash of the module's source and of every
robosoccer module that it imports.
"""

import gc
import hashlib
import logging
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
from llvmlite.binding import parse_bitcode
from numba.core import types
from numba.core.caching import NullCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import CompileResult, Flags, compile_extra
from numba.core.registry import CPUDispatcher
from numba.core.serialize import dumps
from numba.core.typing import make_concrete_template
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


@cache
def _announce() -> None:
    logging.getLogger(__name__).warning("robosoccer: compiling for this processor; it is kept for next time")


class _Cache(NullCache):
    """One file for each signature and processor, behind a checksum. Whatever goes wrong costs only a compilation."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._folder = _cache_folder(Path(function.__code__.co_filename))

    def _path(self, signature: Any, codegen: Any) -> Path:
        key = f"{self._function.__code__.co_firstlineno} {signature} {codegen.magic_tuple()}"
        return Path(self._folder, f"{self._function.__name__}-{hashlib.sha256(key.encode()).hexdigest()[:16]}")

    def read(self, signature: Any, codegen: Any) -> Any:
        with suppress(OSError):
            stored = self._path(signature, codegen).read_bytes()
            if hashlib.sha256(stored[32:]).digest() == stored[:32]:
                return pickle.loads(stored[32:])
        return None

    def write(self, signature: Any, library: Any, content: Callable[[], Any]) -> None:
        # Dynamic globals are addresses that only this process knows. A ~ is left where the user has no home.
        if library.has_dynamic_globals or self._folder.startswith("~"):
            return
        path, code = self._path(signature, library.codegen), dumps(content())
        with suppress(OSError, RobosoccerError):
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, hashlib.sha256(code).digest() + code)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        target_context.refresh()
        if stored := self.read(sig, target_context.codegen()):
            return CompileResult._rebuild(target_context, *stored)
        _announce()
        return None

    def save_overload(self, sig: Any, cres: Any) -> None:
        self.write(sig, cres.library, cres._reduce)


class _Bitcode(JITCodeLibrary):
    """Code that is only ever linked into a caller, and is optimised and made into machine code there."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True


class _Kernel(CPUDispatcher):
    """Most kernels are called by other kernels alone. numba would give each of those an entry from Python and machine
    code of its own, and compile it again for each constant that it is passed. This leaves that out, so a
    kernel cannot call itself, nor take an argument that must be a literal.
    """

    __name__: str
    _compiler: Any
    targetctx: Any

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._cache: Any = _Cache(self.py_func)
        self._callees: dict[tuple[Any, ...], Any] = {}

    def compile(self, sig: Any) -> Any:
        collecting = gc.isenabled()
        gc.disable()  # the compiler makes millions of objects, and few of them are garbage before it ends
        try:
            return super().compile(sig)
        finally:
            if collecting:
                gc.freeze()  # these two move them to the oldest generation, so that they are not all visited at once
                gc.unfreeze()
                gc.enable()

    def get_call_template(self, args: Any, kws: Any) -> Any:
        parameters, args = self._compiler.fold_argument_types(args, kws)
        args = tuple(map(types.unliteral, args))
        if (key := self._key(args)) not in self._callees:
            self._callees[key] = self._compile_callee(args)
        return make_concrete_template(self.__name__, self.__name__, [self._callees[key]]), parameters, args, {}

    def get_overload(self, sig: Any) -> Any:
        return self, self._key(tuple(sig))

    def _flags(self) -> Any:
        return self.targetdescr.options.parse_as_flags(Flags(), self.targetoptions)

    def _key(self, args: tuple[Any, ...]) -> tuple[Any, ...]:
        """A callee inherits two options from its caller, and must not keep those of whichever came first."""
        flags, scalars = (
            self._flags(),
            all(isinstance(arg, types.Number | types.Boolean | types.Record) for arg in args),
        )
        return args, tuple(sorted(getattr(flags.fastmath, "flags", ()))), scalars or flags.nrt

    def _compile_callee(self, args: tuple[Any, ...]) -> Any:
        codegen, key, flags = self.targetctx.codegen(), self._key(args), self._flags()
        library: Any = _Bitcode(codegen, self.__name__)
        if stored := self._cache.read(key, codegen):
            bitcode, description, signature = stored
            library._final_module = parse_bitcode(bitcode)
        else:
            flags.no_compile = flags.no_cpython_wrapper = True
            made = compile_extra(self.typingctx, self.targetctx, self.py_func, args, None, flags, {}, library)
            description, signature = made.fndesc, made.signature
            description.typemap = description.calltypes = None  # as numba does: they may not pickle
            self._cache.write(key, library, lambda: (library._final_module.as_bitcode(), description, signature))
        self.targetctx.insert_user_function(self.get_overload(args), description, [library])
        return signature


def compiler(**options: Any) -> Callable[[Function], Function]:
    """A decorator like `kernel`, with further options for `numba.njit`."""

    def decorate(function: Function) -> Function:
        # Neither what a user's kernel calls nor what a closure holds is in the hash, so those are not cached.
        ours = str(function.__module__).startswith("robosoccer.") and not function.__closure__
        if ours and not getattr(numba.config, "DISABLE_JIT", False):
            return cast(Function, _Kernel(function, {}, _OPTIONS | options | {"nopython": True}))
        return cast(Function, numba.njit(**(_OPTIONS | options))(function))

    return decorate


def kernel(function: Function) -> Function:
    """Compile `function` at its first call, and keep the machine code for later processes."""
    return compiler()(function)
