"""The `info` of the environments."""

from functools import cache
from typing import Any

import numpy as np

from robosoccer.core.arrays import Floats, Ints
from robosoccer.games.game import ENDINGS, Spec, Turn
from robosoccer.games.metrics import METRICS, Metric

Info = dict[str, Any]

OUTCOMES = ("playing", *ENDINGS)  # by the value of an `Outcome`
_OUTCOME_NAMES = np.array(OUTCOMES, object)


class StartInfo(Info):
    """A reset's info. It answers to the keys of a step's, but lists only those that are then set in it.

    Wrappers that reset by themselves, such as SuperSuit's, merge it over the last step's info, where it would turn
    every ending into `playing` at time 0. TorchRL makes a tensor of whatever it lists.
    """

    def __init__(self, unlisted: Info) -> None:
        super().__init__()
        self._unlisted = unlisted

    def __missing__(self, key: str) -> Any:
        return self._unlisted[key]

    def __contains__(self, key: object) -> bool:
        return super().__contains__(key) or key in self._unlisted

    def get(self, key: str, default: Any = None) -> Any:
        return self[key] if key in self else default  # noqa: SIM401


@cache
def _successes(score: str | Metric) -> tuple[str, ...]:
    """The endings that count, if the metric is the share of episodes that end in them."""
    metric = METRICS[score] if isinstance(score, str) else score
    return metric.of if not metric.per and set(metric.of) <= set(ENDINGS) else ()


def episode_info(turn: Turn, spec: Spec, seeds: Ints, world: int) -> Info:
    outcome = OUTCOMES[turn.outcome.item(world)]
    info = {
        "seed": seeds.item(world),
        "outcome": outcome,
        "time": turn.time.item(world),
        "passes": turn.passes.item(world),
        "falls": turn.falls.item(world),
        "reward_terms": dict(zip(spec.reward_terms, turn.terms[world].tolist(), strict=True)),
    }
    if turn.counts is not None:
        info = dict(zip(spec.counts, turn.counts[world].tolist(), strict=True)) | info
    if outcome != "playing" and (successes := _successes(spec.score)):
        info["is_success"] = outcome in successes  # SB3 logs its mean
    return info


def numbers_only(info: Info, spec: Spec) -> Info:
    """The same keys at every step, each with a number that a float32 can hold."""
    success = {"is_success": False} if _successes(spec.score) else {}
    terms = {f"reward_{term}": value for term, value in info["reward_terms"].items()}
    rest = {key: value for key, value in info.items() if key not in ("seed", "outcome", "reward_terms")}
    return {key: float(value) for key, value in (success | rest | terms).items()}


def batch_info(turn: Turn, spec: Spec, seeds: Ints, terms: Floats) -> Info:
    """`episode_info` of all worlds as Gymnasium's vector environments give it: `_KEY` says which worlds have KEY.

    The reward `terms` are given apart, since a reset of some worlds clears those of all.
    """
    info = {
        **({} if turn.counts is None else dict(zip(spec.counts, turn.counts.T, strict=True))),
        "seed": seeds.copy(),
        "outcome": _OUTCOME_NAMES[turn.outcome],
        "time": turn.time,
        "passes": turn.passes,
        "falls": turn.falls,
        "reward_terms": dict(zip(spec.reward_terms, terms.T, strict=True)),
    }
    if turn.mask is not None:
        info["action_mask"] = turn.mask.astype(np.int8)
    info = flagged(info, np.ones(len(seeds), bool))
    if (successes := _successes(spec.score)) and np.count_nonzero(turn.outcome):
        succeeds = np.array([outcome in successes for outcome in OUTCOMES])
        info |= {"is_success": succeeds[turn.outcome], "_is_success": turn.outcome != 0}
    return info


def flagged(info: Info, worlds: np.ndarray) -> Info:
    """`info` of arrays, marked as holding for `worlds` [W] alone."""
    marked: Info = {}
    for key, value in info.items():
        if not key.startswith("_"):
            marked[key] = flagged(value, worlds) if isinstance(value, dict) else value
            flag = f"_{key}"
            marked[flag] = worlds & info[flag] if flag in info else worlds
    return marked
