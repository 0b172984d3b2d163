"""Soccer as a task: its two sides, its rewards and its clock."""

import math

import numpy as np

from robosoccer.behavior.teams import rest_in_play, two_teams
from robosoccer.core import calls
from robosoccer.core.arrays import Bools, Floats, Ints, Record, Records
from robosoccer.core.geometry import length
from robosoccer.core.leaf import leaf
from robosoccer.core.state import TICK, Command, Placement, State
from robosoccer.core.streams import Purpose, new_streams, seed_streams
from robosoccer.games.game import Actions, Arena, Outcome, Spec
from robosoccer.games.metrics import GOAL_SHARE
from robosoccer.games.scenes import Scene
from robosoccer.games.soccer import skills, tallies
from robosoccer.games.soccer.layout import COUNTS, OTHER_SIZE, OWN_SIZE, REWARD_TERMS, SKILLS
from robosoccer.games.soccer.observation import fill_mask, observe, squash
from robosoccer.games.soccer.placing import lay_out
from robosoccer.games.soccer.referee import NOTEBOOK, Call, place, watch_ball
from robosoccer.games.soccer.rules import FREE_KICK_TICKS, RULING, TICKS_PER_DECISION
from robosoccer.games.soccer.settings import SoccerSettings
from robosoccer.games.task import Verdict

_GOAL, _ADVANCE, _RACE = range(len(REWARD_TERMS))
_ADVANCE_SCALE = 0.4  # the potential of a ball on the goal line
_RACE_SCALE = 0.2  # and of an endless lead in the race to it; 2 m give half of that
_HIGHEST = 1.5  # of any number in an observation

_PROGRESS = np.dtype(
    [("ticks", "i8"), ("advance", "f8"), ("race", "f8"), ("note", NOTEBOOK), ("tally", tallies.TALLY)], align=True
)


@leaf
def _begin(
    progress: Records,
    rulings: Records,
    teams: Records,
    at_random: bool,
    streams: Ints,
    worlds: Ints,
    sides: Ints,
    poses: Floats,
    balls: Floats,
) -> None:
    """Fill `poses` [n, R, 3] and `balls` [n, 2] for new matches that `sides` [n] kick off."""
    for row, world in enumerate(worlds):
        ball = lay_out(poses[row], rulings[world], teams, sides[row], at_random, streams, world)
        balls[row, 0], balls[row, 1] = ball.real, ball.imag
        progress[world].ticks, progress[world].note.last_side = -1, sides[row]
        tallies.forget_ball(progress[world].tally)


@leaf
def _potentials(home: Record, poses: Floats, rest: complex) -> tuple[float, float]:
    """For the home team: how much nearer to the goal it attacks the ball will stop, and its lead in the race there."""
    ours = theirs = math.inf
    for i in range(len(poses)):
        distance = length(complex(poses[i, 0], poses[i, 1]) - rest)
        ours, theirs = (min(ours, distance), theirs) if i < home.end else (ours, min(theirs, distance))
    advance = (length(rest + home.goal) - length(rest - home.goal)) / (2 * home.half_length)
    return _ADVANCE_SCALE * advance, _RACE_SCALE * squash(theirs - ours, 2.0)


@leaf
def _judge(
    progress: Records,
    rulings: Records,
    counts: Floats,
    streams: Ints,
    teams: Records,
    at_random: bool,
    last_tick: int,
    robots: Records,
    balls: Records,
    active: Bools,
    verdict: tuple[Bools, Ints, Floats, Floats, Ints, Floats, Bools, Floats, Bools, Floats],
) -> None:
    deciding, outcome, reward, terms, passes, home_counts, move_ball, ball_spot, move_robot, robot_spot = verdict
    for world in range(len(active)):
        if not active[world]:
            continue
        now, ruling, everybody, ball = progress[world], rulings[world], robots[world], balls[world]
        note, in_play = now.note, now.note.call == Call.PLAY_ON
        now.ticks += 1
        if now.ticks == 0:
            note.ball = note.anchor = ball.position
            if length(ball.position - ruling.spot) > 0.01:  # a subclass has staged something other than the kick-off
                ruling.takers = ruling.indirect = ruling.ticks_left = 0
        else:
            tallies.count_tick(now.tally, counts[world], everybody, ball, teams, in_play)
        if now.ticks > 0 and in_play:
            watch_ball(note, ruling, teams, everybody, ball)
            if note.call == Call.GOAL:
                counts[world, 1 - note.side, tallies.GOALS_FOR] += 1
                counts[world, note.side, tallies.GOALS_AGAINST] += 1
                terms[world, _GOAL] -= teams[note.side].sign
        deciding_now = now.ticks % TICKS_PER_DECISION == 0
        for k in range(len(COUNTS) if deciding_now or note.call == Call.GOAL else 0):
            home_counts[world, k] = counts[world, 0, k]
        if not deciding_now:
            continue
        poses, rest = robot_spot[world], rest_in_play(teams[0], ball)
        if place(note, ruling, teams, everybody, poses, move_robot[world], at_random, streams, world):
            move_ball[world], rest = True, note.ball
            ball_spot[world, 0], ball_spot[world, 1] = rest.real, rest.imag
            tallies.forget_ball(now.tally)
        # The potentials run on through every restart, so no round of play and restart can earn anything.
        advance, race = _potentials(teams[0], poses, rest)
        terms[world, _ADVANCE], terms[world, _RACE] = advance - now.advance, race - now.race
        now.advance, now.race, passes[world] = advance, race, int(counts[world, 0, tallies.PASSES])
        for i in range(teams[0].end):
            reward[world, i] = terms[world, _GOAL] + terms[world, _ADVANCE] + terms[world, _RACE]
            deciding[world, i] = True
        if now.ticks >= last_tick:
            outcome[world] = Outcome.TIMEOUT.value


class _Team:
    """What the two sides share: each sees and acts in its own frame, through the same code."""

    def __init__(self, settings: SoccerSettings, side: int, plans: Records, rulings: Records) -> None:
        self.teams = two_teams(settings.home, settings.away, settings.pitch_length, settings.pitch_width)
        self.side, self.plans, self.rulings = side, plans, rulings
        robots = settings.home + settings.away
        size = OWN_SIZE + (robots - 1) * OTHER_SIZE
        self.spec = Spec(
            players=settings.away if side else settings.home,
            robots=robots,
            observation_size=size,
            action_size=len(SKILLS),
            discrete=True,
            turn_based=False,
            timeout_truncates=True,
            score=GOAL_SHARE.name,
            reward_terms=REWARD_TERMS,
            arena=Arena("pitch", settings.pitch_length, settings.pitch_width, both_goals=True),
            first_robot=side * settings.home,
            counts=COUNTS,
            outcomes=("timeout",),
            bounds=((-_HIGHEST,) * size, (_HIGHEST,) * size),
        )

    def observe(self, state: State) -> Floats:
        seen = np.empty((len(state.balls), self.spec.players, self.spec.observation_size), np.float32)
        observe(
            seen,
            np.empty(self.spec.robots),
            state.beliefs.robots,
            state.beliefs.balls,
            self.rulings,
            self.teams,
            self.side,
        )
        return seen

    def mask(self, state: State) -> Bools:
        mask = np.empty((len(state.balls), self.spec.players, len(SKILLS)), bool)
        fill_mask(
            mask,
            np.empty(OWN_SIZE, np.float32),
            state.beliefs.robots,
            state.beliefs.balls,
            self.rulings,
            self.teams,
            self.side,
        )
        return mask

    def act(self, state: State, actions: Actions, deciding: Bools) -> None:
        mask = self.mask(state)
        skills.choose(
            self.plans, state.beliefs.robots, state.beliefs.balls, self.teams, self.side, mask, actions, deciding
        )

    @calls.one_call
    def control(self, state: State, active: Bools, command: Command) -> calls.Call:
        return skills.control, (
            command.orders,
            self.plans,
            state.beliefs.robots,
            state.beliefs.balls,
            self.rulings,
            self.teams,
            self.side,
            active,
        )

    def activities(self, state: State, world: int) -> list[str]:
        chosen = self.plans["skill"][world, self.spec.first_robot :][: self.spec.players]
        return [SKILLS[skill].replace("_", " ") for skill in chosen]


class _Away(_Team):
    def __init__(self, settings: SoccerSettings, plans: Records, rulings: Records, counts: Floats) -> None:
        super().__init__(settings, 1, plans, rulings)
        self._counts = counts

    def results(self, verdict: Verdict) -> tuple[Floats, Floats, Floats]:
        return (-verdict.reward).take([0] * self.spec.players, axis=1), -verdict.terms, self._counts[:, 1].copy()


class Soccer(_Team):
    def __init__(self, settings: SoccerSettings, worlds: int) -> None:
        plans = np.zeros((worlds, settings.home + settings.away), skills.PLAN)
        super().__init__(settings, 0, plans, np.zeros(worlds, RULING))
        self.settings = settings
        self._counts = np.zeros((worlds, 2, len(COUNTS)))
        self._progress, self._streams = np.zeros(worlds, _PROGRESS), new_streams(worlds)
        self._at_random, self._last_tick = settings.starts == "random", round(settings.time_limit / TICK)
        self.away = _Away(settings, plans, self.rulings, self._counts)

    def start(self, worlds: Ints, seeds: Ints) -> Placement:
        """The home team kicks off for an even seed, and the away team for an odd one."""
        self.plans[worlds] = self._progress[worlds] = self._counts[worlds] = 0
        seed_streams(self._streams, worlds, seeds, Purpose.START)
        poses, balls = np.empty((len(worlds), self.spec.robots, 3)), np.empty((len(worlds), 2))
        begun = self._progress, self.rulings, self.teams, self._at_random, self._streams
        _begin(*begun, worlds, seeds % 2, poses, balls)
        return Placement(poses, balls)

    def stage(self, worlds: Ints, placement: Placement, scene: Scene) -> None:
        rulings, takers = self.rulings, {"none": 0, "home": 1, "away": -1}[scene.restart]
        rulings["spot"][worlds] = placement.ball @ (1, 1j)
        rulings["takers"][worlds] = rulings["indirect"][worlds] = takers
        rulings["ticks_left"][worlds] = FREE_KICK_TICKS * abs(takers)
        if takers or scene.last_touch >= 0:
            self._progress["note"]["last_side"][worlds] = (
                takers < 0 if takers else scene.last_touch >= self.spec.players
            )

    @calls.one_call
    def judge(self, state: State, active: Bools, verdict: Verdict) -> calls.Call:
        results = verdict.deciding, verdict.outcome, verdict.reward, verdict.terms, verdict.passes, verdict.counts
        placings = verdict.move_ball, verdict.ball_spot, verdict.move_robot, verdict.robot_spot
        notes = self._progress, self.rulings, self._counts, self._streams
        rules = self.teams, self._at_random, self._last_tick
        return _judge, (*notes, *rules, state.robots, state.balls, active, results + placings)
