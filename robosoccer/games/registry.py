"""Every game's sides, roles, metrics and scripted teams.

Code is named as `module:name`, so importing this loads no simulator.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

from robosoccer.core.errors import RobosoccerError, unknown_name
from robosoccer.core.settings import checked, overridden, plain_key, plain_keys
from robosoccer.games import metrics
from robosoccer.games.classic.settings import ClassicKeepawaySettings
from robosoccer.games.free_kick.settings import FreeKickSettings
from robosoccer.games.keepaway.settings import KeepawaySettings
from robosoccer.games.metrics import Metric
from robosoccer.games.scenes import load_scene
from robosoccer.games.settings import GameSettings, NaoGameSettings
from robosoccer.games.soccer.settings import SoccerSettings

MAX_WORLDS = {"bullet": 64, "planar": 65_536, "classic": 65_536}  # a PyBullet client takes about 30 MB


class SideEntry(NamedTuple):
    name: str
    role: str  # one of its players, as PettingZoo names them
    metric: Metric | None  # None where only the task knows
    discrete: bool | None = None  # the kind of its actions, likewise
    scripts: Mapping[str, str] = {}  # its scripted teams by name
    default: str = ""  # the one that plays unless `against` names another
    features: Mapping[str, str] = {}  # what `team.features` can name, beside "raw"
    macros: str = ""  # a few of its continuous actions, for learners that pick from a list
    learns: bool = True
    masks: str = ""  # a module that tells the open choices from an observation, if some can be closed


class GameEntry(NamedTuple):
    settings: type[GameSettings]
    rules: str  # a `Task`, or a whole `Game` if it has physics of its own
    sides: tuple[SideEntry, ...]
    gymnasium_id: str = ""
    render_fps: int = 2  # decisions a second, if only typically
    symmetric: bool = False  # any policy can play either side
    built_in: str = ""  # the name of opponents that are part of the rules, so that no other can play their side


_KEEPERS = SideEntry(
    name="keepers",
    role="keeper",
    metric=metrics.POSSESSION,
    discrete=True,
    scripts={
        "hold": "robosoccer.policies.keepers:HoldKeepers",
        "random": "robosoccer.policies.keepers:RandomKeepers",
        "hand-coded": "robosoccer.policies.keepers:HandCodedKeepers",
    },
    default="hand-coded",
    features={
        "scaled": "robosoccer.games.keepaway.features:SCALED",
        "centred": "robosoccer.games.keepaway.features:CENTRED",
    },
)
_TAKERS = SideEntry(
    name="takers",
    role="taker",
    metric=metrics.TURNOVER_RATE,
    scripts={"takers": "robosoccer.policies.takers:Takers"},
    default="takers",
    learns=False,
)
_ATTACK = SideEntry(
    name="attack",
    role="attacker",
    metric=metrics.GOAL_RATE,
    discrete=False,
    scripts={
        "random": "robosoccer.policies.attackers:RandomAttackers",
        "shoot": "robosoccer.policies.attackers:ShootingAttackers",
        "scripted": "robosoccer.policies.attackers:PassingAttackers",
    },
    default="scripted",
    features={"egocentric": "robosoccer.games.free_kick.features:ATTACK"},
    macros="robosoccer.policies.macros:MACROS",
)
_DEFENCE = SideEntry(
    name="defence",
    role="defender",
    metric=metrics.STOP_RATE,
    discrete=False,
    scripts={
        "defence-basic": "robosoccer.policies.defenders:BasicDefence",
        "defence-angle": "robosoccer.policies.defence_styles:Angle",
        "defence-marking": "robosoccer.policies.defence_styles:Marking",
        "defence-lane": "robosoccer.policies.defence_styles:Lane",
        "defence-angle-marking": "robosoccer.policies.defence_styles:AngleMarking",
        "defence-diving": "robosoccer.policies.defence_styles:Diving",
        "defence-erratic": "robosoccer.policies.defence_styles:Erratic",
        "defence-sweeping": "robosoccer.policies.defence_styles:Sweeping",
        "defence-varied": "robosoccer.policies.defence_styles:Varied",
    },
    default="defence-basic",
    features={"egocentric": "robosoccer.games.free_kick.features:DEFENCE"},
    macros=_ATTACK.macros,
)
_HOME = SideEntry(
    name="home",
    role="player",
    metric=metrics.GOAL_SHARE,
    discrete=True,
    scripts={
        "idle": "robosoccer.policies.soccer.simple:Idle",
        "random": "robosoccer.policies.soccer.simple:Random",
        "chasers": "robosoccer.policies.soccer.simple:Chasers",
        "roles": "robosoccer.policies.soccer.roles:Roles",
        "counter": "robosoccer.policies.soccer.roles:Counter",
    },
    default="roles",
    features={"mirrored": "robosoccer.games.soccer.features:MIRRORED"},
    masks="robosoccer.games.soccer.masks",
)

GAMES = {
    "free-kick": GameEntry(
        FreeKickSettings, "robosoccer.games.free_kick.task:FreeKick", (_ATTACK, _DEFENCE), "robosoccer/FreeKick-v0", 1
    ),
    "keepaway": GameEntry(
        KeepawaySettings, "robosoccer.games.keepaway.task:Keepaway", (_KEEPERS, _TAKERS), "robosoccer/Keepaway-v0"
    ),
    "classic-keepaway": GameEntry(
        ClassicKeepawaySettings,
        "robosoccer.games.classic.game:ClassicKeepaway",
        (_KEEPERS,),
        "robosoccer/ClassicKeepaway-v0",
        5,
        built_in="classic-keepaway/takers",
    ),
    "soccer": GameEntry(
        SoccerSettings,
        "robosoccer.games.soccer.task:Soccer",
        (_HOME, _HOME._replace(name="away")),
        "robosoccer/Soccer-v0",
        symmetric=True,
    ),
}
# The keepaway games with `control = "all"`.
_VIEWS = {"scaled": "robosoccer.games.keepaway.features:SCALED_VIEWS"}
_ALL_KEEPERS = _KEEPERS._replace(features=_VIEWS, masks="robosoccer.games.keepaway.choices")
_MOVING = {
    "keepaway": GAMES["keepaway"]._replace(
        rules="robosoccer.games.keepaway.moving:MovingKeepaway",
        sides=(_ALL_KEEPERS, _TAKERS._replace(discrete=True, features=_VIEWS, learns=True)),
    ),
    "classic-keepaway": GAMES["classic-keepaway"]._replace(sides=(_ALL_KEEPERS,)),
}
# A game with a name of the user's, whose `task` says the rest.
_OWN_GAME = GameEntry(NaoGameSettings, "", (SideEntry("players", "player", None),))
STANDING = "robosoccer.policies.scripts:Standing"  # plays its second side, if the task has one


def everybody_decides(settings: GameSettings) -> bool:
    """Whether this is a keepaway game in which the keepers without the ball decide too."""
    return isinstance(settings, KeepawaySettings | ClassicKeepawaySettings) and settings.control == "all"


def game_entry(settings: GameSettings) -> GameEntry:
    return (_MOVING if everybody_decides(settings) else GAMES).get(settings.name, _OWN_GAME)


def side_index(settings: GameSettings) -> int:
    names = [side.name for side in game_entry(settings).sides]
    if settings.side and settings.side not in names:
        raise unknown_name("game.side", settings.side, names)
    return names.index(settings.side) if settings.side else 0


def side_entry(settings: GameSettings) -> SideEntry:
    return game_entry(settings).sides[side_index(settings)]


def default_opponent(settings: GameSettings) -> str:
    """A built-in policy's name, or "" if the game has one side."""
    sides = game_entry(settings).sides
    return f"{settings.name}/{sides[1 - side_index(settings)].default}" if len(sides) > 1 else ""


def game_settings(table: Mapping[str, Any]) -> GameSettings:
    """The settings in a `[game]` table, whose `name` says which game they are for. With a `task`, any name will do."""
    plain = plain_keys(table)
    if "name" not in plain:
        raise RobosoccerError(f"game.name is missing; it is one of {', '.join(GAMES)}")
    name = plain["name"] = str(plain["name"]).lower()
    if name not in GAMES and not ("task" in plain and name.replace("-", "_").isidentifier()):
        raise unknown_name("game", name, GAMES)
    model = GAMES.get(name, _OWN_GAME).settings
    if plain.get("scene") and issubclass(model, NaoGameSettings):
        plain = model.staged(load_scene(plain["scene"])) | {key: plain[key] for key in plain if key != "scene"}
    settings = checked(model, plain, "game")
    if default_opponent(settings) or not settings.against:
        return settings
    if plain_key(settings.against) != plain_key(built_in := game_entry(settings).built_in):
        only = f", only against {built_in}" * bool(built_in)
        raise RobosoccerError(f"{name} has its opponents built in, so it cannot be played against another policy{only}")
    return settings.model_copy(update={"against": ""})


def with_changes(table: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """A `[game]` table with `changes` on top. A scene among them replaces any other, and all that either brings."""
    table, changes = plain_keys(table), overridden({}, changes)
    model = GAMES.get(str((table | changes).get("name")).lower(), _OWN_GAME).settings
    if "scene" in changes and issubclass(model, NaoGameSettings):
        scenes = [load_scene(scene) for scene in (table.get("scene"), changes["scene"]) if scene]
        brought = {key for scene in scenes for key in model.staged(scene)}
        table = {key: value for key, value in table.items() if key not in brought}
    return overridden(table, changes)


def changed_game(game: str | GameSettings, changes: Mapping[str, Any]) -> GameSettings:
    """The game of this name or with these settings, after `changes`."""
    return game_settings(with_changes({"name": game} if isinstance(game, str) else game.model_dump(), changes))


def settings_table(settings: GameSettings) -> dict[str, Any]:
    """Every setting as JSON holds it, with the side and the opponent spelled out, so that equal games are equal."""
    spelled = {"side": side_entry(settings).name, "against": settings.against or default_opponent(settings)}
    return settings.model_dump(mode="json") | spelled


def changed_settings(settings: GameSettings, base: GameSettings | None = None) -> dict[str, Any]:
    """The settings that differ from those of `base`, or from the game's defaults."""
    before = settings_table(base or game_entry(settings).settings(name=settings.name))
    return {key: value for key, value in settings_table(settings).items() if before.get(key) != value}


def require_same_side(policy: str, made_for: GameSettings, played: GameSettings) -> None:
    """Refuse a policy that was made for another game, or for its other side."""
    if played.name != made_for.name:
        raise RobosoccerError(f"{policy} is a policy for {made_for.name}, not for {played.name}")
    if not game_entry(played).symmetric and side_index(made_for) != side_index(played):
        raise RobosoccerError(f"{policy} plays the {side_entry(made_for).name}, not the {side_entry(played).name}")


def engine_for(settings: GameSettings, engine: str | None) -> str:
    """`engine` if the game runs on it; for None, the game's default."""
    name = settings.engines[0] if engine is None else engine.lower()
    if name not in MAX_WORLDS:
        raise unknown_name("engine", name, settings.engines)
    if name not in settings.engines:
        raise RobosoccerError(f"{settings.name} does not run on {name}, only on {' or '.join(settings.engines)}")
    return name
