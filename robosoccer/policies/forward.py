"""The forward pass of a network, written once for the compiled program, for torch and for ONNX graphs."""

from collections.abc import Sequence
from functools import reduce
from typing import Any, NamedTuple, Protocol


class Layout(NamedTuple):
    """Which columns of its inputs a network reads as what."""

    own: tuple[range, ...]  # go straight to the dense layers
    sets: tuple[tuple[range, ...], ...] = ()  # for each encoder the members of a set, whose order plays no part


def members(start: int, count: int, size: int) -> tuple[range, ...]:
    return tuple(range(start + index * size, start + (index + 1) * size) for index in range(count))


def layout_of(size: int, blocks: tuple[int, int] | None = None, players: int = 1) -> Layout:
    """Of `size` inputs. With `blocks` they are the player's own, then one for each teammate and each opponent."""
    if not blocks:
        return Layout((range(size),))
    own, other = blocks
    others = members(own, (size - own) // other, other)
    return Layout((range(own),), (others[: players - 1], others[players - 1 :]))


class Steps(Protocol):
    """What a forward pass is made of, in one library's values, each of which is [n, some width]."""

    def columns(self, span: range) -> Any:
        """Of the inputs."""

    def dense(self, layer: Any, parts: Sequence[Any], activated: bool) -> Any:
        """What `layer` gives for `parts` side by side."""

    def larger(self, first: Any, second: Any) -> Any: ...

    def zeros(self, layer: Any) -> Any:
        """As wide as the outputs of `layer`."""


def forward(steps: Steps, layers: Sequence[Any], encoders: Sequence[Sequence[Any]], layout: Layout) -> Any:
    """The outputs. Each set is pooled into the largest of what its encoder gives for the members."""

    def through(stack: Sequence[Any], parts: list[Any], pooled: bool) -> Any:
        for depth, layer in enumerate(stack, 1):
            parts = [steps.dense(layer, parts, pooled or depth < len(stack))]
        return parts[0]

    parts = [steps.columns(span) for span in layout.own]
    for encoder, spans in zip(encoders, layout.sets, strict=True):
        read = [through(encoder, [steps.columns(span)], True) for span in spans]
        parts.append(reduce(steps.larger, read) if read else steps.zeros(encoder[-1]))
    return through(layers, parts, False)
