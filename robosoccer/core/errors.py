"""The error that users see as one line."""

from collections.abc import Iterable
from difflib import get_close_matches


class RobosoccerError(ValueError):
    """Something the user can mend. The message is one line and names the cause."""


def unknown_name(kind: str, name: str, known: Iterable[str]) -> RobosoccerError:
    """The error for a name that is not among `known`, with the nearest match."""
    names = sorted(known)
    nearest = get_close_matches(name.lower(), names, n=1, cutoff=0.0)
    hint = f"; did you mean {nearest[0]!r}?" if nearest else ""
    return RobosoccerError(f"unknown {kind} {name!r}{hint}")
