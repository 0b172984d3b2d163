"""What a game offers networks in place of its raw observations. `team.features` chooses, by the registry's names.

Stored policies depend on every number, so a change needs a new name. The kernels in a `view` are also traced for ONNX
(`exporting/tracing.py`), so they choose with `a if c else b`, and never branch or index by an observed value.
"""

from typing import Any, NamedTuple

from robosoccer.core.arrays import Bools, Floats


class Context(NamedTuple):
    """What features may know beside the observation."""

    players: int
    robots: int  # that one output moves
    trained_length: float  # m, of the field that the network learned on
    length: float  # m, of the one that it plays on


class View(NamedTuple):
    """Features may turn a situation round, so that one lesson serves several. The actions are turned back."""

    features: Floats  # [n, size] float32
    mirrored: Bools | None = None  # [n] left and right are exchanged
    swapped: Bools | None = None  # [n] the two robots that the output moves are


class Features:
    """This base is `raw`: the observation as it is."""

    mirrored_signs: tuple[float, ...] = ()  # of the numbers in a continuous action, when left and right are exchanged
    mirrored_choices: tuple[int, ...] = ()  # what each discrete choice then becomes
    # If the features are a block of the player's own and then one for each teammate and each opponent: their sizes.
    blocks: tuple[int, int] | None = None

    def size(self, observation_size: int, players: int) -> int:
        """How many there are. It raises RobosoccerError for a task whose observations are not the game's."""
        return observation_size

    def view(self, seen: Floats, context: Context) -> View:
        """Of the observations `seen` [n, observation_size], which it may overwrite."""
        return View(seen)

    def past(self, now: Any, before: Any, context: Context) -> Any:
        """What a meta-state keeps of the view `before` [n, size], given the next one. It keeps to the array API."""
        return before
