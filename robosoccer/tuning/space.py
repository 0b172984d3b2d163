"""Search spaces: the `[search]` table of a study, checked against the config that it varies."""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Self

import optuna
from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution
from optuna.samplers import BaseSampler, RandomSampler, TPESampler
from optuna.trial import FrozenTrial
from pydantic import Field, model_validator

from robosoccer.core.errors import RobosoccerError, unknown_name
from robosoccer.core.files import user_path
from robosoccer.core.settings import Settings, checked, overridden, plain_key, read_toml
from robosoccer.jobs.training import deciding_settings
from robosoccer.learning.config import SECTIONS, Config, load_config

_BUILT_IN = Path(__file__).parent / "spaces"
_CONTEXTS = 50  # draws of the other settings in which a value may prove usable
_TPE_DRAWS = 5  # that may repeat a trial before a random point is taken instead
_MOST_UNUSABLE = 10_000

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


@contextmanager
def quiet_optuna() -> Iterator[None]:
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        yield
    finally:
        optuna.logging.set_verbosity(verbosity)


@quiet_optuna()
def scratch_study(trials: Sequence[FrozenTrial], sampler: BaseSampler | None = None) -> optuna.Study:
    """A study in memory, for Optuna's samplers and pruners to work on without a trace in the stored one."""
    study = optuna.create_study(sampler=sampler, direction="maximize")
    study.add_trials(trials)
    return study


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
    if (name := {"td3": "ddpg"}.get(config.learner.algorithm, config.learner.algorithm)) not in space_names():
        raise RobosoccerError(f"{name} has no default search space; give --space FILE.toml or a [search] table")
    return read_space("dqn-soft" if config.explore.temperature else name)


class Space:
    """The settings to vary around `base`. Building one refuses any key or value that could never be trained."""

    def __init__(self, entries: Mapping[str, Any], base: Config) -> None:
        if not entries:
            raise RobosoccerError("the search space is empty: every setting in it was fixed")
        self.base = base
        self._lists: dict[str, dict[str, Any]] = {}
        self.distributions = {key: self._distribution(key, entry) for key, entry in entries.items()}
        self._unusable: set[tuple[Any, ...]] = set()  # points whose values do not go together
        at_random = scratch_study([], RandomSampler(0))
        contexts = [at_random.ask(self.distributions).params for _ in range(_CONTEXTS)]
        for key, distribution in self.distributions.items():
            for value in getattr(distribution, "choices", None) or (distribution.low, distribution.high):
                problem = self.problem({key: value})
                if problem and all(self.problem(context | {key: value}) for context in contexts):
                    raise RobosoccerError(f"search.{key} = {value}: {problem}")

    def _distribution(self, key: str, entry: Any) -> Any:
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
        # The setting's own type decides, so that gamma from 0 to 1 is not two whole numbers.
        if not isinstance(deciding_settings(self.base).get(key, entry["low"]), int):
            return FloatDistribution(span.low, span.high, log=span.log, step=span.step)
        if any(number % 1 for number in (span.low, span.high, span.step or 1)):
            raise RobosoccerError(f"search.{key} takes whole numbers")
        return IntDistribution(int(span.low), int(span.high), log=span.log, step=int(span.step or 1))

    @property
    def size(self) -> float:
        """How many different trials there are; infinite if any range is continuous."""
        return math.prod(_count(distribution) for distribution in self.distributions.values())

    def propose(self, trials: Sequence[FrozenTrial], seed: int, random_trials: int) -> Params | None:
        """A usable point that none of `trials` has had, or None if the space is used up."""
        if not trials and (own := self.own_point()):  # so that a short study has the config to beat
            return own
        taken = {self._identity(trial.params) for trial in trials} | self._unusable
        seed = hash((seed, len(trials))) % 2**32  # a sampler's state is not stored with its study
        study = scratch_study(trials, TPESampler(n_startup_trials=random_trials, seed=seed))
        draws = refused = 0
        while len(taken) < self.size:
            if (draws := draws + 1) > _TPE_DRAWS:
                study = scratch_study([], RandomSampler((seed + draws) % 2**32))
            if (point := self._identity(params := study.ask(self.distributions).params)) in taken:
                continue
            if not (problem := self.problem(params)):
                return params
            if (refused := refused + 1) == _MOST_UNUSABLE:
                raise RobosoccerError(f"hardly any values of the search space go together; for example, {problem}")
            taken.add(point)
            self._unusable.add(point)
        return None

    def each_choice(self) -> list[Config]:
        """`base`, and then `base` with each choice that is text, and so may name an engine, a file or code."""
        points = [{key: text} for key in sorted(self._lists) for text in self._lists[key]]
        return [self.base, *(self.config(point) for point in points if not self.problem(point))]

    def own_point(self) -> Params | None:
        """The values that `base` has, if they all lie in the space."""
        values = {key: deciding_settings(self.base).get(key) for key in self.distributions}
        point = {key: json.dumps(value) if isinstance(value, list) else value for key, value in values.items()}
        with suppress(ValueError):
            return optuna.trial.create_trial(params=point, distributions=self.distributions, value=0).params
        return None

    def _identity(self, params: Params) -> tuple[Any, ...]:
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


def _count(distribution: Any) -> float:
    if isinstance(distribution, CategoricalDistribution):
        return len(distribution.choices)
    return round((distribution.high - distribution.low) / distribution.step) + 1 if distribution.step else math.inf
