"""Copies, by `copy` or `pickle`, that go on as their original would and share nothing with it."""

import copy
import io
import pickle
from collections.abc import Callable
from functools import wraps
from types import FunctionType, ModuleType
from typing import Any, ClassVar, Self, TypeVar, cast

import numpy as np

from robosoccer.core.errors import RobosoccerError

MAX_REPLAYED_CALLS = 200_000  # half an hour of play on bullet, in about 100 MB

_Method = TypeVar("_Method", bound=Callable[..., Any])


class Copyable:
    """For an object that holds, however deep, arrays that are views of one another. NumPy's copies would part them."""

    uncopied: ClassVar[tuple[str, ...]] = ("on_frame",)  # attributes that serve the original alone; None in a copy

    def __reduce__(self) -> tuple[Any, ...]:
        pickler = _Pickler(stream := io.BytesIO())
        try:
            pickler.dump(self)
        except (TypeError, pickle.PicklingError) as error:
            raise RobosoccerError(f"cannot copy this {type(self).__name__}: {error}") from None
        return _restored, (stream.getvalue(), pickler.code)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)


class _Pickler(pickle.Pickler):
    def __init__(self, stream: io.BytesIO) -> None:
        super().__init__(stream, pickle.HIGHEST_PROTOCOL)
        self.code: list[Any] = []  # left to the caller, since `deepcopy` and cloudpickle take lambdas and local classes

    def persistent_id(self, thing: Any) -> int | None:
        if not isinstance(thing, type | FunctionType | ModuleType):
            return None
        if thing not in self.code:
            self.code.append(thing)
        return self.code.index(thing)

    def reducer_override(self, thing: Any) -> Any:
        if isinstance(thing, Copyable):
            state = {name: None if name in thing.uncopied else value for name, value in vars(thing).items()}
            return _blank, (type(thing),), state
        owner = thing.base if type(thing) is np.ndarray else None
        if type(owner) is np.ndarray and owner.flags.forc and not owner.dtype.hasobject:
            return np.ndarray, (thing.shape, thing.dtype, owner, thing.ctypes.data - owner.ctypes.data, thing.strides)
        return NotImplemented


def _blank(kind: type) -> Any:
    return object.__new__(kind)


def _restored(content: bytes, code: list[Any]) -> Any:
    class Unpickler(pickle.Unpickler):
        def persistent_load(self, index: int) -> Any:
            return code[index]

    return Unpickler(io.BytesIO(content)).load()


class Replayed:
    """For an object whose state lies outside Python. A copy is built anew, and repeats the `replayed` calls."""

    _arguments: tuple[Any, ...]
    _calls: list[tuple[str, list[Any]]]

    def __new__(cls, *arguments: Any) -> Self:
        self = super().__new__(cls)
        self._arguments, self._calls = arguments, []
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        if len(self._calls) == MAX_REPLAYED_CALLS:
            raise RobosoccerError("this episode has gone on too long to be copied, which would mean replaying it")
        return type(self), self._arguments, self._calls

    def __setstate__(self, calls: list[tuple[str, list[Any]]]) -> None:
        for name, arguments in calls:
            getattr(self, name)(*arguments)


def replayed(method: _Method) -> _Method:
    """Mark a method that changes a `Replayed` object. It takes no keywords, and calls no other such method."""

    @wraps(method)
    def noted(self: Replayed, *arguments: Any) -> Any:
        if len(self._calls) < MAX_REPLAYED_CALLS:
            self._calls.append((method.__name__, [copy.copy(argument) for argument in arguments]))
        return method(self, *arguments)

    return cast(_Method, noted)
