"""An experiment's TOML file: which variants to train, how to score them, and what a paper found."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from itertools import chain, product
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import BeforeValidator, Field

from robosoccer.core.errors import RobosoccerError, blamed
from robosoccer.core.files import user_path
from robosoccer.core.settings import Settings, checked, overridden, read_toml
from robosoccer.evaluation.matchup import require_plugins_named, trained_with
from robosoccer.experiments.catalog import experiment_file
from robosoccer.experiments.record import ExperimentRecord, Name, Published, Reference, Scoring, Variant
from robosoccer.games.catalog import facing, make_game
from robosoccer.games.game import Spec
from robosoccer.games.metrics import Metric
from robosoccer.games.provenance import policy_hash
from robosoccer.games.registry import (
    changed_settings,
    engine_for,
    game_settings,
    require_same_side,
    settings_table,
    side_entry,
)
from robosoccer.games.scenes import with_whole_scene
from robosoccer.games.settings import PLUGIN_KEYS, GameSettings
from robosoccer.jobs.folders import digest, slug
from robosoccer.learning.config import SECTIONS, Config, load_config, with_overrides
from robosoccer.policies.catalog import NamedPolicy, load_policy

MAX_SEEDS = 1000
MAX_SCORINGS = 100


def _listed(policies: Any) -> Any:
    listed = policies if isinstance(policies, list | tuple) else [policies]
    return [os.fspath(one) if isinstance(one, Path) else one for one in listed if one != ""]


Policies = Annotated[tuple[str, ...], BeforeValidator(_listed)]  # one or several built-in names or paths
Table = Annotated[dict[str, Any], Field(default_factory=dict)]


class _Scoring(Scoring):
    against: Policies = ()
    """The other side's policy. Several make a scoring each."""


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
    policy: Policies = Field((), max_length=MAX_SEEDS)
    """Several are a run each."""
    paper: Published | None = None


class _File(_Sections):
    title: str = ""
    description: str = ""
    source: str = ""
    seeds: int = Field(5, ge=1, le=MAX_SEEDS)
    variants: tuple[_Variant, ...] = Field(min_length=1, max_length=1000)
    scorings: tuple[_Scoring, ...] = Field((_Scoring(),), min_length=1, max_length=MAX_SCORINGS)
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
    scorings = [one for scoring in file.scorings for one in _for_each_opponent(scoring, folder)]
    if len(scorings) > MAX_SCORINGS:
        raise RobosoccerError(f"an experiment has at most {MAX_SCORINGS} scorings, not {len(scorings):,}")
    configs, policies, variants = {}, {}, []
    for variant in file.variants:
        with blamed(f"variant {variant.name!r}"):
            if variant.policy:
                policies[variant.name] = [load_policy(_located(one, folder)) for one in variant.policy]
            else:
                sections = with_overrides(file.sections(), variant.sections())
                configs[variant.name] = _config(variant.preset or file.preset, folder, sections, overrides)
    common = _common_config(file, folder, overrides, [*configs.values()], [*chain(*policies.values())])
    for variant in file.variants:
        with blamed(f"variant {variant.name!r}"):
            name = variant.name
            if config := configs.get(name):
                own = {"game": facing(config.game).model_dump(mode="json"), "first_seed": config.train.seed}
            else:
                own = _policy_variant(variant, policies[name], common, (file.sections(), overrides), scorings)
            cut = slug(name) == slug(f"{name}x")  # a slug drops a long name's end
            own |= {"name": name, "paper": variant.paper, "folder": f"{digest(name)} {name}" if cut else ""}
            variants.append(checked(Variant, own))
    trained_on = [game_settings(variant.game) for variant in variants]
    _require_one_game(*(game.name for game in trained_on))
    with blamed("scorings"):
        scorings = [_filled(scoring, variants, configs, policies, episodes) for scoring in scorings]
    _refuse_lookalikes("scorings", [scoring.name for scoring in scorings])
    played = [*trained_on, *(scoring.settings(game) for scoring in scorings for game in trained_on)]
    metric, *others = {_metric(game) for game in played}
    if others:
        raise RobosoccerError(f"an experiment has one metric, not both {metric.name} and {others[0].name}")
    shared = file.model_dump(include={"description", "source", "seeds", "references"}) | {"metric": metric}
    return Design(ExperimentRecord(title=file.title or title, variants=variants, scorings=scorings, **shared), configs)


def _located(policy: str, folder: Path) -> str:
    """A path counts from the experiment's file."""
    path = folder / user_path(policy)
    return str(path.resolve()) if os.path.exists(path) else policy  # noqa: PTH110, as Path's can raise


def _config(preset: str, folder: Path, sections: dict[str, Any], overrides: Mapping[str, Any]) -> Config:
    if preset.lower().endswith(".toml"):
        return load_config(load_config(folder / user_path(preset), sections), overrides)
    return load_config(sections | ({"preset": preset} if preset else {}), overrides)


def _common_config(
    file: _File, folder: Path, overrides: Mapping[str, Any], configs: Sequence[Config], policies: Sequence[NamedPolicy]
) -> dict[str, Any]:
    """The policies all play its game and its episodes: those of the first learner, or else of the first learned."""
    if configs or file.preset:
        return (configs[0] if configs else _config(file.preset, folder, file.sections(), overrides)).to_table()
    game = next(filter(policy_hash, policies), policies[0]).game.model_dump()
    return with_overrides({"game": game}, file.sections())


def _policy_variant(
    variant: _Variant,
    policies: Sequence[NamedPolicy],
    common: Mapping[str, Any],
    given: tuple[Mapping[str, Any], Mapping[str, Any]],
    scorings: Sequence[Scoring],
) -> dict[str, Any]:
    """`given` are the settings of the whole file, and of the command."""
    if variant.preset or set(variant.sections()) - {"game"}:
        raise RobosoccerError("a policy is scored as it is, so it takes no preset or training settings")
    _require_one_game(str(common["game"]["name"]).lower(), *(policy.game.name for policy in policies))
    asked, typed = (with_overrides(with_overrides(base, variant.sections()), given[1]) for base in (common, given[0]))
    game, names = facing(game_settings(asked["game"])), [policy.name for policy in policies]
    if len({policy_hash(policy) or policy.name for policy in policies}) < len(policies):
        raise RobosoccerError("its policies count as separate runs, but two are the same")
    if others := [policy for policy in policies if policy.game != policies[0].game]:
        raise RobosoccerError(f"{others[0].name} and {names[0]} were made for different games; give each a variant")
    for policy, scoring in product(policies, scorings):
        require_same_side(policy.name, policy.game, game)
        played = scoring.settings(game)
        named = {*typed.get("game", {}), *scoring.game, *(key for key in PLUGIN_KEYS if getattr(played, key, ""))}
        require_plugins_named(policy, {*named, *["opponents"] * bool(played.against)})
    return {
        "policy": names[0],
        "policies": names if names[1:] else [],
        "game": game.model_dump(mode="json"),
        "trained_with": trained_with(policies[0], settings_table(game)),
        "first_seed": asked.get("train", {}).get("seed", 0),
    }


def _require_one_game(*names: str) -> None:
    if len(set(names)) > 1:
        raise RobosoccerError(f"an experiment compares variants of one game, not of {' and '.join(sorted(set(names)))}")


def _spec(game: GameSettings, policies: Sequence[NamedPolicy] = ()) -> Spec:
    """It refuses an opponent or any of the `policies` that cannot play the game."""
    with closing(make_game(game, game.engines[-1])) as opened:
        for policy in policies:
            policy.join(opened)
        return opened.spec


def _metric(game: GameSettings) -> Metric:
    return (not getattr(game, "task", "") and side_entry(game).metric) or _spec(game).metric


def _for_each_opponent(scoring: _Scoring, folder: Path) -> Iterator[Scoring]:
    table = scoring.model_dump(exclude={"against"}) | {"game": with_whole_scene(overridden({}, scoring.game))}
    if scoring.against and (table["game"].get("against") or table["game"].get("opponents")):
        raise RobosoccerError("scorings: the opponent is given twice: by against, and under game")
    if not scoring.against:
        yield checked(Scoring, table)
    for opponent in scoring.against:
        name = scoring.name if scoring.name and not scoring.against[1:] else f"{scoring.name} {opponent}".strip()
        game = table["game"] | {"against": _located(opponent, folder)}
        yield checked(Scoring, table | {"name": name, "game": game}, "scorings")


def _require_same_sizes(config: Config, scored_on: GameSettings) -> None:
    """Refuse a game that the networks will not fit, before they are trained. With encoders they fit any."""
    keys = changed_settings(scored_on, config.game).keys() - {"against", "opponents", "reward", "calibration"}
    if keys and not getattr(config.learner, "encoder", ()):
        unchanged = scored_on.model_copy(update={key: getattr(config.game, key) for key in keys})
        if len({(spec.observation_size, spec.action_size) for spec in map(_spec, (scored_on, unchanged))}) > 1:
            other = " or ".join(f"game.{key}" for key in sorted(keys))
            raise RobosoccerError(f"a team cannot be scored with another {other} than it learned with")


def _filled(
    scoring: Scoring,
    variants: Sequence[Variant],
    configs: Mapping[str, Config],
    policies: Mapping[str, Sequence[NamedPolicy]],
    episodes: int | None,
) -> Scoring:
    """`scoring` with its defaults, once every variant is known to be able to play it."""
    for variant in variants:
        settings = scoring.settings(trained_on := game_settings(variant.game))
        _require_one_game(settings.name, trained_on.name)
        if config := configs.get(variant.name):
            _require_same_sizes(config, settings)
        if (learned := [*filter(policy_hash, policies.get(variant.name, ()))]) or settings.against:
            _spec(settings.model_copy(update={"side": side_entry(settings).name}), learned)
    if scoring.coordination and (
        (spec := _spec(settings)).players != 2 or spec.first_robot or not spec.arena.goal_lines
    ):
        raise RobosoccerError("coordination is measured on two attackers, as in the free kick")
    engine = engine_for(settings, scoring.engine or None)
    filled = {"name": scoring.name or engine, "engine": engine}
    return checked(Scoring, scoring.model_dump() | filled | ({} if episodes is None else {"episodes": episodes}))


def _refuse_lookalikes(kind: str, names: Sequence[str]) -> None:
    seen: dict[str, str] = {}
    for name in names:
        if (plain := re.sub(r"[^\w.]+", "-", name.lower()).strip("-.") or name) in seen:
            raise RobosoccerError(f"{kind} {seen[plain]!r} and {name!r} need names that differ in a letter or digit")
        seen[plain] = name
