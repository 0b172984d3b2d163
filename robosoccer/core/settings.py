"""Strict settings: from TOML files, flags or keyword arguments, with one clear line for each mistake."""

import copy
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args, get_origin

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from robosoccer.core.errors import RobosoccerError, brief, unknown_name

MAX_NESTING = 16
MAX_TOML_MB = 16


def plain_key(key: str) -> str:
    """Keys are the same in any letter case, and with hyphens for underscores."""
    return str(key).lower().replace("-", "_")


def plain_keys(table: Mapping[str, Any]) -> dict[str, Any]:
    """One level of `table` under its plain keys."""
    plain: dict[str, Any] = {}
    for key, value in table.items():
        if plain_key(key) in plain:
            raise RobosoccerError(f"setting {plain_key(key)!r} is given twice")
        plain[plain_key(key)] = value
    return plain


def _is_numeric(kind: Any) -> bool:
    """Whether a type is a number, or is made of numbers, where pydantic would read `true` as 1."""
    parts = get_args(kind)
    return kind in (int, float) or (bool not in parts and any(map(_is_numeric, parts)))


class Settings(BaseModel):
    """The base of every table of settings. Build one with `checked`, which words the errors."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, frozen=True, use_attribute_docstrings=True)

    @model_validator(mode="before")
    @classmethod
    def _as_typed(cls, data: Any) -> Any:
        if not isinstance(data, Mapping):
            return data
        table = plain_keys(data)
        for key, value in table.items():
            if key not in cls.model_fields:
                raise unknown_name("setting", key, cls.model_fields)
            kind = cls.model_fields[key].annotation
            if get_origin(kind) is tuple and ... in get_args(kind) and isinstance(value, int | float | str):
                table[key] = value = (value,)
            for item in value if isinstance(value, list | tuple) else [value]:
                if isinstance(item, bool) and _is_numeric(kind):
                    raise RobosoccerError(f"{key} must be a number, not {str(item).lower()}")
            if get_origin(kind) is Literal and isinstance(value, str):
                table[key] = value.lower()
                if table[key] not in get_args(kind):
                    raise unknown_name(key, value, map(str, get_args(kind)))
        return table


SettingsT = TypeVar("SettingsT", bound=BaseModel)


def checked(model: type[SettingsT], data: Any, section: str = "") -> SettingsT:
    """`data` as a `model`, or a one-line error that names the first bad key, under `section` if given."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(str(part) for part in (section, *first["loc"]) if part != "")
        if first["type"] == "value_error":
            cause = str(first["ctx"]["error"])
        elif first["type"] == "missing":
            cause = "is missing"
        else:
            cause = f"{first['msg'][0].lower()}{first['msg'][1:]} (got {brief(first['input'])})"
        raise RobosoccerError(f"{where}: {cause}" if where else cause) from None


def _nests_deeper(value: Any, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    inner = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_nests_deeper(item, levels - 1) for item in inner)


def parse_toml(text: str, source: str) -> dict[str, Any]:
    """`tomllib.loads`, which overflows the stack on deep nesting, as would whatever reads its result."""
    try:
        if re.search(r"(?:\.[\w-]++){100}", text):  # on a long dotted key it takes time and memory by the square
            raise RecursionError
        table = tomllib.loads(text)
        if not (deep := [key for key, value in table.items() if _nests_deeper(value, MAX_NESTING)]):
            return table
    except tomllib.TOMLDecodeError:
        raise
    except ValueError:
        raise RobosoccerError(f"{source} holds a number of thousands of digits") from None
    except RecursionError:
        deep = re.findall(r"(?<![\w.-])([\w.-]{1,80}?)(?:\s*=\s*[\[{]{8}|(?:\.[\w-]++){100})", text)
    where = f"{source}: {brief(deep[0])}" if deep else source
    raise RobosoccerError(f"{where} nests lists or tables more than {MAX_NESTING} deep")


def read_toml(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > MAX_TOML_MB << 20:
            raise RobosoccerError(f"{path} is too large for a file of settings, which may have {MAX_TOML_MB} MB")
        return parse_toml(text := path.read_text(encoding="utf-8-sig"), str(path))
    except OSError as error:
        raise RobosoccerError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise RobosoccerError(f"{path} is not UTF-8 text; save it as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        # The line's repr shows what an editor hides, such as a no-break space from a web page.
        at = re.search(r"at line (\d+), column \d+\)$", str(error))
        line = " in " + brief(text.split("\n")[int(at[1]) - 1]) if at else ""
        raise RobosoccerError(f"{path} is not valid TOML: {error}{line}") from None


def overridden(table: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    """A copy of the nested `table` with `overrides` applied. Their keys may be dotted, their values tables."""
    result = plain_keys(copy.deepcopy(dict(table)))
    for dotted, value in overrides.items():
        key, _, rest = plain_key(dotted).partition(".")
        if rest.count(".") >= MAX_NESTING:
            raise RobosoccerError(f"{brief(dotted)} nests tables more than {MAX_NESTING} deep")
        if rest or isinstance(value, Mapping):
            inner = result.get(key, {})
            if not isinstance(inner, Mapping):
                raise RobosoccerError(f"{key} is a single setting, so {dotted!r} cannot be set")
            value = overridden(inner, {rest: value} if rest else value)
        result[key] = value
    return result
