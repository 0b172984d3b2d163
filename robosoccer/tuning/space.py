"""Search spaces: the `[search]` table of a study, checked against the config that it varies."""

import json
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution
from pydantic import Field, model_validator

from robosoccer.core.errors import RobosoccerError, unknown_name
from robosoccer.core.files import user_path
from robosoccer.core.settings import Settings, checked, overridden, plain_key, read_toml
from robosoccer.learning.config import SECTIONS, Config, load_config

_BUILT_IN = Path(__file__).parent / "spaces"
_CONTEXTS = 50  # draws of the other settings in which a value may prove usable

Params = dict[str, Any]  # by dotted key, as Optuna holds them: a list is its JSON text


class Range(Settings):
    low: float
    high: float
    log: bool = False
    step: float | None = Field(None, gt=0)

    @model_validator(mode="after")
    def _sensible(self) -> Self:
        if self.low >= self.high:
            raise RobosoccerError(f"the range is reversed or empty: low {self.low:g} is not below high {self.high:g}")
        if self.log and (self.low <= 0 or self.step):
            raise RobosoccerError("a log range needs low above 0, and no step")
        if self.step and not math.isclose(count := (self.high - self.low) / self.step, round(count)):
            raise RobosoccerError(f"steps of {self.step:g} do not lead from {self.low:g} to {self.high:g}")
        return self


def space_names() -> list[str]:
    return sorted(path.stem for path in _BUILT_IN.glob("*.toml"))


def read_space(source: str | Path | Mapping[str, Any]) -> dict[str, Any]:
    """The entries of a built-in space, a TOML file or a table, by dotted key."""
    if not isinstance(source, Mapping):
        path = user_path(source)
        if not path.suffix and not path.is_file():
            if str(source).lower() not in space_names():
                raise unknown_name("search space", str(source), space_names())
            path = _BUILT_IN / f"{str(source).lower()}.toml"
        whole = overridden({}, read_toml(path))
        source = whole.get("search", whole)
    if not isinstance(source, Mapping) or not source:
        raise RobosoccerError("the search space is empty; it needs entries such as learner.batch = [64, 128]")
    entries: dict[str, Any] = {}
    for section, table in overridden({}, source).items():
        if section not in SECTIONS:
            raise RobosoccerError(f"search: {unknown_name('section', section, SECTIONS)}")
        if not isinstance(table, Mapping):
            raise RobosoccerError(f"search.{section} is a section; name one of its settings, as {section}.KEY")
        entries |= {f"{section}.{plain_key(key)}": entry for key, entry in table.items()}
    return entries


def default_space(config: Config) -> dict[str, Any]:
    return read_space("dqn" if config.learner.discrete else "sac" if config.learner.algorithm == "sac" else "ddpg")


class Space:
    """The settings to vary around `base`. Building one refuses any key or value that could never be trained."""

    def __init__(self, entries: Mapping[str, Any], base: Config) -> None:
        if not entries:
            raise RobosoccerError("the search space is empty: every setting in it was fixed")
        self.base = base
        self._lists: dict[str, dict[str, Any]] = {}
        self.distributions = {key: self._distribution(key, entry) for key, entry in entries.items()}
        rng = np.random.default_rng(0)
        contexts = [{}, *(self.draw(rng) for _ in range(_CONTEXTS))]
        for key, distribution in self.distributions.items():
            for value in _extremes(distribution):
                problem = self.problem({key: value})
                if problem and all(self.problem(context | {key: value}) for context in contexts):
                    raise RobosoccerError(f"search.{key} = {value}: {problem}")

    def _distribution(self, key: str, entry: Any) -> BaseDistribution:
        if key == "train.seed":
            raise RobosoccerError("search.train.seed: a study picks its own seeds; --seeds gives each trial several")
        if isinstance(entry, list | tuple):
            choices = [item if isinstance(item, int | float | str) else json.dumps(item, default=str) for item in entry]
            if not choices or len({str(c).lower() if isinstance(c, str) else c for c in choices}) < len(choices):
                raise RobosoccerError(f"search.{key} needs one or more choices, all different")
            self._lists[key] = {text: item for text, item in zip(choices, entry, strict=True) if isinstance(text, str)}
            return CategoricalDistribution(choices)
        if not isinstance(entry, Mapping):
            raise RobosoccerError(f"search.{key} must be a list of choices or a range such as {{low = 1, high = 9}}")
        span = checked(Range, entry, f"search.{key}")
        section, _, name = key.partition(".")
        # The setting's own type decides, so that gamma from 0 to 1 is not two whole numbers.
        if not isinstance(self.base.to_table()[section].get(name, entry["low"]), int):
            return FloatDistribution(span.low, span.high, log=span.log, step=span.step)
        if any(number % 1 for number in (span.low, span.high, span.step or 1)):
            raise RobosoccerError(f"search.{key} takes whole numbers")
        return IntDistribution(int(span.low), int(span.high), log=span.log, step=int(span.step or 1))

    @property
    def size(self) -> float:
        """How many different trials there are; infinite if any range is continuous."""
        return math.prod(_count(distribution) for distribution in self.distributions.values())

    def draw(self, rng: np.random.Generator) -> Params:
        """A point at random, each of a discrete space's as likely as another."""
        return {key: _draw(distribution, rng) for key, distribution in self.distributions.items()}

    def own_point(self) -> Params | None:
        """The values that `base` has, if they all lie in the space."""
        table, point = self.base.to_table(), {}
        for key, distribution in self.distributions.items():
            section, _, name = key.partition(".")
            value = table[section].get(name)
            point[key] = json.dumps(value) if isinstance(value, list) else value
            if not _holds(distribution, point[key]):
                return None
        return point

    def identity(self, params: Params) -> tuple[Any, ...]:
        """Equal for equal points, whatever rounding a stepped range went through."""
        values = (params.get(key) for key in self.distributions)
        return tuple(float(f"{value:.12g}") if isinstance(value, float) else value for value in values)

    def overrides(self, params: Params) -> dict[str, Any]:
        return {key: self._lists.get(key, {}).get(value, value) for key, value in params.items()}

    def config(self, params: Params) -> Config:
        return load_config(self.base, self.overrides(params))

    def problem(self, params: Params) -> str | None:
        """Why these values do not make a config, if they do not."""
        try:
            self.config(params)
        except RobosoccerError as error:
            return str(error)
        return None


def _extremes(distribution: Any) -> tuple[Any, ...]:
    return getattr(distribution, "choices", None) or (distribution.low, distribution.high)


def _holds(distribution: Any, value: Any) -> bool:
    if isinstance(distribution, CategoricalDistribution):
        return value in distribution.choices
    if not isinstance(value, int | float) or not distribution.low <= value <= distribution.high:
        return False
    return not distribution.step or math.isclose(steps := (value - distribution.low) / distribution.step, round(steps))


def _count(distribution: Any) -> float:
    if isinstance(distribution, CategoricalDistribution):
        return len(distribution.choices)
    return round((distribution.high - distribution.low) / distribution.step) + 1 if distribution.step else math.inf


def _draw(distribution: Any, rng: np.random.Generator) -> Any:
    if isinstance(distribution, CategoricalDistribution):
        return distribution.choices[rng.integers(len(distribution.choices))]
    low, high = distribution.low, distribution.high
    if distribution.step:
        return min(low + distribution.step * int(rng.integers(int(_count(distribution)))), high)
    return math.exp(rng.uniform(math.log(low), math.log(high))) if distribution.log else rng.uniform(low, high)
