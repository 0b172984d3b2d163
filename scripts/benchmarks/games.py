"""Whole games, with skills, opponents, referee, observations, resets and a scripted policy, in simulated seconds."""

from collections.abc import Iterator
from contextlib import closing
from importlib.util import find_spec
from itertools import count

import numpy as np

from benchmarks import peers
from benchmarks.naive import naive_physics
from benchmarks.race import Race, Rival, Work
from robosoccer.games.catalog import make_game
from robosoccer.games.game import Outcome
from robosoccer.policies.catalog import load_policy

WORLDS = 256
UNIT = "simulated seconds"


def playing(policy_name: str, engine: str, worlds: int, **settings: str) -> Work:
    """One decision in every world at a time, on seeds from 0 up."""
    policy, seeds = load_policy(policy_name), count()
    with closing(make_game(policy.game, engine, worlds, **settings)) as game:
        policy.join(game)
        idle, clocks = np.arange(worlds), np.zeros(worlds)
        while True:
            if len(idle):
                fresh = np.fromiter(seeds, np.int64, len(idle))
                turn, clocks[idle] = game.reset(idle, fresh), 0.0
                policy.reset(idle, fresh)
            if turn.deciding.any():
                turn = game.step(policy.act(turn))
            yield float((turn.time - clocks).sum())
            idle, clocks = np.flatnonzero(turn.outcome != Outcome.PLAYING), turn.time.copy()


def _free_kick(engine: str, worlds: int = 1) -> Work:
    return playing("free-kick/scripted", engine, worlds)


def _naive_free_kick(calls_every_step: bool) -> Work:
    work = _free_kick("bullet")
    while True:
        with naive_physics(calls_every_step):
            seconds = next(work)
        yield seconds


def bullet() -> Iterator[Race]:
    rivals = [
        Rival("naive PyBullet", _naive_free_kick(calls_every_step=True)),
        Rival("the same, with its joint calls at only 50 Hz", _naive_free_kick(calls_every_step=False)),
        Rival("dm_control soccer 2 v 2, box walkers", peers.dm_control_soccer() if find_spec("dm_control") else None),
    ]
    for worlds in (32, 128):
        work = peers.envpool_soccer(worlds) if find_spec("envpool") else None
        rivals.append(Rival(f"the same in EnvPool, {worlds} worlds", work))
    yield Race("The free kick on bullet, four robots", UNIT, _free_kick("bullet"), rivals)
    yield Race("Soccer 2 v 2 on bullet", UNIT, playing("soccer/roles", "bullet", 1), [])


def planar() -> Iterator[Race]:
    rivals = []
    for name, scripted in (("VMAS football 2 v 2, scripted opponents", True), ("the same, all at random", False)):
        rivals.append(Rival(name, peers.vmas_football(WORLDS, scripted) if find_spec("vmas") else None))
    yield Race(f"The free kick on planar, {WORLDS} worlds", UNIT, _free_kick("planar", WORLDS), rivals)
    yield Race(f"Soccer 2 v 2 on planar, {WORLDS} worlds", UNIT, playing("soccer/roles", "planar", WORLDS), [])


def senses() -> Iterator[Race]:
    for policy in ("free-kick/scripted", "keepaway/hand-coded", "soccer/roles"):
        exact = Rival("with exact senses", playing(policy, "planar", WORLDS))
        ours = playing(policy, "planar", WORLDS, senses="nao")
        yield Race(f"{policy} with a NAO's senses on planar, {WORLDS} worlds", UNIT, ours, [exact])


def classic() -> Iterator[Race]:
    ours = playing("classic-keepaway/hand-coded", "classic", WORLDS)
    yield Race(f"Classic keepaway 3 v 2, {WORLDS} worlds", UNIT, ours, [])
