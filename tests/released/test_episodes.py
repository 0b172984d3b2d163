"""Seeded episodes of each game and engine. After a change meant to move them, run scripts/record_episodes.py."""

import json
import runpy
from pathlib import Path

import pytest

SCRIPT = runpy.run_path(str(Path(__file__).parents[2] / "scripts" / "record_episodes.py"))
KEPT = json.loads(SCRIPT["FIXTURE"].read_text())
# s and m by which another processor may differ. Contacts magnify rounding.
SLACK = {"bullet": (1.0, 0.3), "planar": (1e-6, 2e-3), "classic": (1e-6, 2e-3)}


@pytest.mark.parametrize("case", SCRIPT["CASES"], ids=lambda case: f"{case[0]}-{case[1]}")
def test_seeds_play_the_episodes_that_they_did(case):
    policy, engine, *_ = case
    seconds, metres = SLACK[engine]
    for now, then in zip(SCRIPT["played"](*case), KEPT[f"{policy} on {engine}"], strict=True):
        duration, ball = pytest.approx(then["duration_s"], abs=seconds), pytest.approx(then["ball"], abs=metres)
        assert now == then | {"duration_s": duration, "ball": ball}
