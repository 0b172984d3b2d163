"""The free kick is the same game with left and right changed over, so each transition can teach twice."""

import numpy as np

from robosoccer.core.errors import RobosoccerError
from robosoccer.games.free_kick.layout import ACTION_SIZE, OBSERVATION_SIZE
from robosoccer.learning.collector import Transitions
from robosoccer.policies.features import COMMON, EGOCENTRIC_SIGNS, state_signs
from robosoccer.policies.macros import action_signs, mirror_images
from robosoccer.policies.wiring import Wiring


class Mirror:
    def __init__(self, wiring: Wiring) -> None:
        if (wiring.observation_size, wiring.action_size, wiring.discrete) != (OBSERVATION_SIZE, ACTION_SIZE, False):
            raise RobosoccerError("train.mirror needs the free kick's own state and action; set it to false")
        view = state_signs()
        if wiring.team.features == "egocentric":
            view = np.concatenate([EGOCENTRIC_SIGNS[:COMMON], np.tile(EGOCENTRIC_SIGNS[COMMON:], wiring.robots)])
        self._input_signs = np.tile(view, wiring.team.meta_state)
        self._output_signs = np.tile(action_signs(), wiring.robots)
        self._choices = None
        if wiring.macros:
            self._choices = wiring.merge(mirror_images(wiring.macros)[wiring.split(np.arange(wiring.output_size))])

    def __call__(self, seen: Transitions) -> Transitions:
        return seen._replace(
            inputs=seen.inputs * self._input_signs,
            outputs=seen.outputs * self._output_signs if self._choices is None else self._choices[seen.outputs],
            next_inputs=seen.next_inputs * self._input_signs,
        )
