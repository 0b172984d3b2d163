"""What made a run or a score, so that unlike ones are never pooled or compared without a word.

A simulator is known by what it does, not by its source: renaming a variable changes nothing, and any change to the
geometry, the rules or the physics that moves a few seeded episodes does.
"""

import hashlib
import json
from collections.abc import Mapping
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from robosoccer.core.assets import asset
from robosoccer.core.plugins import load_plugin, source_hash
from robosoccer.core.settings import Settings
from robosoccer.games.catalog import load_opponent, make_game
from robosoccer.games.registry import GAMES
from robosoccer.games.settings import PLUGIN_KEYS, GameSettings

UNKNOWN = "unknown"  # 0.1.0 did not record its plugins
# For each engine: episodes, decisions in each, and the metres by which another processor's may differ. Contacts
# magnify rounding, so bullet's are short and loosely held.
_PROBES = {"bullet": (2, 6, 0.02)}
_USUAL_PROBE = (16, 25, 1e-4)


class Provenance(Settings):
    engine: str
    simulator: tuple[float, ...]
    """Where things are after a few seeded episodes of the game's scripted teams."""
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
        elif len(self.simulator) != len(other.simulator) or not np.allclose(
            self.simulator, other.simulator, rtol=0.0, atol=_PROBES.get(self.engine, _USUAL_PROBE)[2]
        ):
            found.append(f"the {self.engine} simulator")
        if self.opponent != other.opponent:
            found.append("the opponent's weights")
        keys = sorted({*self.plugins, *other.plugins})
        return found + [f"the source of {key}" for key in keys if self.plugins.get(key) != other.plugins.get(key)]


def provenance_of(settings: GameSettings, engine: str, plugins: Mapping[str, str] = {}) -> Provenance:
    """Of a game as it would be played now. It imports the game's plugins, and the further `plugins` by setting."""
    named = {f"game.{key}": name for key in PLUGIN_KEYS if (name := getattr(settings, key, ""))} | dict(plugins)
    return Provenance(
        engine=engine,
        simulator=_probe(_probed_game(settings), engine),
        calibration=_calibration(getattr(settings, "calibration", "")) if engine == "planar" else "",
        plugins={key: source_hash(load_plugin(name), name.partition(":")[0]) for key, name in named.items()},
        opponent=policy_hash(load_opponent(settings)) if settings.against else "",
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
def _probe(name: str, engine: str) -> tuple[float, ...]:
    episodes, decisions, _ = _PROBES.get(engine, _USUAL_PROBE)
    seeds = np.arange(episodes)
    with closing(make_game(name, engine, episodes)) as game:
        team = load_opponent(game.settings.model_copy(update={"against": f"{name}/{GAMES[name].sides[0].default}"}))
        team.join(game)
        team.reset(seeds, seeds)
        turn = game.reset(seeds, seeds)
        for _ in range(decisions):
            if turn.deciding.any():
                turn = game.step(team.act(turn))
        ends = [game.snapshot(world) for world in range(episodes)]
    return tuple(round(float(end.ball[:2].sum() + end.poses[:, :2].mean() + end.time), 6) for end in ends)


def _calibration(file: str | Path) -> str:
    from robosoccer.engines.planar.calibration import stored_calibration

    return _digest(stored_calibration(str(file)).record().tobytes())


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
