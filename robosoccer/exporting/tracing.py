"""Running a kernel's own Python on one symbolic row, so that its arithmetic becomes part of a graph.

The kernel may loop and branch on constants. On observed values it may only choose with `a if c else b`, `and`, `or`
and `not`, which are rewritten to compute both ways.
"""

import ast
import inspect
import math
import operator
import textwrap
from collections.abc import Callable, Iterable
from functools import cache, partial, reduce
from types import SimpleNamespace
from typing import Any

import ndonnx
import numpy as np


class Value:
    """One number or truth value for each row of the batch. A complex one has two parts, each an array or a constant."""

    __array_ufunc__ = None  # so that a NumPy scalar on the left leaves the operation to us

    def __init__(self, real: Any, imag: Any = None) -> None:
        self.array, self._imag = real, imag

    def __bool__(self) -> bool:
        raise TypeError("a traced kernel cannot branch on an observed value")

    @property
    def real(self) -> Any:
        return self if self._imag is None else self.array

    @property
    def imag(self) -> Any:
        return 0.0 if self._imag is None else self._imag

    def conjugate(self) -> "Value":
        return Value(self.real, -self.imag)

    def __neg__(self) -> Any:
        return -1.0 * self

    def __abs__(self) -> Any:
        return _apply(abs, self)

    def __add__(self, other: Any) -> Any:
        if _is_complex(self, other):
            return Value(self.real + other.real, self.imag + other.imag)
        return _apply(operator.add, self, other)

    def __mul__(self, other: Any) -> Any:
        if not _is_complex(self, other):
            return _apply(operator.mul, self, other)
        if not (_is_complex(self) and _is_complex(other)):
            point, factor = (self, other) if _is_complex(self) else (other, self)
            return Value(point.real * factor, point.imag * factor)
        return Value(self.real * other.real - self.imag * other.imag, self.real * other.imag + self.imag * other.real)

    __radd__, __rmul__ = __add__, __mul__

    def __sub__(self, other: Any) -> Any:
        if _is_complex(self, other):
            return Value(self.real - other.real, self.imag - other.imag)
        return _apply(operator.sub, self, other)

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    def __truediv__(self, other: Any) -> Any:
        return _apply(operator.truediv, self, other)

    def __rtruediv__(self, other: Any) -> Any:
        return _apply(operator.truediv, other, self)

    def __lt__(self, other: Any) -> Any:
        return _apply(operator.lt, self, other)

    def __gt__(self, other: Any) -> Any:
        return _apply(operator.gt, self, other)

    def __le__(self, other: Any) -> Any:
        return _apply(operator.le, self, other)

    def __ge__(self, other: Any) -> Any:
        return _apply(operator.ge, self, other)

    def __eq__(self, other: Any) -> Any:
        return _apply(operator.eq, self, other)

    def __ne__(self, other: Any) -> Any:
        return _apply(operator.ne, self, other)


def _is_complex(*values: Any) -> bool:
    return any(value._imag is not None if isinstance(value, Value) else np.iscomplexobj(value) for value in values)


def _operand(value: Any) -> Any:
    if isinstance(value, Value):
        return value.array
    return ndonnx.asarray(value, dtype=ndonnx.bool if isinstance(value, bool | np.bool_) else ndonnx.float64)


def _apply(function: Callable[..., Any], *values: Any) -> Value:
    return Value(function(*map(_operand, values)))


def _either(plain: Callable[..., Any], symbolic: Callable[..., Any], *values: Any) -> Any:
    return symbolic(*values) if any(isinstance(value, Value) for value in values) else plain(*values)


def _lifted(plain: Callable[..., Any], function: Callable[..., Any]) -> Callable[..., Any]:
    return partial(_either, plain, partial(_apply, function))


def _choose(condition: Any, first: Callable[[], Any], second: Callable[[], Any]) -> Any:
    if not isinstance(condition, Value):
        return first() if condition else second()
    a, b = first(), second()
    if _is_complex(a, b):
        return Value(_apply(ndonnx.where, condition, a.real, b.real), _apply(ndonnx.where, condition, a.imag, b.imag))
    return _apply(ndonnx.where, condition, a, b)


class _Cells(np.ndarray):
    """What a traced kernel gets for a new array."""

    def view(self, dtype: Any) -> Any:  # type: ignore[override]
        return np.array([[part for pair in row for part in (pair.real, pair.imag)] for row in self], object)


def _cells(shape: Any, dtype: Any) -> _Cells:
    return np.full(shape, dtype(0).item(), object).view(_Cells)


_MATH = {
    "sqrt": _lifted(math.sqrt, ndonnx.sqrt),
    "log": _lifted(math.log, ndonnx.log),
    "sin": _lifted(math.sin, ndonnx.sin),
    "cos": _lifted(math.cos, lambda angle: ndonnx.sin(angle + math.pi / 2)),  # onnxruntime's is float32 only
}
_NAMES = {
    "_choose": _choose,
    "_And": lambda *values: reduce(_lifted(operator.and_, ndonnx.logical_and), values),
    "_Or": lambda *values: reduce(_lifted(operator.or_, ndonnx.logical_or), values),
    "_Not": _lifted(operator.not_, ndonnx.logical_not),
    "complex": partial(_either, complex, Value),
    "float": partial(_either, float, lambda value: value),
    "min": _lifted(min, ndonnx.minimum),
    "max": _lifted(max, ndonnx.maximum),
    "math": SimpleNamespace(**vars(math) | _MATH),
    "np": SimpleNamespace(**vars(np) | {"zeros": _cells, "empty": _cells}),
}


class _BothWays(ast.NodeTransformer):
    def _call(self, name: str, *arguments: ast.expr) -> ast.Call:
        return ast.Call(ast.Name(name, ast.Load()), [self.visit(argument) for argument in arguments], [])

    def visit_IfExp(self, node: ast.IfExp) -> ast.expr:
        nothing = ast.arguments([], [], None, [], [], None, [])
        return self._call("_choose", node.test, ast.Lambda(nothing, node.body), ast.Lambda(nothing, node.orelse))

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.expr:
        return self._call(f"_{type(node.op).__name__}", *node.values)

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.AST:
        return self._call("_Not", node.operand) if isinstance(node.op, ast.Not) else self.generic_visit(node)


@cache
def traced(function: Any) -> Callable[..., Any]:
    """A kernel or a plain function as one that takes `Value`s. The kernels that it calls are traced too."""
    plain = getattr(function, "py_func", function)
    tree: Any = ast.parse(textwrap.dedent(inspect.getsource(plain)))
    tree.body[0].decorator_list = []
    used = {name: plain.__globals__.get(name) for name in plain.__code__.co_names}
    names = plain.__globals__ | _NAMES | {name: traced(one) for name, one in used.items() if hasattr(one, "py_func")}
    exec(compile(ast.fix_missing_locations(_BothWays().visit(tree)), plain.__code__.co_filename, "exec"), names)
    return names[plain.__name__]


def as_row(array: ndonnx.Array) -> Any:
    """[1, size] the columns of `array` [n, size], as a kernel takes a batch of one."""
    # Some features divide by a difference of nearly equal numbers, which float32 would round to zero.
    wide = array.astype(ndonnx.float64)
    return np.array([[Value(wide[:, column]) for column in range(array.shape[1] or 0)]], object)


def as_array(row: Iterable[Any], like: ndonnx.Array, dtype: Any) -> ndonnx.Array:
    """[n, len(row)] from values and constants, where `like` is [n, any]."""
    zeros = like[:, 0] * 0.0
    columns = (cell.array if isinstance(cell, Value) else zeros + float(cell) for cell in row)
    return ndonnx.stack([column.astype(dtype) for column in columns], axis=1)
