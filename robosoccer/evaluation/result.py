"""A score, with all that says which game it is a score of."""

import json
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from robosoccer import __version__
from robosoccer.core.text import settings_text, value_text
from robosoccer.evaluation.statistics import Interval, episode_interval, is_length, is_share
from robosoccer.evaluation.text import TextTable, provenance_text, seeds_text, tally_label
from robosoccer.games import play
from robosoccer.games.game import CAUSES, ENDINGS, Spec
from robosoccer.games.play import GOALS
from robosoccer.games.provenance import Provenance

RESULTS = ("wins", "draws", "losses")


def _result(episode: play.Episode) -> str:
    """One of RESULTS for a match, and else its outcome."""
    return RESULTS[play.MATCH_RESULTS.index(episode.result)] if episode.is_match else episode.outcome


def match_results(episodes: Sequence[play.Episode]) -> dict[str, int]:
    """Nothing, unless they are matches."""
    counts = Counter(map(_result, episodes))
    return {name: counts[name] for name in RESULTS} if counts.keys() & RESULTS else {}


@dataclass(frozen=True)
class Evaluation:
    engine: str
    policy: str
    settings: dict[str, Any] = field(repr=False)  # all of the game's, with the side and the opponent spelled out
    changed: dict[str, Any]  # those that are not the defaults
    trained_with: dict[str, Any]  # what training had instead, where it differs
    changed_since_training: list[str]  # what else is no longer as the run had it, such as "the calibration"
    provenance: Provenance = field(repr=False)
    episodes: list[play.Episode] = field(repr=False)
    spec: Spec = field(repr=False)

    @property
    def game(self) -> str:
        return self.settings["name"]

    @property
    def against(self) -> str:
        """The opponent's name, or "" in a game that has its own."""
        return self.settings.get("opponents") or self.settings["against"]

    @property
    def score(self) -> float:
        return play.score(self.episodes, self.spec.metric)

    @property
    def interval(self) -> Interval:
        return episode_interval(*play.metric_parts(self.episodes, self.spec.metric), self.spec.metric)

    @property
    def outcomes(self) -> dict[str, int]:
        """How many episodes ended in each way that occurred."""
        counts = Counter(episode.outcome for episode in self.episodes)
        return {name: counts[name] for name in ENDINGS if counts[name]}

    @property
    def causes(self) -> dict[str, list[int]]:
        """The seeds of the episodes whose ball was lost to a save, a tackle or an interception."""
        found = {name: [episode.seed for episode in self.episodes if episode.cause == name] for name in CAUSES}
        return {name: seeds for name, seeds in found.items() if seeds}

    @property
    def seeds(self) -> dict[str, list[int]]:
        """Those of each outcome that occurred or, if the episodes are matches, of the wins, draws and losses."""
        found: dict[str, list[int]] = {name: [] for name in (*RESULTS, *ENDINGS)}
        for episode in self.episodes:
            found[_result(episode)].append(episode.seed)
        return {name: seeds for name, seeds in found.items() if seeds}

    @property
    def has_cap(self) -> bool:
        """Whether the time limit holds the score down. It does not bias a ratio."""
        return is_length(self.spec.metric) or (self.spec.timeout_truncates and not self.spec.metric.per)

    @property
    def capped(self) -> float:
        """The share of episodes that the time limit cut short. They count up to the limit."""
        return self.mean("timeout") if self.has_cap else 0.0

    def mean(self, name: str) -> float:
        """The mean `duration_s`, `passes` or `falls` of an episode, or of anything else that the game counts."""
        return math.fsum(episode.tally(name) for episode in self.episodes) / len(self.episodes)

    def to_json(self) -> str:
        names = "game engine policy score interval against capped settings changed trained_with changed_since_training"
        table = {name: getattr(self, name) for name in names.split()} | match_results(self.episodes)
        table |= {"metric": self.spec.metric.model_dump(), "provenance": self.provenance.model_dump()}
        table |= {"release": __version__, "seeds": self.seeds, "causes": self.causes}
        return json.dumps(table | {"episodes": [one.to_table() for one in self.episodes]})

    def __str__(self) -> str:
        metric, (low, high), results = self.spec.metric, self.interval, match_results(self.episodes)
        each = "a match" if results else "an episode"
        digits = 4 if metric.per and not is_share(metric) else 2  # a ratio such as turnovers a second is small
        aside = f"95% interval {low:.{digits}f} to {high:.{digits}f}" if low < high else "no spread to give an interval"
        aside += f"; {self.capped:.1%} of episodes capped" * self.has_cap
        trained = (
            f"{key} {value_text(was)}, now {value_text(self.settings[key])}" for key, was in self.trained_with.items()
        )
        rows = [
            ["policy", self.policy],
            ["against", self.against],
            ["game", f"{self.game} on {self.engine}"],
            ["settings", settings_text({key: value for key, value in self.changed.items() if key != "against"})],
            ["trained with", "; ".join(trained)],
            ["changed since", ", ".join(self.changed_since_training)],
            ["episodes", f"{len(self.episodes)} (seeds {self.episodes[0].seed} to {self.episodes[-1].seed})"],
            [metric.name, f"{metric.text(self.score, digits)} ({aside})"],
            ["results" if results else "outcomes", settings_text(results or self.outcomes)],
            ["losses", settings_text({name: len(seeds) for name, seeds in self.causes.items()})],
        ]
        if results:
            rows.append(["goals", "{:.2f} for and {:.2f} against, a match".format(*map(self.mean, GOALS))])
        elif not is_length(metric):
            rows.append(["duration", f"{self.mean('duration_s'):.1f} s {each}"])
        counts = [name for name in self.spec.counts if name not in GOALS or not results]
        for name in counts if results and counts else ("passes", "falls", *counts):
            rows.append([tally_label(name), f"{self.mean(name):.2f} {each}"])
        for place, (name, seeds) in enumerate(self.seeds.items()):
            rows.append(["" if place else "seeds", f"{name}: {seeds_text(seeds)}"])
        rows.append(["made by", f"robosoccer {__version__}, {provenance_text(self.provenance)}"])
        return str(TextTable("", ["", ""], [row for row in rows if row[1]]))
