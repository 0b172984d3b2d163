"""What a league's matches add up to. None of it depends on the order of the matches or of the entrants."""

import json
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from statistics import fmean

import choix
import numpy as np

from robosoccer.core.records import read_record
from robosoccer.core.text import settings_text
from robosoccer.evaluation import text
from robosoccer.evaluation.result import match_results
from robosoccer.evaluation.statistics import episode_interval, is_length, is_share
from robosoccer.games.game import ENDINGS
from robosoccer.games.metrics import Metric
from robosoccer.games.play import Episode, metric_parts, score
from robosoccer.games.registry import changed_settings, game_entry, game_settings
from robosoccer.jobs.folders import Row
from robosoccer.leagues.folder import RECORD, LeagueRecord, Match, read_matches

_ELO = 400 / math.log(10)  # points for one unit of Bradley and Terry's strength
_PRIOR = 0.5  # goals that each side of a pair is given, so that a clean sweep has a finite rating


def _scored(episodes: Sequence[Episode], metric: Metric) -> Row:
    if not episodes:
        return {"matches": 0, "score": None, "low": None, "high": None}
    # Matches with one seed start alike, so they are one draw.
    _, draw = np.unique([episode.seed for episode in episodes], return_inverse=True)
    of, per = (np.bincount(draw, part).astype(float) for part in metric_parts(episodes, metric))
    low, high = episode_interval(of, per, metric)
    row = {"matches": len(episodes), "score": score(episodes, metric), "low": low, "high": high}
    cut = {"capped": fmean(episode.tally("timeout") for episode in episodes)} if is_length(metric) else {}
    return row | cut | match_results(episodes)


@dataclass(frozen=True)
class League:
    folder: Path
    record: LeagueRecord = field(repr=False)
    matches: list[Match] = field(repr=False)

    @property
    def planned(self) -> int:
        return len(self.record.fixtures()) * self.record.episodes

    @property
    def changed(self) -> str:
        """The settings that are not the defaults, in words."""
        return settings_text(changed_settings(game_settings(self.record.game)))

    @property
    def made_by(self) -> str:
        return f"robosoccer {self.record.release}, {text.provenance_text(self.record.provenance)}"

    @cached_property
    def _views(self) -> dict[tuple[str, str], list[Episode]]:
        """By entrant and opponent: their matches as the entrant saw them."""
        views = defaultdict(list)
        for home, away, (at_home, from_away) in sorted(
            self.matches, key=lambda match: (*match[:2], match.views[0].seed)
        ):
            views[home, away].append(at_home)
            views[away, home].append(from_away)
        return dict(sorted(views.items()))

    @cached_property
    def _metrics(self) -> dict[str, Metric]:
        return {entrant.name: self.record.metrics[entrant.sides[0]] for entrant in self.record.entrants}

    @cached_property
    def pairs(self) -> list[Row]:
        """Each entrant's score against each opponent, home and away together."""
        return [
            {"entrant": name, "against": other, "metric": self._metrics[name].label}
            | _scored(episodes, self._metrics[name])
            for (name, other), episodes in self._views.items()
        ]

    @cached_property
    def ratings(self) -> dict[str, float]:
        """In Elo points from the mean. A lead of 400 predicts ten goals to one. Only shares and rates have ratings."""
        if not all(map(is_share, self.record.metrics)) or not self.matches:
            return {}
        names = sorted({name for name, _ in self._views})
        won = np.zeros((len(names), len(names)))
        for (name, other), episodes in self._views.items():
            won[names.index(name), names.index(other)] = metric_parts(episodes, self._metrics[name])[0].sum() + _PRIOR
        strengths = choix.ilsr_pairwise_dense(won, alpha=1e-9, max_iter=10_000)  # alpha joins an unfinished league up
        return {name: round(_ELO * strength, 1) + 0.0 for name, strength in zip(names, strengths.tolist(), strict=True)}

    @cached_property
    def standings(self) -> list[Row]:
        """One for each entrant, the best of each side first, with its means for a match."""
        sides, rows = game_entry(game_settings(self.record.game)).sides, []
        for entrant in self.record.entrants:
            episodes = [one for (name, _), views in self._views.items() if name == entrant.name for one in views]
            row: Row = {"entrant": entrant.name, "side": "" if entrant.sides[1:] else sides[entrant.sides[0]].name}
            row |= {"rating": self.ratings.get(entrant.name), "metric": self._metrics[entrant.name].label}
            row |= _scored(episodes, self._metrics[entrant.name])
            row |= {name: fmean(one.tally(name) for one in episodes) for name in self._tallies if episodes}
            rows.append(row | {"trained_with": settings_text(entrant.trained_with)})
        first = ("", sides[0].name)
        return sorted(
            rows,
            key=lambda row: (row["side"] not in first, -(row["rating"] or 0), -(row["score"] or 0), row["entrant"]),
        )

    @cached_property
    def _tallies(self) -> list[str]:
        """Each side's own counts if the game keeps any, and else what the two sides share."""
        outcomes = {match.views[0].outcome for match in self.matches}
        shared = [*(name for name in ENDINGS if name in outcomes), "duration_s", "passes", "falls"]
        return list(self.matches[0].views[0].counts) or shared if self.matches else []

    def match_rows(self) -> list[Row]:
        rows = []
        for home, away, (at_home, from_away) in self.matches:
            counts = {f"home_{name}": count for name, count in at_home.counts.items()}
            counts |= {f"away_{name}": count for name, count in from_away.counts.items()}
            rows.append({"home": home, "away": away} | at_home._replace(counts=counts).to_table())
        return rows

    def tables(self) -> list[text.TextTable]:
        rows, metric = self.standings, self.record.metrics[0]
        one_metric = metric == self.record.metrics[1]
        places = {row["entrant"]: f"{place}. {row['entrant']}" for place, row in enumerate(rows, 1)}
        entrant: text.Columns = {"Entrant": lambda row: places[row["entrant"]]}
        estimate = text.beside(text.beside(text.field("score", ".2f"), text.span()), text.capped())
        table = entrant | {"Side": text.field("side"), "Rating": text.field("rating", "+.0f")}
        table |= {name.title(): text.field(name) for name in ("matches", "wins", "draws", "losses")}
        table |= {"Metric": text.field("" if one_metric else "metric")}
        table |= {text.heading(metric.label) if one_metric else "Score": estimate}
        table |= {"Trained with": text.field("trained_with")}

        cells = {(pair["entrant"], pair["against"]): estimate(pair) for pair in self.pairs}

        def against(other: str) -> text.Cell:
            return lambda row: cells.get((row["entrant"], other), "")

        cross = entrant | {place: against(name) for name, place in places.items()}
        hosts = [row for row in rows if row["side"] == rows[0]["side"]]
        means = {text.heading(text.tally_label(name)): text.field(name, ".2f") for name in self._tallies}
        rated = "Ratings are Elo points from the mean: a lead of 400 predicts a share of 10 to 1." * bool(self.ratings)
        return [
            text.text_table("Standings", rows, table, rated),
            text.text_table(
                f"{text.heading(metric.label)} of each row against each column", hosts, cross, "With 95% intervals."
            ),
            text.text_table("In the mean match", rows, entrant | means),
        ]

    def to_json(self) -> str:
        table = self.record.model_dump(mode="json", exclude={"game"})
        table |= {"game": self.record.game["name"], "settings": self.record.game, "ratings": self.ratings}
        return json.dumps(table | {"standings": self.standings, "pairs": self.pairs, "matches": self.match_rows()})

    def __str__(self) -> str:
        game = ", ".join(filter(None, [f"{self.record.game['name']} on {self.record.engine}", self.changed]))
        return "\n\n".join([f"{game}: {len(self.matches):,} matches, by {self.made_by}", *map(str, self.tables())])


def read_league(folder: str | Path) -> League:
    record = read_record(Path(folder, RECORD), "league", LeagueRecord)
    return League(Path(folder), record, read_matches(Path(folder), record))
