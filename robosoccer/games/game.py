"""What every game looks like to learners, adapters and viewers."""

from collections.abc import Callable
from enum import IntEnum
from typing import Any, Literal, NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from robosoccer.core.arrays import Bools, Floats, Ints
from robosoccer.core.errors import RobosoccerError, unknown_name
from robosoccer.games.metrics import METRICS, Metric
from robosoccer.games.settings import GameSettings

# [W, P, action_size] floats in [-1, 1] for a continuous game, [W, P] integers for a discrete one.
Actions: TypeAlias = NDArray[Any]

MAX_SEED = 2**63 - 1
TRAINING_SEEDS = 2**35  # and up: far above those that policies are scored and validated on


class Outcome(IntEnum):
    PLAYING = 0
    GOAL = 1
    LOST = 2  # an opponent touched the ball (free kick)
    TAKEN = 3  # a taker won the ball (keepaway)
    OUT = 4
    TIMEOUT = 5


class Cause(IntEnum):
    """Of a ball that is lost or taken."""

    NONE = 0
    SAVE = 1  # the keeper stopped a shot that would have gone in
    TACKLE = 2  # an opponent came to a ball that lay still, or nearly
    INTERCEPTION = 3  # an opponent cut off a pass or a shot


CAUSES = tuple(cause.name.lower() for cause in Cause if cause)
ENDINGS = tuple(outcome.name.lower() for outcome in Outcome if outcome != Outcome.PLAYING)
TALLIES = (*ENDINGS, "duration_s", "passes", "falls")  # what every episode has
_PLAYING, _TIMEOUT = int(Outcome.PLAYING), int(Outcome.TIMEOUT)  # NumPy compares with an enum far more slowly


class Arena(NamedTuple):
    """Where a game is played. It is centred on the origin."""

    kind: Literal["pitch", "square"]  # an SPL pitch with goals, or a keepaway square
    length: float  # m, along x
    width: float  # m, along y
    both_goals: bool = False  # a pitch is played towards +x alone, unless this is set

    @property
    def goal_lines(self) -> tuple[float, ...]:
        """The x of each goal that is in play."""
        return (self.length / 2, -self.length / 2)[: 1 + self.both_goals] if self.kind == "pitch" else ()


class Spec(NamedTuple):
    """The fixed facts of one side of a game, under given settings."""

    players: int  # P: robots on this side
    robots: int  # R: robots on both sides
    observation_size: int
    action_size: int  # numbers in one player's action or, if discrete, how many choices it has
    discrete: bool
    turn_based: bool  # exactly one player decides at a time; otherwise all do, every step
    timeout_truncates: bool  # TIMEOUT cuts an episode short (bootstrap from it) instead of ending it
    score: str | Metric  # a built-in metric's name, such as "goal rate" or "possession", or one's own
    reward_terms: tuple[str, ...]
    arena: Arena
    first_robot: int = 0  # this side's robots are the P from here on
    counts: tuple[str, ...] = ()  # what the task tallies during an episode, for metrics and reports
    outcomes: tuple[str, ...] = ()  # the endings that can occur, if the task says
    bounds: tuple[tuple[float, ...], tuple[float, ...]] | None = None  # lowest and highest observation, on any field
    causes: tuple[str, ...] = ()  # those of CAUSES that its referee tells apart

    @property
    def metric(self) -> Metric:
        if isinstance(self.score, Metric):
            return self.score
        if self.score not in METRICS:
            raise unknown_name("score", str(self.score), METRICS)
        return METRICS[self.score]

    @property
    def home_robots(self) -> int:
        """How many robots the first side has. They come first, and attack +x."""
        return self.first_robot or self.players


class Turn(NamedTuple):
    """Every world at its next decision or at its end. The arrays are the caller's to keep."""

    observation: Floats  # [W, P, observation_size] float32; valid for deciding players, and for all at the end
    deciding: Bools  # [W, P] whose action the next step reads; nobody's once the episode is over
    reward: Floats  # [W, P] earned by each player during this step, whether it decided or not
    team_reward: Floats  # [W] the same for one central learner
    terms: Floats  # [W, len(reward_terms)] the team reward by named term
    elapsed: Floats  # [W] s played during this step
    outcome: Ints  # [W] an Outcome; it stays until the world is reset
    time: Floats  # [W] s since the episode began
    passes: Ints  # [W] so far in the episode
    falls: Ints  # [W] so far in the episode, both sides
    counts: Floats | None = None  # [W, len(spec.counts)] so far in the episode, if the task has any
    mask: Bools | None = None  # [W, P, action_size] the choices that are open, if not all are
    timeout_truncates: bool = False  # as in the spec
    cause: Ints | None = None  # [W] a Cause, once the ball is lost or taken

    @property
    def truncated(self) -> Bools:
        """[W] the episode was cut short, so its last observation has a future to bootstrap from."""
        return (self.outcome == _TIMEOUT) & self.timeout_truncates

    @property
    def terminated(self) -> Bools:
        """[W] the episode came to its end."""
        return (self.outcome != _PLAYING) & ~self.truncated


class Snapshot(NamedTuple):
    """One world at one moment, for drawing."""

    time: float  # s
    poses: Floats  # [R, 3] x, y, heading
    ball: Floats  # [3] x, y, z
    last_touch: int  # robot, or -1
    kicks: Ints  # [R] passes and shots struck so far by each robot
    activities: tuple[str, ...]  # [R] each robot's macro action in a word or two: "walk", "kick", "hold", "fallen"
    torsos: Floats | None = None  # [R, 7] position and xyzw quaternion of the torso's frame; bullet engine only
    joints: Floats | None = None  # [R, 12] rad, in the order of nao.JOINTS; bullet engine only
    ball_orientation: Floats | None = None  # [4] xyzw; bullet engine only
    counts: Floats | None = None  # [len(spec.counts)] the first side's tallies so far
    # With a NAO's senses: [R, R + 1, 4] each robot's idea of the x, y, heading and age in s of everybody and the ball,
    beliefs: Floats | None = None
    heads: Floats | None = None  # and [R, 2] the head's angle from straight ahead and half of its field of view, rad


class Game(Protocol):
    """One side of a batch of independent worlds, with the other side's policy fixed.

    An episode depends on its seed and its actions alone.
    """

    settings: GameSettings
    engine_name: str  # "bullet", "planar" or "classic"
    worlds: int
    spec: Spec
    # If set, called as time passes inside `reset` and `step` (every 0.02 s on bullet, else every 0.1 s), from the
    # first moment of an episode to its last, so that it can take snapshots. It does not change the episode.
    on_frame: Callable[[], None] | None

    def reset(self, worlds: ArrayLike, seeds: ArrayLike) -> Turn:
        """Start new episodes in `worlds` [n] from `seeds` [n], and play each up to its first decision.

        A world can end before anyone decides. Rewards and `elapsed` are zero in the returned turn; the other worlds
        are otherwise as they were. No world is ever reset automatically.
        """

    def step(self, actions: ArrayLike) -> Turn:
        """Apply the deciding players' actions, and play every running world up to its next decision or its end.

        Worlds that are over, or were never reset, stay as they are and earn nothing.
        """

    def global_state(self) -> Floats:
        """[W, size] float32: the truth about every robot, this side's first, and the ball. For central critics."""

    def snapshot(self, world: int) -> Snapshot: ...

    def close(self) -> None: ...


def checked_starts(worlds: ArrayLike, seeds: ArrayLike, count: int) -> tuple[Ints, Ints]:
    """The arguments of `Game.reset` as int64 arrays. Kernels do not check bounds, so this does."""
    indices, numbers = np.atleast_1d(worlds), np.atleast_1d(seeds)
    if indices.ndim != 1 or indices.shape != numbers.shape:
        raise RobosoccerError(f"reset needs one seed for each world, got shapes {indices.shape} and {numbers.shape}")
    if indices.size and (indices.dtype.kind not in "iu" or indices.min() < 0 or indices.max() >= count):
        raise RobosoccerError(f"worlds must be whole numbers from 0 to {count - 1}")
    if numbers.size and (numbers.dtype.kind not in "iu" or numbers.min() < 0 or numbers.max() > MAX_SEED):
        raise RobosoccerError(f"seeds must be whole numbers from 0 to {MAX_SEED}")
    return indices.astype(np.int64), numbers.astype(np.int64)


def _finite(numbers: NDArray[Any]) -> bool:
    return np.count_nonzero(np.isfinite(numbers)) == numbers.size


def checked_actions(actions: ArrayLike, spec: Spec, deciding: Bools) -> Actions:
    """The argument of `Game.step` as int64 choices, or as float64 clipped to [-1, 1]."""
    if not np.count_nonzero(deciding):  # on small arrays, several times as fast as `any` and `all`
        raise RobosoccerError("no episode is running; call reset first")
    try:
        given = np.asarray(actions)
    except ValueError:
        raise RobosoccerError("actions must be an array, got rows of different lengths") from None
    shape = deciding.shape if spec.discrete else (*deciding.shape, spec.action_size)
    if given.shape != shape:
        raise RobosoccerError(f"actions must have shape {shape}, got {given.shape}")
    if given.dtype.kind not in "iuf" or not (_finite(given) or _finite(given[deciding])):
        raise RobosoccerError("actions must be finite numbers, not NaN, infinity or text")
    if not spec.discrete:
        return np.minimum(np.maximum(given, -1.0, dtype=np.float64, order="C"), 1.0)
    chosen = given[deciding]
    if chosen.min() < 0 or chosen.max() >= spec.action_size or (given.dtype.kind == "f" and (chosen % 1).any()):
        raise RobosoccerError(f"actions must be whole numbers from 0 to {spec.action_size - 1}")
    return np.where(deciding, given, 0).astype(np.int64, order="C")
