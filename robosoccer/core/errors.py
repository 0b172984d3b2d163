"""The error that users see as one line."""

import reprlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import SequenceMatcher

_NEAR = 0.7  # difflib's ratio
_MOST_LISTED = 30
_LONGEST = 1000  # characters in a message

_brief = reprlib.Repr()
_brief.maxstring = _brief.maxother = 80
_brief.maxlevel = 2


class RobosoccerError(ValueError):
    """Something the user can mend. The message is one line and names the cause."""

    def __str__(self) -> str:
        text = super().__str__()  # it may quote a name or a path of any length
        return text if len(text) <= _LONGEST else f"{text[:200]} ... {text[-200:]}"


def brief(value: object) -> str:
    """The `repr` of a user's value, cut to fit in a message."""
    try:
        return " ".join(_brief.repr(value).splitlines())
    except ValueError:  # Python will not print an integer of thousands of digits
        return "a huge number"


def _likeness(typed: str, name: str) -> float:
    """That of the least alike parts of GAME/NAME. A slip seldom hits the first letter: `export` is not `report`."""
    parts = zip(typed.lstrip("-").split("/")[::-1], name.lower().lstrip("-").split("/")[::-1], strict=False)
    return min(SequenceMatcher(None, a, b).ratio() if a[:1] == b[:1] else 0.0 for a, b in parts)


def unknown_name(kind: str, name: str, known: Iterable[str]) -> RobosoccerError:
    """The error for a name that is not among `known`, with a near match or else the choices."""
    names, typed = sorted(known), str(name)[:100].lower()
    nearest = max(names, key=lambda candidate: _likeness(typed, candidate), default="")
    if _likeness(typed, nearest) >= _NEAR:
        hint = f"; did you mean {nearest!r}?"
    else:
        hint = f"; choose from {', '.join(names[:_MOST_LISTED])}{', ...' * (len(names) > _MOST_LISTED)}" * bool(names)
    return RobosoccerError(f"unknown {kind} {brief(name)}{hint}")


@contextmanager
def blamed(place: str) -> Iterator[None]:
    """Put `place` before the message of an error raised inside."""
    try:
        yield
    except RobosoccerError as error:
        raise RobosoccerError(f"{place}: {error}") from None
