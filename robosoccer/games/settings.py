"""What the settings of all games have in common."""

from typing import Annotated, Any, ClassVar

from pydantic import AfterValidator, Field

from robosoccer.core.settings import Settings

PLUGIN_KEYS = ("opponents", "reward", "task")


def _module_and_name(reference: str) -> str:
    module, _, name = reference.partition(":")
    if reference and not all(part.isidentifier() for part in (*module.split("."), name)):
        raise ValueError(f"{reference!r} is not of the form module:name")
    return reference


Plugin = Annotated[str, AfterValidator(_module_and_name)]


class GameSettings(Settings):
    """The `[game]` table of a config."""

    engines: ClassVar[tuple[str, ...]]  # those it runs on; the first is the default

    name: str


class NaoGameSettings(GameSettings):
    """A game that walking robots play, on either engine."""

    engines = ("bullet", "planar")

    get_up_time: Annotated[float, Field(ge=0.0, le=60.0)] = 5.0
    """Seconds that a fallen robot lies before the referee stands it up."""
    opponents: Plugin = ""
    """Your own opponents, as module:name."""
    reward: Plugin = ""
    """Your own reward term, as module:name."""
    task: Plugin = ""
    """Your own rules, as module:name."""


def without_plugins(table: dict[str, Any]) -> dict[str, Any]:
    """A `[game]` table from a stored file, less the names that would import code."""
    return {key: value for key, value in table.items() if key.lower() not in PLUGIN_KEYS}
