"""How fast a run learned, from its validations: one number a run, so that variants can be tested on it."""

import math
from statistics import fmean

import numpy as np

from robosoccer.experiments.results import Result

SUCCESS = 0.80  # the goal rate from which a run counts as successful
PACE = ("early_score", "late_score", "training_hours")


def steps_to_success(result: Result) -> int | None:
    """At its first validation that reached SUCCESS."""
    rows = result.run.rows if result.run else []
    return next((row.steps for row in rows if row.validation_score >= SUCCESS), None)


def keepaway_pace(result: Result) -> dict[str, float]:
    """The PACE measures, as possession has no threshold of success. A run that stopped short has no last quarter."""
    if not (result.run and result.run.finished and (rows := result.run.rows)):
        return {}
    scores, quarter = [row.validation_score for row in rows], math.ceil(len(rows) / 4)
    episodes = np.diff([0, *(row.episodes for row in rows)])
    seconds = float(episodes @ [row.training_score or 0.0 for row in rows])
    return dict(zip(PACE, (fmean(scores[:quarter]), fmean(scores[-quarter:]), seconds / 3600), strict=True))
