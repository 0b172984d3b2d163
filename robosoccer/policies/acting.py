"""The steps round a network, for n agents. They keep to the array API, so that ONNX graphs are built from them too."""

from collections.abc import Sequence
from typing import Any

from robosoccer.games.features import Context, Features


def with_history(view: Any, earlier: Any, fresh: Any, features: Features, context: Context) -> Any:
    """`view` [n, size], then its past. `earlier` [n, k * size] is the last such input less its oldest part.

    Where an episode is `fresh` [n], the view stands in for all before it.
    """
    xp, size = view.__array_namespace__(), view.shape[1]
    parts = [view, features.past(view, xp.where(fresh[:, None], view, earlier[:, :size]), context)]
    for start in range(size, earlier.shape[1], size):
        parts.append(xp.where(fresh[:, None], parts[1], earlier[:, start : start + size]))
    return xp.concat(parts, axis=1)


def open_outputs(masks: Sequence[Any], choices: int, features: Features, mirrored: Any) -> Any:
    """[n, outputs] from the open `choices` [n, choices] of each robot that an output moves."""
    xp, found = mirrored.__array_namespace__(), None
    for count, mask in enumerate(masks, 1):
        if features.mirrored_choices:
            mask = mask ^ (mirrored[:, None] & (mask ^ xp.take(mask, xp.asarray(features.mirrored_choices), axis=1)))
        found = mask if found is None else xp.reshape(found[:, :, None] & mask[:, None, :], (-1, choices**count))
    return found


def greedy(values: Any, picks: bool, masks: Any = None) -> Any:
    """The outputs that a network's `values` [n, outputs] stand for: the best open choice if it `picks`."""
    xp = values.__array_namespace__()
    if not picks:
        return xp.clip(values, -1.0, 1.0)
    return xp.argmax(values if masks is None else xp.where(masks, values, -xp.inf), axis=1)


def turned_back(actions: Any, features: Features, mirrored: Any, swapped: Any) -> Any:
    """`actions` [n, robots] or [n, robots, size] for the game, given how the features turned each view [n] round."""
    xp, each = actions.__array_namespace__(), (slice(None), *[None] * (actions.ndim - 1))
    if features.mirrored_signs:
        actions = xp.where(mirrored[each], actions * xp.asarray(features.mirrored_signs, dtype=actions.dtype), actions)
    elif features.mirrored_choices:
        counterparts = xp.take(xp.asarray(features.mirrored_choices), xp.reshape(actions, (-1,)))
        actions = xp.where(mirrored[each], xp.reshape(counterparts, (-1, actions.shape[1])), actions)
    return xp.where(swapped[each], xp.flip(actions, axis=1), actions) if actions.shape[1] == 2 else actions
