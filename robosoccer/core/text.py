"""Settings and notices in words."""

import json
import sys
from collections.abc import Mapping
from typing import Any


def value_text(value: Any) -> str:
    if isinstance(value, Mapping) and "name" in value:  # a scene
        value = value["name"]
    return (value or "none") if isinstance(value, str | None) else json.dumps(value).removesuffix(".0")


def settings_text(settings: Mapping[str, Any]) -> str:
    return ", ".join(f"{key} {value_text(value)}" for key, value in settings.items())


def notice(message: str) -> None:
    print(f"robosoccer: {message}", file=sys.stderr)
