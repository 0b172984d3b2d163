"""The job of an experiment: finish one run, and score it in every way that is still missing."""

from collections.abc import Mapping
from pathlib import Path
from statistics import fmean

from robosoccer import __version__
from robosoccer.core.files import leftovers
from robosoccer.core.records import write_record
from robosoccer.evaluation.coordination import PassWatcher
from robosoccer.evaluation.evaluate import evaluation_of
from robosoccer.experiments.record import Scoring, Variant
from robosoccer.experiments.results import Score
from robosoccer.games.game import ENDINGS
from robosoccer.games.play import Policy
from robosoccer.games.provenance import Provenance, policy_hash, provenance_of
from robosoccer.games.registry import default_opponent, game_settings
from robosoccer.games.settings import GameSettings
from robosoccer.jobs.training import finish_run, sole_job
from robosoccer.learning.config import Config
from robosoccer.policies.catalog import load_policy, scripted_names

_REPORTING_SEEDS = 2**31  # keeps scoring clear of the seeds for training and validation


def train_and_score(
    variant: Variant, config: Config | None, seed: int, folder: Path, scorings: Mapping[str, Scoring]
) -> None:
    """`scorings` are by the name of the file that each goes to."""
    with sole_job(folder):
        policy: Policy | None
        if config:
            run = finish_run(config, folder)
            policy = load_policy(run.policy_path) if run.finished or run.policy_path.exists() else None
        else:
            folder.mkdir(exist_ok=True)
            policy = load_policy(variant.policy)
        for leftover in leftovers(folder, scorings):
            leftover.unlink()
        for name, scoring in scorings.items():
            if not (folder / name).exists():
                # Each seed has episodes of its own, so that the spread between runs includes the luck of the draw.
                first = seed * scoring.episodes % (_REPORTING_SEEDS - scoring.episodes)
                settings, seeds = scoring.settings(game_settings(variant.game)), range(first, first + scoring.episodes)
                score = Score(
                    first_episode=first,
                    measures=_measures(policy, settings, scoring, seeds) if policy else {},
                    provenance=score_provenance(variant, scoring),
                    weights="" if config else policy_hash(policy),
                    release=__version__,
                )
                write_record(folder / name, "score", score)


def score_provenance(variant: Variant, scoring: Scoring) -> Provenance:
    """What would make that score now, with the play of a scripted variant."""
    settings = scoring.settings(game_settings(variant.game))
    made = provenance_of(settings, scoring.engine)
    if variant.policy not in scripted_names() or not default_opponent(settings):
        return made
    own = provenance_of(game_settings({"name": settings.name, "against": variant.policy}), scoring.engine)
    return made.model_copy(update={"scripts": made.scripts | own.scripts})


def _measures(policy: Policy, settings: GameSettings, scoring: Scoring, seeds: range) -> dict[str, float]:
    watcher = PassWatcher()
    see = (lambda game: watcher.see(game.snapshot(0))) if scoring.coordination else None
    found = evaluation_of(
        policy, settings, scoring.engine, seeds, on_episode=lambda _: watcher.end_episode(), on_frame=see
    )
    measures = {"score": found.score}
    if (interval := found.interval)[0] < interval[1]:
        measures["episodes_low"], measures["episodes_high"] = interval
    measures |= {name: found.mean(name) for name in ("duration_s", "passes", "falls")}
    measures |= {f"share_{name}": found.mean(name) for name in (*(found.spec.outcomes or ENDINGS), *found.outcomes)}
    measures |= {f"mean_{name}": found.mean(name) for name in found.spec.counts}
    if found.has_cap:
        measures["capped"] = found.capped
    if goals := [episode.passes for episode in found.episodes if episode.outcome == "goal"]:
        measures["passes_per_goal"] = fmean(goals)
    return measures | watcher.measures()
