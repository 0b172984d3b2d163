"""What the settings of all games have in common."""

import math
import os
from typing import Annotated, Any, ClassVar

from pydantic import AfterValidator, BeforeValidator, Field

from robosoccer.core.files import user_path
from robosoccer.core.settings import Settings, plain_keys
from robosoccer.games.scenes import Scene
from robosoccer.senses.settings import SenseSettings

PLUGIN_KEYS = ("opponents", "reward", "task")


def _module_and_name(reference: str) -> str:
    module, _, name = reference.partition(":")
    if reference and not all(part.isidentifier() for part in (*module.split("."), name)):
        raise ValueError(f"{reference!r} is not of the form module:name")
    return reference


def _from_any_folder(source: Any) -> Any:
    if not source or not isinstance(source, str | os.PathLike):
        return source
    path = user_path(os.fspath(source))
    return str(path.resolve()) if os.path.exists(path) else os.fspath(source)  # noqa: PTH110, as Path's can raise


Plugin = Annotated[str, AfterValidator(_module_and_name)]
Source = Annotated[str, BeforeValidator(_from_any_folder)]  # a file, a folder or a built-in name


class GameSettings(Settings):
    """The `[game]` table of a config."""

    engines: ClassVar[tuple[str, ...]]  # those it runs on; the first is the default

    name: str
    side: Annotated[str, AfterValidator(str.lower)] = ""
    """The side that learns or is scored. The default is the first, or the one that `against` does not play."""
    against: Source = ""
    """The other side's policy: a built-in name, a run folder or a policy file. The default is the game's own."""


class NaoGameSettings(SenseSettings, GameSettings):
    """A game that walking robots play, on either engine."""

    engines = ("bullet", "planar")

    get_up_time: Annotated[float, Field(ge=0.0, le=60.0)] = 5.0
    """Seconds that a robot lies, after two failed tries at getting up, before the referee stands it up."""
    calibration: Source = ""
    """A file from `robosoccer calibrate`, for the planar engine to use in place of the installed one."""
    opponents: Plugin = ""
    """Your own opponents, as module:name."""
    reward: Plugin = ""
    """Your own reward, in place of the game's, as module:name."""
    task: Plugin = ""
    """Your own rules, as module:name."""
    scene: Annotated[Scene | None, BeforeValidator(lambda scene: scene or None)] = None
    """A staged situation in place of the usual starts: a TOML file or a built-in name. It is stored whole."""

    @classmethod
    def staged(cls, scene: Scene) -> dict[str, Any]:
        """The settings that a scene brings. Those that are given beside it go first."""
        return plain_keys(scene.game) | cls._team_sizes(len(scene.home), len(scene.away)) | {"scene": scene}

    @classmethod
    def _team_sizes(cls, home: int, away: int) -> dict[str, Any]:
        return {}


def require_room(size: float, keepers: int, takers: int, smallest: float, per_player: float) -> None:
    """Refuse a square whose side is under `smallest` m, or that has under `per_player` m^2 for each player."""
    needed = max(smallest, (per_player * (keepers + takers)) ** 0.5)
    if size < needed:
        raise ValueError(
            f"a field of {size:g} m is too small for {keepers} v {takers}; "
            f"size must be at least {math.ceil(needed * 10) / 10:g}"
        )


def without_plugins(table: dict[str, Any]) -> dict[str, Any]:
    """A `[game]` table from a stored file, with the names that would import code blanked."""
    return {key: "" if key.lower() in PLUGIN_KEYS else value for key, value in table.items()}
