"""A list of calls, made over and over. If all are kernels, compiled code makes them, by their addresses.

A call from Python costs more than a kernel's work on one world. A kernel that called the others by name would save as
much, but would compile them all again for each pair of teams.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, ParamSpec

import numpy as np
from llvmlite import ir
from numba import typeof, types
from numba._dispatcher import compute_fingerprint
from numba.core import cgutils
from numba.core.dispatcher import Dispatcher
from numba.extending import intrinsic

from robosoccer.core.arrays import Ints
from robosoccer.core.leaf import leaf

Call = tuple[Callable[..., Any], tuple[Any, ...]]  # it returns None or a bool

WARM_UP = 500  # times that a list runs from Python first, so that a short job does not wait for the compiler

_Arguments = ParamSpec("_Arguments")
_described: dict[Any, Callable[..., Call]] = {}
_uses: Counter[Any] = Counter()
_compiled: dict[Any, tuple[Any, Ints]] = {}


def one_call(describe: Callable[_Arguments, Call]) -> Callable[_Arguments, None]:
    """For a method whose whole work is one kernel's: it returns the kernel and its arguments, and this calls it."""

    @wraps(describe)
    def method(*arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> None:
        function, given = describe(*arguments, **keywords)
        function(*given)

    _described[method] = describe
    return method


def call_of(method: Any, *arguments: Any) -> Call:
    """The kernel's call in place of a bound `one_call` method's. Any other, such as a subclass's, stays as it is."""
    describe = _described.get(getattr(method, "__func__", None))
    return describe(method.__self__, *arguments) if describe else (method, arguments)


def repeat(calls: Sequence[Call], start: int = 0) -> int:
    """Make the calls round and round, from the one at `start`, until one returns True. Returns that one's index."""
    functions, arguments = zip(*calls, strict=True)
    if all(issubclass(kind, Dispatcher) for kind in set(map(type, functions))):
        key = functions, compute_fingerprint(arguments)  # their types, on which the addresses depend
        if key not in _compiled:
            _uses[key] += 1
            if _uses[key] > WARM_UP:
                _compiled[key] = _compile(calls, arguments)
        if found := _compiled.get(key):
            return int(found[0](found[1], arguments, start))
    while True:
        for index in range(start, len(calls)):
            if functions[index](*arguments[index]) is True:
                return index
        start = 0


def _compile(calls: Sequence[Any], arguments: tuple[Any, ...]) -> tuple[Any, Ints]:
    results = [_overload(function, given) for function, given in calls]
    if any(result.signature.return_type not in (types.none, types.boolean) for result in results):
        raise TypeError("a repeated kernel must return None or a bool")
    addresses = np.array([result.library.get_pointer_to_function(result.fndesc.llvm_func_name) for result in results])
    return _overload(_repeat, (addresses, arguments, 0)).entry_point, addresses


def _overload(function: Any, arguments: tuple[Any, ...]) -> Any:
    function.compile(kinds := tuple(map(typeof, arguments)))
    return function.overloads[kinds]


@intrinsic
def _call(_: Any, address: Any, index: Any, arguments: Any) -> Any:
    """Whether the kernel at `address` returns True for `arguments[index]`, whose types differ from index to index."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        # Eight zeroed bytes hold either kind of result: None is a null pointer.
        result = cgutils.alloca_once_value(builder, ir.IntType(64)(0))
        for place, kinds in enumerate(arguments):
            with builder.if_then(builder.icmp_signed("==", values[1], values[1].type(place))):
                kind = context.call_conv.get_function_type(types.int64, tuple(kinds))
                given = cgutils.unpack_tuple(builder, builder.extract_value(values[2], place))
                callee = builder.inttoptr(values[0], kind.as_pointer())
                status, value = context.call_conv.call_function(builder, callee, types.int64, tuple(kinds), given)
                with builder.if_then(status.is_error):
                    context.call_conv.return_status_propagate(builder, status)
                builder.store(value, result)
        return cgutils.is_not_null(builder, builder.load(result))

    return types.boolean(address, index, arguments), generate


@leaf
def _repeat(addresses: Ints, arguments: tuple[Any, ...], index: int) -> int:
    while not _call(addresses[index], index, arguments):  # type: ignore[call-arg]
        index = (index + 1) % len(addresses)
    return index
