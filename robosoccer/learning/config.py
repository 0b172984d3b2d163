"""A training config: a preset or a TOML file, with overrides. Importing this loads neither torch nor numba."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomli_w

from robosoccer.core.errors import RobosoccerError, unknown_name
from robosoccer.core.files import user_path
from robosoccer.core.settings import checked, overridden, read_toml
from robosoccer.games.catalog import facing
from robosoccer.games.registry import (
    MAX_WORLDS,
    changed_game,
    engine_for,
    game_entry,
    game_settings,
    side_entry,
    with_changes,
)
from robosoccer.games.settings import PLUGIN_KEYS, GameSettings
from robosoccer.learning.learners.settings import (
    AlgorithmSettings,
    LearnerSettings,
    PluginSettings,
    PPOSettings,
    learner_settings,
    settings_class,
)
from robosoccer.learning.presets import preset_names, preset_path
from robosoccer.learning.sections import EITHER_OR, ExploreSettings, PoolSettings, TrainSettings
from robosoccer.policies.team import TeamSettings

SECTIONS = ("game", "team", "learner", "explore", "pool", "train")

# bullet is a thousand times slower than planar and gains nothing from a batch, so moving to it brings these sizes.
BULLET_SIZES = {"worlds": 4, "validate_every": 5000, "validation_episodes": 20, "test_episodes": 0}

_REPLAY_KEYS = ("updates_per_decision", "updates_per_episode", "n_step")


@dataclass(frozen=True)
class Config:
    """Everything that decides a run. Build one with `load_config`."""

    game: GameSettings
    team: TeamSettings
    learner: AlgorithmSettings
    explore: ExploreSettings
    pool: PoolSettings
    train: TrainSettings

    def to_table(self) -> dict[str, Any]:
        """Every setting, defaults included, as `load_config` takes them."""
        return {section: getattr(self, section).model_dump(mode="json", exclude_none=True) for section in SECTIONS}

    def to_toml(self) -> str:
        return tomli_w.dumps(self.to_table())

    @property
    def plugins(self) -> dict[str, str]:
        """The user's own code that it names, as overrides: {"game.reward": "module:name"}."""
        named = {f"game.{key}": getattr(self.game, key, "") for key in PLUGIN_KEYS}
        named["learner.algorithm"] = self.learner.algorithm if isinstance(self.learner, PluginSettings) else ""
        return {key: name for key, name in named.items() if name}

    @property
    def fixed_teams(self) -> tuple[str, ...]:
        """The policies that it names beside `game.against`."""
        return *self.pool.opponents, *self.train.validation_against, *filter(None, [self.train.teacher])

    @property
    def variants(self) -> list[GameSettings]:
        """The games that it trains on."""
        return [changed_game(self.game, changes) for changes in self.pool.variants or ({},)]


def load_config(source: str | Path | Mapping[str, Any] | Config, overrides: Mapping[str, Any] = {}) -> Config:
    """The config in a preset, a TOML file or a table, changed by `overrides` such as {"train.seed": 3}."""
    return _checked(_layered(_table(source), overrides))


def _table(source: str | Path | Mapping[str, Any] | Config) -> dict[str, Any]:
    if isinstance(source, Config):
        return source.to_table()
    table = overridden({}, source if isinstance(source, Mapping) else read_toml(_find(source)))
    base = _table(preset_path(str(table.pop("preset")))) if "preset" in table else {}
    return _layered(base, table)


def _find(source: str | Path) -> Path:
    path = user_path(source)
    if path.is_dir() and path.as_posix() not in preset_names():
        raise RobosoccerError(f"{source} is a folder, not a preset or a TOML file; to continue a run, use --resume")
    return path if path.suffix or path.is_file() else preset_path(Path(source).as_posix())


def _layered(base: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    """`base` with `overrides` on top, less the settings of `base` that they make obsolete."""
    changes = overridden({}, overrides)
    for section, settings in changes.items():
        if section not in SECTIONS:
            raise unknown_name("section", section, SECTIONS)
        if not isinstance(settings, Mapping):
            raise RobosoccerError(f"{section} must be a table of settings, such as [{section}]")
    table = overridden({section: {} for section in SECTIONS}, base)
    train, new = table["train"], changes.get("train", {})
    if str(new.get("engine")).lower() == "bullet" != str(train.get("engine")).lower():
        train.update(BULLET_SIZES, validate_every_episodes=0)
        if isinstance(groups := new.get("groups", train.get("groups")), int):
            train["worlds"] = max(train["worlds"], groups)
    game = changes.get("game", {})
    if game.get("against") or game.get("opponents"):  # one frozen opponent, in place of the preset's many
        train.pop("validation_against", None)
        table["pool"] = {key: value for key, value in table["pool"].items() if key == "variants"}
    if game.get("reward"):  # it has no terms to fade, and says what each player of one side earns
        train.pop("shaping_ends", None)
        train.pop("team_reward", None)
        table["pool"].pop("mirror_groups", None)
    if isinstance(variants := table["pool"].get("variants"), list):  # what the user sets holds in training too
        table["pool"]["variants"] = [
            {key: value for key, value in variant.items() if key not in game} if isinstance(variant, dict) else variant
            for variant in variants
        ]
    if game.get("scene"):  # it decides the teams and the starts, and a variant could only undo that
        table["pool"].pop("variants", None)
    if not checked(TeamSettings, changes.get("team", {}), "team").shared:
        table["team"].pop("wrapper", None)  # `joint` would leave the players one network after all
    for pair in EITHER_OR:
        if any(new.get(key) for key in pair):
            train.update(dict.fromkeys(pair, 0))
    if "updates_per_decision" in new:
        train.pop("updates_per_episode", None)
    was, now = (settings_class(layer.get("learner", {}).get("algorithm")) for layer in (table, changes))
    if was and now and was is not now:
        if issubclass(was, LearnerSettings) and issubclass(now, LearnerSettings):
            obsolete = was.model_fields.keys() - now.model_fields.keys()
            table["learner"] = {key: value for key, value in table["learner"].items() if key not in obsolete}
            if now.discrete and not was.discrete:
                table["explore"].pop("noise", None)
            if was.discrete and not now.discrete:
                table["explore"] = {key: value for key, value in table["explore"].items() if "temperature" not in key}
        else:
            table["learner"], table["explore"] = {}, {}
            table["train"] = {key: value for key, value in train.items() if key not in _REPLAY_KEYS}
    return with_overrides(table, changes)


def with_overrides(table: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    """`overridden` for a table of sections, whose `[game]` changes as `with_changes` says."""
    table, changes = overridden({}, table), overridden({}, overrides)
    game = changes.pop("game", {})
    if not isinstance(game, Mapping):
        raise RobosoccerError("game must be a table of settings, such as [game]")
    return overridden(table, changes) | {"game": with_changes(table.get("game", {}), game)}


def _checked(table: Mapping[str, Any]) -> Config:
    game = facing(game_settings(table["game"]))
    if game.against:  # a stored config must open when its opponent is gone
        game = game.model_copy(update={"side": side_entry(game).name})
    team = checked(TeamSettings, table["team"], "team")
    learner = learner_settings(table["learner"])
    explore = checked(ExploreSettings, table["explore"], "explore")
    train = checked(TrainSettings, table["train"], "train")
    engine = engine_for(game, train.engine or game.engines[-1])
    validation_engine = train.validation_engine and engine_for(game, train.validation_engine)
    train = train.model_copy(update={"engine": engine, "validation_engine": validation_engine})

    team.check(game)
    if train.worlds > MAX_WORLDS[engine]:
        raise RobosoccerError(f"train.worlds: {engine} takes at most {MAX_WORLDS[engine]}, got {train.worlds}")
    config = Config(game, team, learner, explore, checked(PoolSettings, table["pool"], "pool"), train)
    _check_learner(config)
    _check_pool(config)
    return config


def _check_learner(config: Config) -> None:
    game, learner, train, side = config.game, config.learner, config.train, side_entry(config.game)
    if isinstance(learner, LearnerSettings):
        if side.discrete and not learner.discrete and not getattr(game, "task", ""):
            raise RobosoccerError(f"{game.name} has discrete actions, so it needs dqn or ppo, not {learner.algorithm}")
        if learner.discrete and config.explore.noise:
            raise RobosoccerError(f"explore.noise is for continuous actions; {learner.algorithm} explores by epsilon")
        if not learner.discrete and (config.explore.temperature or config.explore.final_temperature):
            raise RobosoccerError(f"explore.temperature is for dqn; {learner.algorithm} explores by noise and epsilon")
        if train.groups > 1 or config.pool.mirror_groups or config.pool.past_versions or len(config.pool.variants) > 1:
            raise RobosoccerError(f"{learner.algorithm} plays one group in one game; groups and self-play need ppo")
    if isinstance(learner, PPOSettings):
        unused = [f"explore.{key}" for key, value in config.explore if value != getattr(ExploreSettings(), key)]
        unused += [
            f"train.{key}" for key in _REPLAY_KEYS if getattr(train, key) != type(train).model_fields[key].default
        ]
        if unused:
            raise RobosoccerError(f"{unused[0]} is for learners with a replay memory, not for ppo")
    teachable = isinstance(learner, PPOSettings) and not learner.macros and config.team.wrapper != "joint"
    if train.teacher and not teachable:
        raise RobosoccerError('train.teacher needs ppo without macros, and independent players; set it to ""')
    if train.threads > 1 == train.groups:
        raise RobosoccerError("train.threads spreads train.groups over cores, and this run has one group")
    if train.groups > train.worlds or (train.groups > 1 and train.episodes):
        raise RobosoccerError("train.groups needs a world for each, and a budget in steps")


def _check_pool(config: Config) -> None:
    pool, game = config.pool, config.game
    if (pool.mirror_groups or pool.past_versions) and not game_entry(game).symmetric:
        raise RobosoccerError(f"pool: the sides of {game.name} differ, so a team cannot play itself")
    if getattr(game, "opponents", "") and (pool.opponents or pool.mirror_groups or pool.past_versions):
        raise RobosoccerError("game.opponents gives the other side's orders, so no team of the pool can play it")
    if getattr(game, "reward", "") and pool.mirror_groups:
        raise RobosoccerError("game.reward is one side's, so pool.mirror_groups must be 0; use pool.past_versions")
    if pool.mirror_groups > config.train.groups:
        raise RobosoccerError(f"pool.mirror_groups cannot be more than train.groups, which is {config.train.groups}")
    try:
        # A stored run names its code in [game] alone, where reading it takes the names out.
        for key in ("name", "side", "against", *PLUGIN_KEYS):
            if any(key in overridden({}, changes) for changes in pool.variants):
                raise RobosoccerError(f"a variant cannot set {key}, which belongs in [game]")
        config.variants  # noqa: B018, as building them checks them
    except RobosoccerError as error:
        raise RobosoccerError(f"pool.variants: {error}") from None
