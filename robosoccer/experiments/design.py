"""An experiment's TOML file: which variants to train, how to score them, and what a paper found."""

import re
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import Field

from robosoccer.core.errors import RobosoccerError, unknown_name
from robosoccer.core.files import user_path
from robosoccer.core.settings import Settings, checked, overridden, read_toml
from robosoccer.experiments.catalog import experiment_file
from robosoccer.games.catalog import facing, make_game
from robosoccer.games.game import Spec
from robosoccer.games.metrics import Metric
from robosoccer.games.registry import engine_for, game_settings, require_same_side, settings_table, side_entry
from robosoccer.games.settings import GameSettings
from robosoccer.jobs.folders import digest, slug
from robosoccer.learning.config import SECTIONS, Config, load_config
from robosoccer.policies.catalog import load_policy, policy_names

MAX_SEEDS = 1000
UNNAMED = Metric(name="score", of=("not recorded",))  # of a user's task, which 0.1.0 did not record

Name = Annotated[str, Field(min_length=1, max_length=200)]
Table = Annotated[dict[str, Any], Field(default_factory=dict)]


class Published(Settings):
    """A paper's figure."""

    score: float | None = None
    sd: float | None = Field(None, ge=0)
    runs: int | None = Field(None, ge=1)
    successes: int | None = Field(None, ge=0)
    note: str = ""

    def __str__(self) -> str:
        parts = []
        if self.score is not None:
            parts.append(f"{self.score}" + ("" if self.sd is None else f" ± {self.sd}"))
        if self.successes is not None:
            parts.append(f"{self.successes} of {self.runs or 'its'} runs successful")
        elif self.runs:
            parts.append(f"{self.runs} runs")
        return "; ".join(filter(None, [*parts, self.note]))


class Reference(Published):
    """A published result that no variant repeats."""

    name: Name


class Scoring(Settings):
    """One way to score every finished run."""

    name: str = Field("", max_length=200)
    """The default is the engine's."""
    engine: str = ""
    """The default is the game's: bullet for the NAO games."""
    episodes: int = Field(100, ge=1, le=100_000)
    game: dict[str, Any] = Field(default_factory=dict)
    """Changes to the game that the run was trained on."""
    coordination: bool = False
    """Also measure what the receiver does around the pass."""

    def settings(self, trained_on: GameSettings) -> GameSettings:
        return game_settings(overridden(trained_on.model_dump(), self.game))


class _Sections(Settings):
    preset: str = ""
    game: Table
    team: Table
    learner: Table
    explore: Table
    train: Table
    pool: Table

    def sections(self) -> dict[str, Any]:
        return {section: getattr(self, section) for section in SECTIONS if getattr(self, section)}


class _Variant(_Sections):
    name: Name
    policy: str = ""
    paper: Published | None = None


class _File(_Sections):
    title: str = ""
    description: str = ""
    source: str = ""
    seeds: int = Field(5, ge=1, le=MAX_SEEDS)
    variants: tuple[_Variant, ...] = Field(min_length=1, max_length=1000)
    scorings: tuple[Scoring, ...] = Field((Scoring(),), min_length=1, max_length=100)
    references: tuple[Reference, ...] = ()


class Variant(Settings):
    """A variant as the experiment's folder records it."""

    name: Name
    game: dict[str, Any]
    policy: str = ""
    """A built-in policy that is scored without training."""
    first_seed: int = Field(0, ge=0)
    paper: Published | None = None
    folder: str = ""
    """What its folder is named after, if not `name`."""


class ExperimentRecord(Settings):
    """experiment.json."""

    title: str
    description: str = ""
    source: str = ""
    """The paper that the published figures come from."""
    command: str = ""
    seeds: int
    metric: Metric = UNNAMED
    variants: tuple[Variant, ...] = Field(min_length=1)
    scorings: tuple[Scoring, ...] = Field(min_length=1)
    references: tuple[Reference, ...] = ()


class Design(NamedTuple):
    record: ExperimentRecord
    configs: dict[str, Config]  # of the variants that train, by name


def read_design(
    source: str | Path | Mapping[str, Any], seeds: int | None, episodes: int | None, overrides: Mapping[str, Any]
) -> Design:
    """The experiment in a built-in, a file or a table, with every variant and scoring checked."""
    if isinstance(source, Mapping):
        table, folder, title = dict(source), Path(), "Experiment"
    else:
        path = experiment_file(source)
        table, folder, title = read_toml(path), path.parent, path.stem
    file = checked(_File, overridden(table, {} if seeds is None else {"seeds": seeds}))
    _refuse_lookalikes("variants", [variant.name for variant in file.variants])
    games, configs = {}, {}
    model: Config | None = None  # the policies play its game and its episodes
    for variant in sorted(file.variants, key=lambda variant: bool(variant.policy)):
        try:
            sections = overridden(file.sections(), variant.sections())
            if not variant.policy:
                config = configs[variant.name] = _config(variant.preset or file.preset, folder, sections, overrides)
                games[variant.name], model = (facing(config.game), config.train.seed), model or config
                continue
            model = model or (_config(file.preset, folder, file.sections(), overrides) if file.preset else None)
            games[variant.name] = _policy_game(variant, model, file.sections(), overrides)
        except RobosoccerError as error:
            raise RobosoccerError(f"variant {variant.name!r}: {error}") from None
    variants = []
    for variant in file.variants:
        name, (game, first_seed) = variant.name, games[variant.name]
        own = {"name": name, "policy": variant.policy.lower(), "paper": variant.paper, "first_seed": first_seed}
        own["folder"] = (
            f"{digest(name)} {name}" if slug(name) == slug(f"{name}x") else ""
        )  # a slug drops a long name's end
        variants.append(checked(Variant, own | {"game": game.model_dump(mode="json")}))
    trained_on = [game for game, _ in games.values()]
    if len(names := {game.name for game in trained_on}) > 1:
        raise RobosoccerError(f"an experiment compares variants of one game, not of {' and '.join(sorted(names))}")
    scorings = [_scoring(scoring, variants, episodes) for scoring in file.scorings]
    _refuse_lookalikes("scorings", [scoring.name for scoring in scorings])
    played = [*trained_on, *(scoring.settings(game) for scoring in scorings for game in trained_on)]
    metric, *others = {_metric(game) for game in played}
    if others:
        raise RobosoccerError(f"an experiment has one metric, not both {metric.name} and {others[0].name}")
    common = file.model_dump(include={"description", "source", "seeds", "references"}) | {"metric": metric}
    return Design(ExperimentRecord(title=file.title or title, variants=variants, scorings=scorings, **common), configs)


def _config(preset: str, folder: Path, sections: dict[str, Any], overrides: Mapping[str, Any]) -> Config:
    if preset.lower().endswith(".toml"):
        return load_config(load_config(folder / user_path(preset), sections), overrides)
    return load_config(sections | ({"preset": preset} if preset else {}), overrides)


def _policy_game(
    variant: _Variant, model: Config | None, shared: Mapping[str, Any], overrides: Mapping[str, Any]
) -> tuple[GameSettings, int]:
    """With its first seed."""
    if variant.preset or set(variant.sections()) - {"game"}:
        raise RobosoccerError("a policy is scored as it is, so it takes no preset or training settings")
    if variant.policy.lower() not in policy_names():
        raise unknown_name("built-in policy", variant.policy, policy_names())
    own = load_policy(variant.policy).game
    if model and model.game.name != own.name:
        raise RobosoccerError(f"an experiment compares variants of one game, not of {model.game.name} and {own.name}")
    base = model.to_table() if model else overridden({"game": own.model_dump()}, shared)
    asked = overridden(overridden(base, variant.sections()), overrides)
    require_same_side(variant.policy, own, game := facing(game_settings(asked["game"])))
    return game, asked.get("train", {}).get("seed", 0)


def _spec(game: GameSettings) -> Spec:
    with closing(make_game(game, game.engines[-1])) as opened:
        return opened.spec


def _metric(game: GameSettings) -> Metric:
    return (not getattr(game, "task", "") and side_entry(game).metric) or _spec(game).metric


def _scoring(scoring: Scoring, variants: Sequence[Variant], episodes: int | None) -> Scoring:
    """`scoring` with its defaults filled in."""
    for variant in variants:
        settings = scoring.settings(trained_on := game_settings(variant.game))
        for key in ("name", "keepers", "takers"):
            if not variant.policy and settings_table(settings).get(key) != settings_table(trained_on).get(key):
                raise RobosoccerError(f"scorings: a team cannot be scored with another game.{key} than it learned with")
    if scoring.coordination and (
        (spec := _spec(settings)).players != 2 or spec.first_robot or not spec.arena.goal_lines
    ):
        raise RobosoccerError("scorings: coordination is measured on two attackers, as in the free kick")
    engine = engine_for(settings, scoring.engine or None)
    filled = {"name": scoring.name or engine, "engine": engine, "game": overridden({}, scoring.game)}
    return checked(Scoring, scoring.model_dump() | filled | ({} if episodes is None else {"episodes": episodes}))


def _refuse_lookalikes(kind: str, names: Sequence[str]) -> None:
    seen: dict[str, str] = {}
    for name in names:
        if (plain := re.sub(r"[^\w.]+", "-", name.lower()).strip("-.") or name) in seen:
            raise RobosoccerError(f"{kind} {seen[plain]!r} and {name!r} need names that differ in a letter or digit")
        seen[plain] = name
