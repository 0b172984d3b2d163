"""What the watched side saw, did and earned in an episode, as arrays for debugging and imitation learning."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from robosoccer.core.arrays import Bools, Floats
from robosoccer.games.game import Actions, Spec, Turn, checked_actions


class Decisions(NamedTuple):
    """D steps of P players. Step d leads from `observations[d]` to `observations[d + 1]`."""

    decision_time: Floats  # [D + 1] s since the episode began
    observations: Floats  # [D + 1, P, observation_size] valid for deciding players, and for all at the end
    deciding: Bools  # [D, P] whose action was read
    rewards: Floats  # [D, P]
    team_rewards: Floats  # [D]
    terms: Floats  # [D, len(reward_terms)] the team reward by named term
    truncated: Bools  # [] the episode was cut short, so its last observation has a future
    actions: Actions | None = None  # [D, P] or [D, P, action_size], 0 unless deciding; a script gives orders instead
    masks: Bools | None = None  # [D + 1, P, action_size] the choices that were open, if not all were

    @classmethod
    def of(cls, spec: Spec, turns: Sequence[Turn], actions: Sequence[Actions] | None) -> "Decisions":
        """From the D + 1 turns of a game of one world, and the D actions between them."""

        def column(name: str) -> np.ndarray:
            return np.concatenate([getattr(turn, name) for turn in turns])

        deciding, taken = column("deciding")[:-1], None
        if actions is not None:
            taken = np.zeros((len(deciding), spec.players, *[spec.action_size] * (not spec.discrete)))
            if actions:
                taken[deciding] = checked_actions(np.concatenate(actions), spec, deciding)[deciding]
            taken = taken.astype(np.int64) if spec.discrete else taken
        earned = (column(name)[1:] for name in ("reward", "team_reward", "terms"))
        masks = None if turns[0].mask is None else column("mask")
        truncated = np.array(turns[-1].truncated[0])
        return cls._make((column("time"), column("observation"), deciding, *earned, truncated, taken, masks))
