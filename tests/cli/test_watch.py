import json
import signal
import subprocess
import sys
import time
from argparse import ArgumentParser
from contextlib import closing
from importlib import import_module
from inspect import signature
from pathlib import Path

import numpy as np
import psutil
import pytest

import robosoccer
from robosoccer.cli.main import main
from robosoccer.games.catalog import make_game
from robosoccer.games.play import play
from robosoccer.policies.attackers import ShootingAttackers
from robosoccer.policies.catalog import load_policy
from robosoccer.viewer.outputs import Presentation
from robosoccer.viewer.recording.storage import load_recording
from robosoccer.viewer.render.camera import Lens
from robosoccer.viewer.render.parts import Parts
from robosoccer.viewer.render.timeline import Timeline

QUICK = "classic-keepaway/hold"
SMALL = "--size 128x72 --fps 2"


@pytest.fixture(autouse=True)
def empty_folder_and_no_display(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("DISPLAY", raising=False)


def run(words):
    return main(["watch", *words.split()])


@pytest.mark.parametrize(
    ("name", "engine", "interval"),
    [
        ("free-kick/shoot", "bullet", 0.02),
        ("free-kick/shoot", "planar", 0.1),
        ("classic-keepaway/random", "classic", 0.1),
    ],
)
def test_a_recording_holds_the_episode_that_a_headless_run_plays(name, engine, interval):
    assert run(f"{name} --engine {engine} --seed 5 --record match.npz") == 0
    recording, policy = load_recording(Path("match.npz")), load_policy(name)
    ((episode, frames, _),) = recording.takes
    with closing(make_game(policy.game, engine)) as game:
        assert play(game, policy, [4, 5])[1] == episode
        assert (game.snapshot(0).poses.astype(np.float32) == frames.poses[-1]).all()
    assert (recording.policy, recording.engine, recording.articulated) == (name, engine, engine == "bullet")
    assert (frames.time[0], frames.time[-1]) == pytest.approx((0, episode.duration_s))
    assert np.diff(frames.time) == pytest.approx(interval)
    if recording.articulated:  # the drawn robots stand on the drawn grass
        parts = Parts(recording.lineup, True)
        placed = zip(parts.meshes[:-3], parts.place(frames.at(1.0)), strict=False)
        lowest = min((part.vertices @ frame[2, :3]).min() + frame[2, 3] for part, frame in placed)
        assert lowest == pytest.approx(0, abs=0.004)


def test_a_policy_and_its_recording_give_the_same_video(capfd):
    assert run(f"{QUICK} --episodes 2 --game.size 15 --record match --video played.gif {SMALL}") == 0
    assert run(f"match --video replayed.gif {SMALL}") == 0
    assert Path("played.gif").read_bytes() == Path("replayed.gif").read_bytes()
    assert load_recording(Path("match")).lineup.arena.length == 15
    out, err = capfd.readouterr()
    assert [line.split(":")[0] for line in out.splitlines()[:6]] == [
        "settings",
        "seed 0",
        "seed 1",
        "wrote played.gif",
        "wrote match",
        "settings",
    ]
    assert err == ""


def test_episodes_are_picked_from_a_recording_and_files_of_the_same_kind_are_replaced():
    assert run(f"{QUICK} --seed 10 --episodes 3 --record all.npz") == 0
    for seed in (12, 11):
        assert run(f"all.npz --seed {seed} --episodes 1 --record one.npz --plot one.png --video one.mp4 {SMALL}") == 0
        assert [take.episode.seed for take in load_recording(Path("one.npz")).takes] == [seed]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (QUICK, "there is no display; write a file with --video"),
        ("match.npz", "there is no display; write a file with --video"),
        (f"{QUICK} --video a.avi", ".mp4 or .gif"),
        (f"{QUICK} --plot a.jpg", ".png or .pdf or .svg"),
        (f"{QUICK} --record a.mp4", "name it a.npz"),
        (f"{QUICK} --video nowhere/a.mp4", "no folder nowhere"),
        (f"{QUICK} --record .", "is a folder"),
        (f"{QUICK} --video notes.mp4", "not as robosoccer wrote it"),
        (f"{QUICK} --plot notes.svg", "not as robosoccer wrote it"),
        (f"{QUICK} --record notes.txt", "not as robosoccer wrote it"),
        (f"{QUICK} --record data.npz", "not as robosoccer wrote it"),
        (f"{QUICK} --video a.mp4 --size 641x360", "even"),
        (f"{QUICK} --video a.mp4 --size 9000x360", "from 64 to 4096"),
        (f"{QUICK} --video a.mp4 --size big", "1280x720"),
        (f"{QUICK} --video a.gif --fps 60", "at most 50"),
        (f"{QUICK} --video a.gif --speed nan", "speed"),
        (f"{QUICK} --video a.gif --camera brodcast", "did you mean 'broadcast'"),
        (f"{QUICK} --plot a.png --fps 10", "no video was asked for"),
        (f"{QUICK} --plot a.png --episodes 17", "at most 16"),
        (f"{QUICK} --record a.npz --episodes 0", "episodes: input should be greater than or equal to 1"),
        (f"{QUICK} --record a.npz --seed -1", "seed: input should be greater than or equal to 0"),
        (f"{QUICK} --record a.npz --seed {2**63 - 1} --episodes 2", "seeds must be from 0"),
        (f"{QUICK} --plot thesis.pdf", "not as robosoccer wrote it"),
        (f"{QUICK} --plot {'a' * 300}.png", "File name too long"),
        (f"{QUICK} --plot a.png --size 640x360", "size applies to a video or the window"),
        (f"{QUICK} --record a.npz --speed 2", "speed applies to a video or the window"),
        (f"{QUICK} --record a.npz --camera top", "camera applies to a video or the window"),
        (f"{QUICK} --record a.npz --against keepaway/takers", "opponents built in"),
        ("match.npz --video a.mp4 --against keepaway/takers", "do not apply"),
        (f"{QUICK} --record a.npz --engine bullet", "does not run on bullet"),
        (f"{QUICK} --record a.npz --game.keepres 3", "did you mean 'keepers'"),
        ("match.npz --video a.mp4 --outcome won", "choose from goal, lost, taken, out, timeout"),
        ("match.npz --video a.mp4 --outcome timeout", "no recorded episode has the outcome timeout ("),
        ("missing.npz --video a.mp4", "cannot read missing.npz"),
        ("data.npz --video a.mp4", "not a robosoccer recording"),
        ("match.npz --video a.mp4 --game.size 3", "do not apply"),
        ("match.npz --video a.mp4 --seed 9", "no seed 9"),
        ("match.npz --video a.mp4 --episodes 2", "only 1"),
        ("match.npz --record ./match.npz", "the recording being read"),
    ],
)
def test_a_mistake_gets_one_line_before_anything_is_played_or_written(words, cause, monkeypatch, capfd):
    run(f"{QUICK} --record match.npz")
    np.savez("data.npz", results=[1, 2])
    for name in ("notes.mp4", "notes.svg", "notes.txt"):
        Path(name).write_text("my notes")
    Path("thesis.pdf").write_text("%PDF-1.7 my thesis")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    capfd.readouterr()
    monkeypatch.setattr("robosoccer.games.catalog.make_game", lambda *_, **__: pytest.fail("it began to play"))
    assert run(words) == 2
    out, err = capfd.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert cause in err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize("flag", ["--record a.npz", "--plot a.svg", f"{SMALL} --video a.gif"])
def test_a_file_of_ours_that_the_user_changed_is_kept(flag, capfd):
    assert run(f"{QUICK} {flag}") == 0
    path = Path(flag.split()[-1])
    path.write_bytes(edited := path.read_bytes() + b"\n")
    assert run(f"{QUICK} {flag}") == 2
    assert path.read_bytes() == edited


@pytest.mark.parametrize(
    ("program", "cause"), [("/no/ffmpeg", "No such file"), ("/", "Permission denied"), ("true", "it is not ffmpeg")]
)
def test_a_wrong_ffmpeg_is_named_before_anything_is_played(program, cause, monkeypatch, capfd):
    monkeypatch.setenv("IMAGEIO_FFMPEG_EXE", program)
    assert run(f"{QUICK} --video a.mp4 --record a.npz") == 2
    out, err = capfd.readouterr()
    assert (out, err.count("\n"), list(Path().iterdir())) == ("", 1, [])
    assert f"ffmpeg at {program}, which IMAGEIO_FFMPEG_EXE names: {cause}" in err


def test_sigterm_leaves_no_partial_video_and_no_encoder():
    script = f"import robosoccer; robosoccer.watch({QUICK!r}, video='a.mp4', size=(320, 180), speed=0.05, fps=120)"
    with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.DEVNULL) as watching:
        while not list(Path().glob(".a.*.partial.mp4")):
            assert watching.poll() is None
            time.sleep(0.05)
        (encoder,) = psutil.Process(watching.pid).children()
        watching.send_signal(signal.SIGTERM)
    assert watching.returncode != 0
    assert (list(Path().iterdir()), encoder.is_running()) == ([], False)


def test_the_command_and_the_recording_say_what_differs_from_the_default_and_from_training(capfd):
    assert run("classic-keepaway/homogeneous --game.size 25 --record a.npz") == 0
    said = capfd.readouterr().out.splitlines()[:-1]
    assert said[:2] == ["settings: size 25", "trained with: size 20"]
    assert run("a.npz --record b.npz") == 0
    assert capfd.readouterr().out.splitlines()[:-1] == said


def test_either_side_is_watched_against_a_name_or_an_object():
    assert run("free-kick/defence-basic --against free-kick/shoot --engine planar --record a.npz") == 0
    defence = load_recording(Path("a.npz"))
    assert (defence.against, defence.lineup.side, defence.lineup.metric.name) == ("free-kick/shoot", 1, "stop rate")
    steps = defence.takes[0].decisions  # a script gives orders, not actions
    assert (steps.actions, steps.observations.shape[1]) == (None, 2)
    by_object = robosoccer.watch(
        "free-kick/defence-basic", against=ShootingAttackers(), engine="planar", record="b.npz"
    )
    assert by_object.notes() == ["settings: side defence, against ShootingAttackers"]
    attack = robosoccer.watch("free-kick/shoot", engine="planar", record="c.npz")
    assert attack.against == "free-kick/defence-basic"
    for other in (by_object, attack):
        assert (other.takes[0].frames.ball == defence.takes[0].frames.ball).all()


def test_an_outcome_picks_the_episodes_that_evaluate_ends_so():
    name = "classic-keepaway/random"
    out = [one for one in robosoccer.evaluate(name, seed=3, episodes=40).episodes if one.outcome == "out"][:2]
    assert len(out) == 2 and out[1].seed > 4
    assert run(f"{name} --seed 3 --episodes 2 --outcome OUT --record a.npz") == 0
    assert run(f"{name} --seed 3 --episodes {out[1].seed} --record all.npz") == 0
    assert run("all.npz --outcome out --episodes 2 --record b.npz") == 0
    for file in ("a.npz", "b.npz"):
        assert [take.episode for take in load_recording(file).takes] == out


def test_a_match_is_picked_by_its_result_and_a_hopeless_search_ends(monkeypatch, capfd):
    words = "soccer/idle --against soccer/roles --engine planar --game.time_limit 30 --record a.npz --outcome"
    assert run(f"{words} lost") == 0
    counts = load_recording("a.npz").takes[0].episode.counts
    assert counts["goals_for"] < counts["goals_against"]
    monkeypatch.setattr("robosoccer.viewer.watch.MAX_SKIPPED", 2)
    assert (run(f"{words} won"), run(f"{words} timeout")) == (2, 2)
    hopeless, impossible = capfd.readouterr().err.splitlines()
    assert "no episode has the outcome won among 2 in a row" in hopeless
    assert impossible.endswith("choose from won, drew, lost")


@pytest.mark.parametrize(
    ("name", "engine", "changes", "truncated"),
    [
        ("free-kick/scripted", "planar", {}, False),
        ("classic-keepaway/random", "classic", {}, False),
        ("keepaway/hand-coded", "planar", {"time_limit": 2}, True),
        ("soccer/roles", "planar", {"time_limit": 5, "home": 3}, None),
    ],
)
def test_recorded_actions_replay_to_the_recorded_observations_and_rewards(name, engine, changes, truncated):
    returned = robosoccer.watch(name, engine=engine, game=changes, seed=2, record="a.npz")
    recording = robosoccer.load_recording("a.npz")
    steps = recording.takes[0].decisions
    np.testing.assert_equal(steps, returned.takes[0].decisions)
    with closing(make_game(load_policy(name).game, engine, **changes)) as game:
        turns = [game.reset([0], [2]), *(game.step(actions[None]) for actions in steps.actions)]
    assert turns[-1].outcome[0] and steps.truncated == turns[-1].truncated[0]
    assert truncated in (None, steps.truncated)
    assert recording.reward_terms == game.spec.reward_terms
    for field, stored, rows in [
        ("time", steps.decision_time, turns),
        ("observation", steps.observations, turns),
        ("deciding", steps.deciding, turns[:-1]),
        ("reward", steps.rewards, turns[1:]),
        ("team_reward", steps.team_rewards, turns[1:]),
        ("terms", steps.terms, turns[1:]),
        *[("mask", steps.masks, turns)] * (turns[0].mask is not None),
    ]:
        np.testing.assert_array_equal(stored, [getattr(turn, field)[0] for turn in rows])


def test_a_policy_that_writes_to_its_arrays_leaves_the_recording_true():
    class Scribbler(Statues):
        def act(self, turn):
            turn.observation[:] = 99
            self.actions[:] = turn.time / 10
            return self.actions

    game = {"name": "free-kick", "time_limit": 2}
    steps = robosoccer.watch(Scribbler(), game=game, engine="planar", record="a.npz").takes[0].decisions
    assert steps.observations.max() < 99
    assert steps.actions[:, 0, 0] == pytest.approx(steps.decision_time[:-1] / 10)


OWN_GAME = """
import numpy as np
from robosoccer import Metric
from robosoccer.games.free_kick.settings import FreeKickSettings
from robosoccer.games.free_kick.task import FreeKick

class Patience(FreeKick):
    def __init__(self, settings, worlds):
        super().__init__(FreeKickSettings(time_limit=2), worlds)
        self.spec = self.spec._replace(score=Metric(name="waiting", of=("waited_s",), unit="s"), counts=("waited_s",))

    def judge(self, state, active, verdict):
        super().judge(state, active, verdict)
        verdict.counts[:, 0] = state.time
"""


class Statues:
    def join(self, game):
        self.actions = np.zeros((1, game.spec.players, game.spec.action_size))

    def reset(self, worlds, seeds): ...

    def act(self, turn):
        return self.actions


def test_a_users_game_is_shown_by_its_own_metric_and_replayed_without_its_code(monkeypatch, capfd):
    Path("patience_game.py").write_text(OWN_GAME)
    monkeypatch.syspath_prepend(Path.cwd())
    game = {"name": "patience", "task": "patience_game:Patience"}
    robosoccer.watch(Statues(), against=Statues(), game=game, engine="planar", record="a.npz")
    del sys.modules["patience_game"]
    assert run(f"a.npz --plot a.png --video a.gif {SMALL}") == 0
    assert "patience_game" not in sys.modules
    said = [
        "settings: task patience_game:Patience, against Statues",
        "seed 0: timeout after 2.0 s, 0 passes; waited 2 s",
    ]
    assert capfd.readouterr().out.splitlines()[:2] == said
    caption = Timeline(load_recording(Path("a.npz"))).moment(0, 2.0, "top", Lens(1, 1, 1))[2]
    assert caption.score == "waited 2 s   waiting 2.0 s"
    with np.load("a.npz") as archive:
        assert json.loads(str(archive["header"]))["game"]["task"] == ""


def test_a_run_with_its_own_opponents_is_refused_until_they_are_named_again_or_dropped(monkeypatch, capfd):
    Path("watched_statues.py").write_text("def stand(state, command):\n    command.walk[:, 2:] = 0\n")
    monkeypatch.syspath_prepend(Path.cwd())
    policy = load_policy("free-kick/joint")
    policy.provenance["config"]["game"]["opponents"] = "watched_statues:stand"
    monkeypatch.setattr("robosoccer.policies.catalog.load_policy", lambda _: policy)
    words = "mine --engine planar --game.time_limit 1 --record a.npz"
    assert run(words) == 2
    assert "--game.opponents watched_statues:stand" in capfd.readouterr().err
    assert "watched_statues" not in sys.modules
    assert run(f"{words} --game.opponents watched_statues:stand") == 0
    assert load_recording("a.npz").against == "watched_statues:stand"
    assert main(["watch", *words.split(), "--game.opponents", ""]) == 0
    assert load_recording("a.npz").trained_with["opponents"] == "watched_statues:stand"


@pytest.mark.parametrize("command", ["train", "evaluate", "watch", "league"])
def test_every_option_of_a_command_is_a_keyword_of_its_function(command):
    parser = ArgumentParser()
    import_module(f"robosoccer.cli.{command}").add_arguments(parser)
    options = {action.dest for action in parser._actions} - {"help", "json", "resume"}  # a method, and a function
    keywords = {*signature(getattr(robosoccer, command)).parameters}
    assert options - keywords == ({*Presentation.model_fields} if command == "watch" else set())


def test_a_video_prints_only_its_result_and_needs_no_torch():
    words = f"watch free-kick/shoot --game.time_limit 1 --video a.mp4 {SMALL}".split()
    script = f"import sys; from robosoccer.cli.main import main; sys.exit(main({words}) or 'torch' in sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert done.stdout == "settings: time_limit 1\nseed 0: timeout after 1.0 s, 0 passes\nwrote a.mp4\n"
    assert all("compiling" in line for line in done.stderr.splitlines())
