"""The senses of a batch of worlds: the true `State` goes in at every tick, and each robot's `Beliefs` come out.

Each robot has a random stream for each thing, so what it cannot see or hear of has no effect on it at all.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from robosoccer.core.arrays import Bools, Floats, Ints, Record, Records
from robosoccer.core.calls import Call
from robosoccer.core.geometry import dot, wrap
from robosoccer.core.state import BALL, ROBOT, TICK, Beliefs, Command, Motion, State
from robosoccer.core.streams import Purpose, bell, new_streams, seed_streams
from robosoccer.senses import camera, tracking
from robosoccer.senses.camera import Eye
from robosoccer.senses.inlined import inlined
from robosoccer.senses.radio import broadcast
from robosoccer.senses.records import MIND, ROBOT_TICKS, SIGHT, TRACK, UNKNOWN, figures_of
from robosoccer.senses.settings import SenseSettings

_DRIFT_TIME = 8.0  # s in which an error in the own pose is mostly replaced by another
_KEPT = math.exp(-ROBOT_TICKS * TICK / _DRIFT_TIME)
_FELT = 0.4  # m within which sonar and the arms tell of another robot, on any side
_NEAR = 1.0  # m within which a thing cannot be overlooked for long
_GHOST_LOOKS, _SWEEP_TICKS = 2, 30  # after which a robot, and the ball, is given up for not being there
_SURELY_ROLLING = 0.3  # m/s; a slower ball counts as still while its speed may be noise
_FIRST_LOOKS = 3  # sightings of each thing while robots wait for the whistle
_FACING_ERROR = 15.0  # times `sight_error`, for the heading of another robot


class _Memory(NamedTuple):
    sights: Records  # [W, delay + 1, R + 1] the last ticks, as a ring; the ball comes last
    tracks: Records  # [W, R, R + 1]
    minds: Records  # [W, R]
    ticks: Ints  # [W]
    streams: Ints  # [W R (R + 1)]
    figures: Records  # [1]


class _Output(NamedTuple):
    robots: Records  # as in `Beliefs`
    balls: Records
    seen: Bools
    age: Floats
    head: Floats
    orders: Records  # [W, R]


@inlined
def _note(sight: Record, robot: Record) -> None:
    sight.position, sight.facing, sight.heading, sight.motion = (
        robot.position,
        robot.facing,
        robot.heading,
        robot.motion,
    )


@inlined
def _know_self(track: Record, robot: Record) -> None:
    _note(track, robot)
    track.variance, track.age = 0.0, 0


@inlined
def _note_all(sights: Records, robots: Records, ball: Record) -> None:
    for i in range(len(robots)):
        _note(sights[i], robots[i])
    sights[len(robots)].position = ball.position


@inlined
def _drift(mind: Record, kept: float, figures: Record, streams: Ints, stream: int) -> None:
    fresh = math.sqrt(1 - kept * kept)
    step = complex(bell(streams, stream), bell(streams, stream))
    mind.shift = kept * mind.shift + fresh * figures.position_error * step
    mind.heading_error = kept * mind.heading_error + fresh * figures.heading_error * bell(streams, stream)
    mind.twist = camera.rotation(mind.heading_error)


@inlined
def _find_ball(eye: Eye, ball: Record, mind: Record, sights: Records, figures: Record, streams: Ints) -> bool:
    thing = len(sights) - 1
    if camera.finds(eye, sights, thing, figures.ball_range, figures.occlusion, streams):
        tracking.see_ball(ball, mind, camera.sighting(eye, sights, thing, figures.sight_error, streams))
        return True
    ball.age, mind.ball_unseen = ball.age + 1, mind.ball_unseen + 1
    ball.missed += not eye.blind and dot(ball.position - eye.place, ball.position - eye.place) < _NEAR**2
    if ball.missed > _SWEEP_TICKS:
        tracking.put_behind(ball, mind, eye.place, eye.facing)
    return False


@inlined
def _find_robots(eye: Eye, tracks: Records, sights: Records, figures: Record, streams: Ints, seen: Bools) -> None:
    for other in range(len(sights) - 1):
        if other == eye.robot:
            continue
        track, sight = tracks[other], sights[other]
        felt = dot(sight.position - eye.place, sight.position - eye.place) < _FELT**2
        seen[other] = felt or camera.finds(eye, sights, other, figures.robot_range, figures.occlusion, streams)
        if seen[other]:
            tracking.see_robot(track, camera.sighting(eye, sights, other, figures.sight_error, streams))
            turn = _FACING_ERROR * figures.sight_error * bell(streams, eye.stream + other)
            track.facing, track.heading = sight.facing * camera.rotation(turn), sight.heading + turn
            track.motion = sight.motion if sight.motion >= Motion.FALLEN else Motion.STANDING.value
            continue
        believed = track.position - eye.place
        if dot(believed, believed) < (_NEAR if camera.in_view(eye, believed) else _FELT) ** 2:
            track.missed += 1
            if track.missed > _GHOST_LOOKS:
                tracking.put_aside(track, eye.place, eye.facing)


@inlined
def _on_field(point: complex, robot: Record, mind: Record) -> complex:
    """Where a remembered `point` lies on the field, as the robot takes that to lie."""
    return complex(robot.position + mind.shift + mind.twist * (point - robot.position))


@inlined
def _believe_robots(robots: Records, ages: Floats, tracks: Records, robot: Record, mind: Record) -> None:
    for other in range(len(robots)):
        track, believed = tracks[other], robots[other]
        believed.position, believed.facing = _on_field(track.position, robot, mind), mind.twist * track.facing
        believed.heading, believed.motion = wrap(track.heading + mind.heading_error), track.motion
        ages[other] = track.age * TICK


@inlined
def _believe_own(
    out: _Output, world: int, me: int, ball: Record, robot: Record, mind: Record, delay: int, last_touch: int
) -> None:
    """Write out what robot `me` believes of itself and of the `ball`."""
    own, believed, order = out.robots[world, me, me], out.balls[world, me], out.orders[world, me]
    own.position, own.heading = robot.position + mind.shift, wrap(robot.heading + mind.heading_error)
    own.facing, own.velocity = mind.twist * robot.facing, mind.twist * robot.velocity
    own.turn_rate, own.motion, own.kicks = robot.turn_rate, robot.motion, robot.kicks
    own.touched, own.listening, own.failed_tries = robot.touched, robot.listening, robot.failed_tries
    rolling = dot(mind.ball_velocity, mind.ball_velocity) > min(4 * mind.speed_variance, _SURELY_ROLLING**2)
    velocity = mind.ball_velocity if rolling else 0j
    position = ball.position + velocity * (delay * TICK)
    believed.position, believed.velocity = _on_field(position, robot, mind), mind.twist * velocity
    believed.last_touch = min(last_touch, 0)  # the referee says that the ball is in play, but not who touched it
    out.age[world, me, -1], out.head[world, me] = ball.age * TICK, mind.head
    # A footstep begins half a tick from now, on average.
    order.believes, order.ball, order.ball_velocity = True, position + 0.5 * TICK * velocity, velocity
    order.heading_error = mind.heading_error


@inlined
def _perceive(memory: _Memory, out: _Output, robots: Records, balls: Records, active: Bools) -> None:
    figures, streams, count, ring = memory.figures[0], memory.streams, robots.shape[1], memory.sights.shape[1]
    for world in range(len(active)):
        if not active[world]:
            continue
        memory.ticks[world] += 1
        tick, everybody = memory.ticks[world], robots[world]
        _note_all(memory.sights[world, tick % ring], everybody, balls[world])
        sent = int(tick * figures.messages + 1e-6)
        if sent > int((tick - 1) * figures.messages + 1e-6):
            for first, end in ((0, figures.home), (figures.home, count)):
                if end > first:
                    sender = first + sent % (end - first)
                    broadcast(memory.tracks[world], memory.minds[world], everybody, sender, figures)
        sights = memory.sights[world, (tick + 1) % ring]
        for me in range(count):
            robot, mind, tracks = everybody[me], memory.minds[world, me], memory.tracks[world, me]
            tracking.roll_on(tracks[count], mind)
            camera.turn_head(mind, robot, tracks[count].position, figures)
            eye = camera.eye_of(robot, me, (world * count + me) * (count + 1), mind.head, figures.view_cosine)
            out.seen[world, me, count] = _find_ball(eye, tracks[count], mind, sights, figures, streams)
            if tick % ROBOT_TICKS == 0:
                if robot.motion != Motion.STANDING:
                    _drift(mind, _KEPT, figures, streams, eye.stream + me)
                for other in range(count):
                    tracking.stand_on(tracks[other])
                _know_self(tracks[me], robot)
                _find_robots(eye, tracks, sights, figures, streams, out.seen[world, me])
                _believe_robots(out.robots[world, me], out.age[world, me], tracks, robot, mind)
            _believe_own(out, world, me, tracks[count], robot, mind, figures.delay, balls[world].last_touch)


@inlined
def _look_round(memory: _Memory, out: _Output, robots: Records, balls: Records, placed: Bools, told: Bools) -> None:
    """The `placed` [W, R] robots wait for the whistle: they look as far round as the head goes, and tell their teams.

    In the worlds that are `told` [W], the referee says where it has put the ball.
    """
    figures, streams, count = memory.figures[0], memory.streams, robots.shape[1]
    cosine = math.cos(min(figures.half_view + (camera.HEAD_RANGE if figures.head_step else 0.0), math.pi))
    for world in range(len(balls)):
        changed = told[world]
        for me in range(count):
            changed |= placed[world, me]
        if not changed:
            continue
        everybody, sights = robots[world], memory.sights[world, (memory.ticks[world] + 1) % memory.sights.shape[1]]
        for past in memory.sights[world]:
            for me in range(count):
                if placed[world, me]:
                    _note(past[me], everybody[me])
            if told[world]:
                past[count].position = balls[world].position
        for me in range(count):
            robot, mind, tracks = everybody[me], memory.minds[world, me], memory.tracks[world, me]
            _know_self(tracks[me], robot)
            if told[world]:
                tracking.know_ball(tracks[count], mind, balls[world].position, figures.position_error**2)
            if placed[world, me]:
                eye = camera.eye_of(robot, me, (world * count + me) * (count + 1), 0.0, cosine)
                _drift(mind, 0.0, figures, streams, eye.stream + me)
                for _ in range(_FIRST_LOOKS):
                    out.seen[world, me, count] = _find_ball(eye, tracks[count], mind, sights, figures, streams)
                    _find_robots(eye, tracks, sights, figures, streams, out.seen[world, me])
        for me in range(count):
            if placed[world, me] and figures.messages:
                broadcast(memory.tracks[world], memory.minds[world], everybody, me, figures)
        for me in range(count):
            robot, mind, tracks = everybody[me], memory.minds[world, me], memory.tracks[world, me]
            if placed[world, me] and figures.head_step:
                mind.head = camera.towards(robot, tracks[count].position, 0.0)
            _believe_robots(out.robots[world, me], out.age[world, me], tracks, robot, mind)
            _believe_own(out, world, me, tracks[count], robot, mind, figures.delay, balls[world].last_touch)


class Perception:
    """It gives `state` beliefs of its own, and tells the footstep planner of them through `command`."""

    def __init__(self, settings: SenseSettings, state: State, command: Command, home: int) -> None:
        (worlds, count), figures = state.robots.shape, figures_of(settings, home)
        self._state = state
        self._memory = _Memory(
            sights=np.zeros((worlds, figures["delay"].item() + 1, count + 1), SIGHT),
            tracks=np.zeros((worlds, count, count + 1), TRACK),
            minds=np.zeros((worlds, count), MIND),
            ticks=np.zeros(worlds, np.int64),
            streams=new_streams(worlds * count * (count + 1)),
            figures=figures,
        )
        self._blank = np.zeros((count, count + 1), TRACK)  # whatever nobody has seen is guessed on the centre spot
        self._blank["facing"], self._blank["variance"] = 1.0, UNKNOWN
        beliefs = state.beliefs = Beliefs(np.zeros((worlds, count, count), ROBOT), np.zeros((worlds, count), BALL))
        self._out = _Output(beliefs.robots, beliefs.balls, beliefs.seen, beliefs.age, beliefs.head, command.orders)

    def reset(self, worlds: Ints, seeds: Ints) -> None:
        """Begin afresh in `worlds` [n], which have just been laid out."""
        memory, placed = self._memory, np.zeros(self._state.robots.shape, bool)
        streams = memory.streams.reshape(len(placed), -1)
        seed_streams(memory.streams, worlds * streams.shape[1], seeds, Purpose.SENSES)
        streams[worlds] = streams[worlds, :1] + (np.arange(streams.shape[1], dtype=np.uint64) << np.uint64(48))
        memory.tracks.view(np.uint8)[worlds] = self._blank.view(np.uint8)  # far quicker than field by field
        memory.minds.view(np.uint8)[worlds] = memory.ticks[worlds] = 0
        placed[worlds] = True
        memory.sights["position"][worlds, :, -1] = self._state.balls["position"][worlds, None]
        _look_round(memory, self._out, self._state.robots, self._state.balls, placed, np.zeros(len(placed), bool))

    def after_placing(self, robots: Bools, balls: Bools) -> None:
        """The referee has moved these `robots` [W, R] and `balls` [W]."""
        self._memory.tracks["variance"][..., :-1][robots] = UNKNOWN
        _look_round(self._memory, self._out, self._state.robots, self._state.balls, robots, balls)

    def shown(self, world: int) -> dict[str, Any]:
        """A snapshot's `beliefs` and `heads`."""
        beliefs = self._state.beliefs
        ball = np.pad(beliefs.ball[world, :, None], ((0, 0), (0, 0), (0, 1)))
        return {
            "beliefs": np.dstack([np.hstack([beliefs.poses[world], ball]), beliefs.age[world]]),
            "heads": np.column_stack(np.broadcast_arrays(beliefs.head[world], self._memory.figures["half_view"])),
        }

    def tick(self, active: Bools) -> Call:
        return _perceive, (self._memory, self._out, self._state.robots, self._state.balls, active)
