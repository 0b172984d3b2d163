"""A league's folder (docs/formats/league.md). Reading one plays and imports nothing."""

from collections.abc import Iterator
from itertools import permutations
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import Field

from robosoccer.core.records import read_record
from robosoccer.core.settings import Settings
from robosoccer.games.metrics import Metric
from robosoccer.games.play import Episode
from robosoccer.games.provenance import Provenance
from robosoccer.jobs.folders import digest

RECORD = "league.json"
MATCHES = "matches"


class Entrant(Settings):
    name: str
    identity: str
    """A hash of its weights or, if it is scripted, its name and release. Matches are filed under this."""
    sides: tuple[int, ...]
    """0 if it can play the game's first side, which is at home, and 1 if it can play the other."""
    trained_with: dict[str, Any] = Field(default_factory=dict)


class LeagueRecord(Settings):
    """league.json."""

    command: str
    release: str
    game: dict[str, Any]
    engine: str
    episodes: int = Field(ge=1)
    """Of each fixture."""
    metrics: tuple[Metric, Metric]
    """Of each side."""
    provenance: Provenance
    entrants: tuple[Entrant, ...] = Field(min_length=2)

    def fixtures(self) -> list[tuple[Entrant, Entrant]]:
        """Who is at home to whom."""
        return [(home, away) for home, away in permutations(self.entrants, 2) if 0 in home.sides and 1 in away.sides]


class Batch(Settings):
    """Some matches of one fixture, as one job played them."""

    provenance: Provenance
    episodes: tuple[tuple[Episode, Episode], ...]
    """Each as the home side saw it, and as the away side did."""


class Match(NamedTuple):
    home: str
    away: str
    views: tuple[Episode, Episode]


def fixture_folder(folder: Path, home: Entrant, away: Entrant) -> Path:
    return folder / MATCHES / digest([home.identity, away.identity])


def stored_batches(fixture: Path) -> Iterator[Batch]:
    return (read_record(path, "matches", Batch) for path in sorted(fixture.glob("[0-9]*.json")))


def played(fixture: Path, record: LeagueRecord) -> dict[int, tuple[Episode, Episode]]:
    """By seed: the matches that count, which are those made by what the record says."""
    alike = (batch for batch in stored_batches(fixture) if not batch.provenance.differences(record.provenance))
    return {views[0].seed: views for batch in alike for views in batch.episodes if views[0].seed < record.episodes}


def read_matches(folder: Path, record: LeagueRecord) -> list[Match]:
    found = ((home, away, played(fixture_folder(folder, home, away), record)) for home, away in record.fixtures())
    return [Match(home.name, away.name, by_seed[seed]) for home, away, by_seed in found for seed in sorted(by_seed)]
