"""What made a run or a score, so that unlike ones are never pooled or compared without a word.

A simulator is known by what it does, not by its source: renaming a variable changes nothing, and any change to the
geometry, the rules or the physics that moves a few seeded episodes does.
"""

import hashlib
import json
from collections.abc import Callable, Mapping
from contextlib import closing
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from robosoccer.core.arrays import Ints
from robosoccer.core.assets import asset
from robosoccer.core.plugins import load_plugin
from robosoccer.core.settings import Settings
from robosoccer.core.sources import source_hash
from robosoccer.games.catalog import load_opponent, make_game
from robosoccer.games.registry import GAMES, everybody_decides, side_entry
from robosoccer.games.settings import PLUGIN_KEYS, GameSettings, NaoGameSettings

UNKNOWN = "unknown"  # 0.1.0 did not record its plugins


class _Probe(NamedTuple):
    episodes: int = 16
    decisions: int = 25
    slack: float = 1e-4  # m by which another processor's episodes may differ
    strays: int = 0  # episodes that may differ by more


_PROBES = {
    # Contacts magnify any rounding to a millimetre, and now and then that decides a footstep.
    "bullet": _Probe(episodes=3, decisions=4, slack=0.025, strays=1),
    "planar": _Probe(strays=1),  # rounding settles a script's choice between two things that are equally good
}


class Provenance(Settings):
    engine: str
    simulator: tuple[float, ...]
    """Where things are, and what was earned, after each of a few seeded episodes of the game's scripted teams."""
    scripts: dict[str, tuple[float, ...]] = {}  # noqa: RUF012
    """The same with the built-in script that `against` names, and with keepers that all decide."""
    calibration: str = ""
    """A hash of the planar engine's numbers, if that is the engine."""
    plugins: dict[str, str] = {}  # noqa: RUF012
    """A hash of the source of each piece of the user's own code, by its setting."""
    opponent: str = ""
    """A hash of a learned opponent's weights."""

    def differences(self, other: "Provenance") -> list[str]:
        """What sets the two apart, such as "the planar simulator". Nothing, if their results can be pooled."""
        if self.engine != other.engine:
            return ["the engine"]
        found = []
        if self.calibration != other.calibration:
            found.append("the calibration")
        elif not self._alike(self.simulator, other.simulator):
            found.append(f"the {self.engine} simulator")
        else:
            shared = [name for name in self.scripts if name in other.scripts]
            found += [
                f"the play of {name}" for name in shared if not self._alike(self.scripts[name], other.scripts[name])
            ]
        if self.opponent != other.opponent:
            found.append("the opponent's weights")
        keys = sorted({*self.plugins, *other.plugins})
        return found + [f"the source of {key}" for key in keys if self.plugins.get(key) != other.plugins.get(key)]

    def _alike(self, ours: tuple[float, ...], theirs: tuple[float, ...]) -> bool:
        if len(ours) != len(theirs):
            return False
        probe = _PROBES.get(self.engine, _Probe())
        moved = np.flatnonzero(np.abs(np.subtract(ours, theirs)) > probe.slack)
        return len(set(moved // 2)) <= probe.strays  # an episode has two numbers


def provenance_of(settings: GameSettings, engine: str, plugins: Mapping[str, str] = {}) -> Provenance:
    """Of a game as it would be played now. It imports the game's plugins, and the further `plugins` by setting."""
    named = {f"game.{key}": name for key in PLUGIN_KEYS if (name := getattr(settings, key, ""))} | dict(plugins)
    opponent = load_opponent(settings) if settings.against else None
    game = _probed_game(settings)
    script, weights = getattr(opponent, "name", ""), policy_hash(opponent)
    scripts = {script: _probe(game, engine, script)} if script and not weights else {}
    if everybody_decides(settings):
        scripts["keepers that all decide"] = _probe(game, engine, moving=True)
    return Provenance(
        engine=engine,
        simulator=_probe(game, engine) + (_kicks(engine) if isinstance(settings, NaoGameSettings) else ()),
        scripts=scripts,
        calibration=_calibration(getattr(settings, "calibration", "")) if engine == "planar" else "",
        plugins={key: source_hash(load_plugin(name), name.partition(":")[0]) for key, name in named.items()},
        opponent=weights,
    )


def first_release(settings: GameSettings, engine: str, plugins: Mapping[str, str] = {}) -> Provenance:
    """For what 0.1.0 stored, which has no record of its own. `plugins` are its settings that named code."""
    table = json.loads(asset("simulators-0.1.0.json").read_bytes())[_probed_game(settings)][engine]
    named = [f"game.{key}" for key in PLUGIN_KEYS if getattr(settings, key, "")]
    return Provenance(**table, plugins=dict.fromkeys([*named, *plugins], UNKNOWN))


def policy_hash(policy: Any) -> str:
    """Of a learned policy's weights; "" for any other."""
    arrays = getattr(policy, "arrays", {})
    return _digest(b"".join(name.encode() + arrays[name].tobytes() for name in sorted(arrays))) if arrays else ""


def _probed_game(settings: GameSettings) -> str:
    return settings.name if settings.name in GAMES else next(iter(GAMES))  # a user's game has only the engine of ours


@cache
def _probe(name: str, engine: str, against: str | None = None, moving: bool = False) -> tuple[float, ...]:
    episodes, decisions, *_ = _PROBES.get(engine, _Probe())
    seeds, earned = np.arange(episodes), np.zeros(episodes)
    changes: dict[str, Any] = {"control": "all"} if moving else {}
    with closing(make_game(name, engine, episodes, against=against, **changes)) as game:
        if task := getattr(game, "task", None):
            task.start = partial(_askew, task.start)
        script = "random" if moving else side_entry(game.settings).default  # the usual team never picks a move
        team = load_opponent(game.settings.model_copy(update={"against": f"{name}/{script}"}))
        team.join(game)
        team.reset(seeds, seeds)
        turn = game.reset(seeds, seeds)
        for _ in range(decisions):
            if turn.deciding.any():
                turn = game.step(team.act(turn))
                earned += (turn.team_reward + turn.reward.mean(axis=1)) / 2
        ends = [game.snapshot(world) for world in range(episodes)]
    places = [end.ball[:2].sum() + end.poses[:, :2].mean() + end.time for end in ends]
    return _paired(places, earned)


@cache
def _kicks(name: str) -> tuple[float, ...]:
    """Lone robots kick and walk on, since a game's first seconds may hold no kick. Two only see the ball roll off."""
    from robosoccer.core.state import Command, Placement
    from robosoccer.engines.engine import make_engine

    kicks, rolling = np.array([2.0, 2.5, 3.0, 0.0, 0.0]), np.outer([0.0, 0.0, 0.0, 1.0, 1.4], [0.8, -0.6])
    worlds, command = np.arange(5), Command(5, 1)
    with closing(make_engine(name, 5, 1, ())) as engine:
        engine.place(worlds, worlds, Placement(np.tile([-0.25, 0.02, 0.1], (5, 1, 1)), np.zeros((5, 2)), rolling))
        command.walk[:], command.aim[:] = (0.15, 0.03, 0.3), 0.2
        for _ in range(45):
            command.kick[:, 0] = np.where(engine.state.kicks[:, 0], 0.0, kicks)
            engine.step(command, np.ones(5, bool))
        # Rounding moves a ball that a foot has struck by up to 0.2 m, so those count a tenth.
        rolled = np.linalg.norm(engine.state.ball, axis=1) / np.where(kicks, 10, 1)
        return _paired(rolled, engine.state.poses[:, 0, :2].sum(axis=1))


def _paired(first: ArrayLike, second: ArrayLike) -> tuple[float, ...]:
    return tuple(np.column_stack([first, second]).astype(float).round(6).ravel().tolist())


def _askew(start: Callable[[Ints, Ints], Any], worlds: Ints, seeds: Ints) -> Any:
    """Robots start exactly in line with the ball, where rounding would decide which foot goes first."""
    placement = start(worlds, seeds)
    nudges = 0.01 * np.sin(1.0 + np.arange(placement.poses.size)).reshape(placement.poses.shape)
    return placement._replace(poses=placement.poses + nudges)


def _calibration(file: str | Path) -> str:
    from robosoccer.engines.planar.calibration import stored_calibration

    return _digest(stored_calibration(str(file)).record().tobytes())


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
