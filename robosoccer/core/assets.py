"""Where the robot model, the calibration and the built-in policies are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]


def asset(*parts: str) -> Path:
    """A path under the wheel's `_assets`, or under the checkout's `assets/` in an editable install."""
    installed = _PACKAGE / "_assets"
    return (installed if installed.is_dir() else _PACKAGE.parent / "assets").joinpath(*parts)
