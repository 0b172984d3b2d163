"""The built-in experiments by name. Importing this loads nothing heavy."""

from pathlib import Path

from robosoccer.core.errors import RobosoccerError, unknown_name
from robosoccer.core.files import user_path

_BUILT_IN = Path(__file__).parent / "builtin"


def experiment_names() -> list[str]:
    """Each is GAME/NAME, like a preset's."""
    return sorted(f"{path.parent.name}/{path.stem}" for path in _BUILT_IN.glob("*/*.toml"))


def experiment_file(source: str | Path) -> Path:
    """The TOML file of a built-in name, or the user's own."""
    name, path = str(source).lower(), user_path(source)
    if isinstance(source, str) and name in experiment_names():
        return _BUILT_IN / f"{name}.toml"
    if path.is_file():
        return path
    if path.suffix.lower() == ".toml":
        raise RobosoccerError(f"there is no file {path}")
    raise unknown_name("experiment", str(source), experiment_names())
