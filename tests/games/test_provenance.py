"""What made a result: a change that moves the play is noticed, and nothing else is."""

import importlib.util
import json
import sys
from pathlib import Path

import numpy as np
import pytest

from robosoccer.core.assets import asset
from robosoccer.engines.bullet.engine import BulletEngine
from robosoccer.engines.planar.engine import PlanarEngine
from robosoccer.games import provenance
from robosoccer.games.free_kick import task as free_kick
from robosoccer.games.provenance import first_release, provenance_of
from robosoccer.games.registry import GAMES, game_settings
from robosoccer.policies.attackers import ShootingAttackers

ENGINES = {"planar": PlanarEngine, "bullet": BulletEngine}
NAO_GAMES = [name for name, entry in GAMES.items() if "planar" in entry.settings.engines]


@pytest.fixture
def changed_by(monkeypatch):
    """Give what differs in a game once `change` has been made."""

    def differences(change, engine, **table):
        settings = game_settings({"name": "free-kick"} | table)
        before = provenance_of(settings, engine)
        for probe in ("_probe", "_kicks"):
            monkeypatch.setattr(provenance, probe, getattr(provenance, probe).__wrapped__)
        change()
        return before.differences(provenance_of(settings, engine))

    return differences


def edited(function, old, new):
    """A kernel from a copy of its module with one edit."""
    source = Path(function.py_func.__code__.co_filename).read_text(encoding="utf-8")
    assert old in source
    module = importlib.util.module_from_spec(importlib.util.spec_from_loader("edited", None))
    exec(source.replace(old, new), vars(module))
    return getattr(module, function.__name__)


@pytest.mark.parametrize(("name", "engine"), [*((name, "planar") for name in NAO_GAMES), ("keepaway", "bullet")])
def test_another_processors_rounding_passes(changed_by, monkeypatch, name, engine):
    rng = np.random.default_rng(0)

    def rounded(self, worlds, seeds, start, place=ENGINES[engine].place):
        place(self, worlds, seeds, start._replace(poses=start.poses + rng.normal(0, 1e-14, start.poses.shape)))

    assert changed_by(lambda: monkeypatch.setattr(ENGINES[engine], "place", rounded), engine, name=name) == []


@pytest.mark.parametrize("engine", ENGINES)
def test_kicks_that_are_a_fifth_harder_are_noticed(changed_by, monkeypatch, engine):
    def harder(self, command, *rest, step=ENGINES[engine].step):
        command.kick *= 1.2
        step(self, command, *rest)

    found = changed_by(lambda: monkeypatch.setattr(ENGINES[engine], "step", harder), engine, name="keepaway")
    assert found == [f"the {engine} simulator"]


@pytest.mark.parametrize(
    ("old", "new", "noticed"),
    [("GOAL_REWARD = 20.0", "GOAL_REWARD = 10.0", ["the planar simulator"]), ("best_pass", "longest_pass", [])],
)
def test_a_changed_reward_is_noticed_and_a_renamed_local_is_not(changed_by, monkeypatch, old, new, noticed):
    referee = edited(free_kick.referee, old, new)
    assert changed_by(lambda: monkeypatch.setattr(free_kick, "referee", referee), "planar") == noticed


def test_a_change_to_the_script_that_is_played_against_is_noticed(changed_by, monkeypatch):
    def change():
        monkeypatch.setattr(ShootingAttackers, "act", stand_unless_passing)

    def stand_unless_passing(team, turn, act=ShootingAttackers.act):
        return act(team, turn) * team.passing

    assert changed_by(change, "planar", against="Free-Kick/Shoot") == ["the play of free-kick/shoot"]


def test_a_calibration_is_known_by_its_numbers(tmp_path):
    table = json.loads(asset("calibration.json").read_bytes())
    (tmp_path / "same.json").write_text(json.dumps(table))
    (tmp_path / "other.json").write_text(json.dumps(table | {"ball_slowing": table["ball_slowing"] * 1.01}))
    usual, same, other = (
        provenance_of(game_settings({"name": "keepaway", "calibration": file}), "planar")
        for file in ("", tmp_path / "same.json", tmp_path / "other.json")
    )
    assert (usual.differences(same), usual.differences(other)) == ([], ["the calibration"])


def test_a_learned_opponent_is_known_by_its_weights(tmp_path):
    (tmp_path / "copy").write_bytes(asset("policies", "free-kick", "joint.safetensors").read_bytes())
    joint, copy, other = (
        provenance_of(game_settings({"name": "free-kick", "against": against}), "planar")
        for against in ("free-kick/joint", tmp_path / "copy", "free-kick/independent")
    )
    assert (joint.differences(copy), joint.differences(other)) == ([], ["the opponent's weights"])


def test_classic_keepaway_is_no_longer_that_of_the_first_release():
    settings = game_settings({"name": "classic-keepaway", "size": 25})
    assert provenance_of(settings, "classic").differences(first_release(settings, "classic")) == [
        "the classic simulator"
    ]


def test_the_first_release_never_had_todays_plugin(monkeypatch):
    monkeypatch.setattr(sys.modules["__main__"], "mine", lambda state, turn: turn.reward, raising=False)
    settings = game_settings({"name": "free-kick", "reward": "__main__:mine"})
    assert "the source of game.reward" in provenance_of(settings, "planar").differences(
        first_release(settings, "planar")
    )
