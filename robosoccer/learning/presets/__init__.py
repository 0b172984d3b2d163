"""The built-in configs, one TOML file each. A file's first line says what it is."""

from pathlib import Path

from robosoccer.core.errors import unknown_name

_FOLDER = Path(__file__).parent


def preset_names() -> list[str]:
    """Every preset, as GAME/NAME."""
    return sorted(f"{path.parent.name}/{path.stem}" for path in _FOLDER.glob("*/*.toml"))


def preset_path(name: str) -> Path:
    plain = name.lower().replace("_", "-")
    if plain not in preset_names():
        raise unknown_name("preset", name, preset_names())
    return _FOLDER / f"{plain}.toml"


def preset_summary(name: str) -> str:
    return preset_path(name).read_text(encoding="utf-8").partition("\n")[0].removeprefix("# ")
