"""An experiment's TOML file: which variants to train, how to score them, and what a paper found."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import Field

from robosoccer.core.errors import RobosoccerError, unknown_name
from robosoccer.core.files import user_path
from robosoccer.core.settings import Settings, checked, overridden, read_toml
from robosoccer.experiments.catalog import experiment_file
from robosoccer.games.registry import engine_for, game_settings
from robosoccer.games.settings import GameSettings
from robosoccer.jobs.folders import slug
from robosoccer.learning.config import SECTIONS, Config, load_config
from robosoccer.policies.catalog import policy_names

MAX_SEEDS = 1000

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
    """Also measure what the free kick's receiver does around the pass."""

    def settings(self, trained_on: GameSettings) -> GameSettings:
        return game_settings(overridden(trained_on.model_dump(), self.game))


class _Sections(Settings):
    preset: str = ""
    game: Table
    team: Table
    learner: Table
    explore: Table
    train: Table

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


class ExperimentRecord(Settings):
    """experiment.json."""

    title: str
    description: str = ""
    source: str = ""
    """The paper that the published figures come from."""
    command: str = ""
    seeds: int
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
    variants, configs = [], {}
    for variant in file.variants:
        try:
            sections = overridden(file.sections(), variant.sections())
            if variant.policy:
                asked = overridden(sections, overrides)
                if file.preset:  # so that it plays the game and the episodes of the variants that train
                    shared = _config(file.preset, folder, sections, overrides)
                    if variant.policy.lower().startswith(f"{shared.game.name}/"):
                        asked = shared.to_table()
                game, first_seed = _policy_game(variant, asked), asked.get("train", {}).get("seed", 0)
            else:
                config = configs[variant.name] = _config(variant.preset or file.preset, folder, sections, overrides)
                game, first_seed = config.game, config.train.seed
        except RobosoccerError as error:
            raise RobosoccerError(f"variant {variant.name!r}: {error}") from None
        own = {"name": variant.name, "policy": variant.policy.lower(), "paper": variant.paper}
        variants.append(checked(Variant, own | {"game": game.model_dump(mode="json"), "first_seed": first_seed}))
    if len(games := {variant.game["name"] for variant in variants}) > 1:
        raise RobosoccerError(f"an experiment compares variants of one game, not of {' and '.join(sorted(games))}")
    scorings = [_scoring(scoring, variants, episodes) for scoring in file.scorings]
    _refuse_lookalikes("scorings", [scoring.name for scoring in scorings])
    common = file.model_dump(include={"description", "source", "seeds", "references"})
    return Design(ExperimentRecord(title=file.title or title, variants=variants, scorings=scorings, **common), configs)


def _config(preset: str, folder: Path, sections: dict[str, Any], overrides: Mapping[str, Any]) -> Config:
    if preset.lower().endswith(".toml"):
        return load_config(load_config(folder / user_path(preset), sections), overrides)
    return load_config(sections | ({"preset": preset} if preset else {}), overrides)


def _policy_game(variant: _Variant, sections: Mapping[str, Any]) -> GameSettings:
    if variant.preset or set(variant.sections()) - {"game"}:
        raise RobosoccerError("a policy is scored as it is, so it takes no preset or training settings")
    if variant.policy.lower() not in policy_names():
        raise unknown_name("built-in policy", variant.policy, policy_names())
    return game_settings({**sections.get("game", {}), "name": variant.policy.partition("/")[0]})


def _scoring(scoring: Scoring, variants: Sequence[Variant], episodes: int | None) -> Scoring:
    """`scoring` with its defaults filled in."""
    for variant in variants:
        trained_on = game_settings(variant.game)
        settings = scoring.settings(trained_on)
        for key in ("name", "keepers", "takers"):
            if not variant.policy and getattr(settings, key, None) != getattr(trained_on, key, None):
                raise RobosoccerError(f"scorings: a team cannot be scored with another game.{key} than it learned with")
    if scoring.coordination and settings.name != "free-kick":
        raise RobosoccerError(f"scorings: coordination is measured in the free kick, not in {settings.name}")
    engine = engine_for(settings, scoring.engine or None)
    filled = {"name": scoring.name or engine, "engine": engine, "game": overridden({}, scoring.game)}
    return checked(Scoring, scoring.model_dump() | filled | ({} if episodes is None else {"episodes": episodes}))


def _refuse_lookalikes(kind: str, names: Sequence[str]) -> None:
    seen: dict[str, str] = {}
    for name in names:
        if slug(name) in seen:
            raise RobosoccerError(
                f"{kind} {seen[slug(name)]!r} and {name!r} need names that differ in a letter or digit"
            )
        seen[slug(name)] = name
