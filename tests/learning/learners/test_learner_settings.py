import subprocess
import sys
from pathlib import Path

import pytest

from robosoccer.core.errors import RobosoccerError
from robosoccer.learning.learners.settings import ALGORITHMS, learner_settings


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({}, "learner.algorithm is missing"),
        ({"algorithm": "dpg"}, "did you mean 'ddpg'"),
        ({"algorithm": "ddpg", "gama": 0.9}, "did you mean 'gamma'"),
        ({"algorithm": "ddpg", "freeze": 10}, "learner.freeze is not a setting of ddpg, only of dqn"),
        ({"algorithm": "ddpg", "tau": float("nan")}, "learner.tau"),
        ({"algorithm": "dqn", "gamma": 1.01}, "learner.gamma"),
        ({"algorithm": "dqn", "layers": [30, 0]}, "learner.layers.1"),
        ({"algorithm": "dqn", "memory": 10}, r"batch \(64\) cannot be larger than memory \(10\)"),
        ({"algorithm": "dqn", "optimizer": "rmsprob"}, "did you mean 'rmsprop'"),
        ({"algorithm": "dqn", "double": True}, "set freeze"),
    ],
)
def test_a_mistake_gets_one_line_that_names_it(table, message):
    with pytest.raises(RobosoccerError, match=message) as caught:
        learner_settings(table)
    assert "\n" not in str(caught.value)


def test_letter_case_and_hyphens_do_not_matter():
    typed = learner_settings({"Algorithm": "DDPG", "Critic-Output": "ReLU"})
    assert typed == learner_settings({"algorithm": "ddpg", "critic_output": "relu"})


def test_the_manual_lists_every_setting():
    manual = (Path(__file__).parents[3] / "docs" / "learners.md").read_text(encoding="utf-8")
    assert [name for model in ALGORITHMS.values() for name in model.model_fields if f"`{name}`" not in manual] == []


def test_settings_load_neither_torch_nor_numba():
    code = "import sys; from robosoccer.learning.learners import settings; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"torch", "numba"} & set(loaded)
