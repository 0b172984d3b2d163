"""The job of an experiment: finish one run, and score it in every way that is still missing."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from statistics import fmean

from robosoccer.core.records import write_record
from robosoccer.evaluation.coordination import PassWatcher
from robosoccer.evaluation.evaluate import Evaluation, open_game, score_in
from robosoccer.experiments.design import Scoring, Variant
from robosoccer.experiments.results import Score, score_path
from robosoccer.games.catalog import make_game
from robosoccer.games.play import Policy
from robosoccer.games.registry import game_settings
from robosoccer.games.settings import GameSettings
from robosoccer.jobs.training import finish_run, sole_job
from robosoccer.learning.config import Config
from robosoccer.policies.catalog import load_policy

_REPORTING_SEEDS = 2**31  # keeps scoring clear of the seeds for training and validation


def train_and_score(
    variant: Variant, config: Config | None, seed: int, folder: Path, scorings: Sequence[Scoring]
) -> None:
    with sole_job(folder):
        policy: Policy | None
        if config:
            run = finish_run(config, folder)
            policy = load_policy(run.policy_path) if run.finished or run.policy_path.exists() else None
        else:
            folder.mkdir(exist_ok=True)
            policy = load_policy(variant.policy)
        for scoring in scorings:
            if not (path := score_path(folder, variant, scoring)).exists():
                # Each seed has episodes of its own, so that the spread between runs includes the luck of the draw.
                first = seed * scoring.episodes % (_REPORTING_SEEDS - scoring.episodes)
                settings = scoring.settings(game_settings(variant.game))
                measures = (
                    _measures(policy, settings, scoring, range(first, first + scoring.episodes)) if policy else {}
                )
                write_record(path, "score", Score(first_episode=first, measures=measures))


def _measures(policy: Policy, settings: GameSettings, scoring: Scoring, seeds: range) -> dict[str, float]:
    if not scoring.coordination:
        with closing(open_game(settings, scoring.engine)) as game:
            return _counted(score_in(game, policy, seeds))
    watcher = PassWatcher()
    with closing(make_game(settings, scoring.engine)) as game:
        game.on_frame = lambda: watcher.see(game.snapshot(0))
        return _counted(score_in(game, policy, seeds, lambda _: watcher.end_episode())) | watcher.measures()


def _counted(evaluation: Evaluation) -> dict[str, float]:
    episodes, goal_rate = evaluation.episodes, evaluation.spec.score == "goal rate"
    measures = {"score": evaluation.score} | {name: evaluation.mean(name) for name in ("duration_s", "passes", "falls")}
    endings = dict.fromkeys(("goal", "lost", "out", "timeout") if goal_rate else ("taken", "out", "timeout"), 0)
    measures |= {f"share_{name}": count / len(episodes) for name, count in (endings | evaluation.outcomes).items()}
    if goals := [episode.passes for episode in episodes if episode.outcome == "goal"]:
        measures["passes_per_goal"] = fmean(goals)
    return measures
