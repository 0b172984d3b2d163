"""Scenes: from files, built in, through reset, and saved from a recording."""

import tomllib

import gymnasium
import numpy as np
import pytest

import robosoccer
from robosoccer import RobosoccerError, make_game
from robosoccer.cli.main import main
from robosoccer.envs import soccer_v0
from robosoccer.games.registry import changed_game
from robosoccer.games.scenes import ROBOT_GAP, load_scene, scene_names
from robosoccer.learning.config import load_config

SCENE = """\
ball = { x = 1, y = [-0.5, 0.5] }
home = [{ x = 0.5, y = 0, heading = 90 }, { x = [0, 2], y = [0.5, 1] }]
away = [{ x = [0, 2], y = [0.5, 1] }, { x = 2, y = -1 }]
"""


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "Break.toml"
    path.write_text(SCENE)
    return path


def start(game, worlds=50, **settings):
    opened = make_game(game, "planar", worlds, **settings)
    opened.reset(range(worlds), range(worlds))
    return opened.state


@pytest.mark.parametrize("game", ["soccer", "free-kick"])
def test_things_start_where_the_file_says(game, file):
    state = start(game, scene=file)
    assert np.allclose(state.poses[:, 0], (0.5, 0, np.pi / 2)) and np.allclose(state.ball[:, 0], 1)
    assert -0.5 <= state.ball[:, 1].min() < -0.3 and 0.3 < state.ball[:, 1].max() <= 0.5
    places = state.robots["position"]
    assert abs(places[:, 1] - places[:, 2]).min() >= ROBOT_GAP
    assert np.allclose(np.angle(state.balls["position"] - places[:, 3]), state.poses[:, 3, 2])
    assert (start(game, 3, scene=file).poses == state.poses[:3]).all()


@pytest.mark.parametrize("name", scene_names())
def test_the_built_in_scenes_bring_their_teams_and_favour_the_attack(name):
    found, scene = robosoccer.evaluate("soccer/roles", engine="planar", game={"scene": name}), load_scene(name)
    assert (found.settings["home"], found.settings["away"]) == (len(scene.home), len(scene.away))
    assert found.mean("duration_s") == scene.game["time_limit"] and found.score > 0.6
    assert f"scene {name}" in str(found)


def test_a_corner_is_the_home_teams_whoever_would_kick_off():
    game = make_game("soccer", "planar", 2, scene="soccer/corner", time_limit=120)
    game.reset([0, 1], [0, 1])
    assert game.settings.time_limit == 120 and (game.task.rulings["takers"] == 1).all()


def test_a_setting_beside_a_scene_holds_even_at_its_default():
    game = {"scene": "soccer/penalty", "time_limit": 120}
    assert robosoccer.evaluate("soccer/idle", engine="planar", episodes=1, game=game).mean("duration_s") == 120
    assert gymnasium.make("robosoccer/Soccer-v0", engine="planar", **game).unwrapped.game.settings.time_limit == 120


def test_a_new_scene_leaves_nothing_of_the_old_one(file):
    config = load_config("soccer/self-play", {"game.scene": "soccer/corner"})
    assert load_config(config, {"game.scene": "soccer/penalty"}).game == changed_game(
        "soccer", {"scene": "soccer/penalty"}
    )
    assert changed_game(config.game, {"scene": ""}) == changed_game("soccer", {})
    table = tomllib.loads(SCENE)
    assert changed_game(config.game, {"scene": table}) == changed_game("soccer", {"scene": table})


def test_a_variant_and_a_scoring_keep_the_scene_and_not_its_file(file, tmp_path):
    config = load_config("free-kick/ippo", {"pool.variants": [{"scene": str(file)}, {}]})
    design = {"seeds": 1, "variants": [{"name": "roles", "policy": "soccer/roles"}]}
    design["scorings"] = [{"engine": "planar", "episodes": 2, "game": {"scene": str(file)}}]
    for seconds in (2, 3):
        file.write_text(SCENE + f"game.time_limit = {seconds}")
        found = robosoccer.experiment(design, tmp_path / "experiment")
        assert found.values("roles", "planar", "duration_s") == [seconds]
    file.unlink()
    assert load_config(tomllib.loads(config.to_toml())).variants[0].scene.name == "Break"


def test_a_scene_needs_no_room_for_the_usual_starts(file):
    assert np.allclose(start("free-kick", scene=file, pitch_length=5).ball[:, 0], 1)


def test_keepaway_takes_its_team_sizes_from_a_scene(file):
    found = robosoccer.evaluate("keepaway/hand-coded", engine="planar", episodes=5, game={"scene": file})
    assert (found.spec.players, found.spec.robots) == (2, 4)


def test_a_file_as_an_editor_saves_it_is_the_same_scene(file):
    clean = load_scene(file)
    file.write_bytes(b"\xef\xbb\xbf" + SCENE.upper().replace("\n", "\r\n").encode())
    assert load_scene(file) == clean and clean.name == "Break"


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("x = 2, y = -1", "x = 0.6, y = 0.1", "home robot 1 and away robot 2 overlap"),
        ("x = 1, y = [-0.5, 0.5]", "x = 3.2, y = 0", "the ball is off the pitch"),
        ("x = 1, y = [-0.5, 0.5]", "x = 1, y = [0, 2.5]", "the ball is off the pitch"),
        ("x = 1, y = [-0.5, 0.5]", "x = 0.5, y = 0.05", "home robot 1 stands on the ball"),
        ("x = 2, y = -1", "x = 9, y = -1", "away robot 2 is off the pitch"),
        ("x = 2, y = -1", "x = 3, y = 0.8", "away robot 2 and a goal post overlap"),
        ("[-0.5, 0.5]", "[0.5, -0.5]", "in that order"),
        ("x = 1,", "x = true,", "must be a number"),
        ("x = 1,", "x = nan,", "finite"),
        ("x = 1,", "x = 1, vx = 40,", "at most 3 m/s"),
        ("heading", "haeding", "heading"),
        ("ball =", "version = 2\nball =", "upgrade"),
        ("ball =", "last_touch = 4\nball =", "only 4"),
        ("ball =", "game.task = 1\nball =", "task"),
        ("ball =", "# ball =", "ball: is missing"),
    ],
)
def test_a_bad_scene_gets_one_line(old, new, cause, file, capsys):
    file.write_text(SCENE.replace(old, new))
    assert main(["evaluate", "soccer/roles", "--engine", "planar", "--game.scene", str(file)]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line and "Break" in line


def test_a_scene_is_refused_by_a_game_that_it_does_not_fit(file):
    for game, settings, cause in (
        ("soccer", {"scene": "soccer/penalty", "home": 2}, "it is 1 v 1, but the game is 2 v 1"),
        ("free-kick", {"scene": "soccer/corner"}, "only a match has a restart"),
        ("soccer", {"scene": "soccer/penalti"}, "soccer/penalty"),
        ("classic-keepaway", {"scene": file}, "scene"),
    ):
        with pytest.raises(RobosoccerError, match=cause):
            make_game(game, **settings)


def test_a_run_keeps_its_scene_when_the_file_changes(file, tmp_path):
    small = {"game.scene": str(file), "train.worlds": 8, "train.validation_episodes": 8, "learner.layers": [8]}
    run = robosoccer.train("free-kick/ippo", tmp_path / "run", steps=300, overrides=small)
    scene = load_scene(file)
    file.unlink()
    assert robosoccer.load_policy(run.folder).game.scene == scene == robosoccer.resume(run.folder).config.game.scene
    assert "scene Break, now none" in str(robosoccer.evaluate(run.folder, engine="planar", game={"scene": ""}))


def test_reset_stages_one_episode(file):
    env = gymnasium.make("robosoccer/FreeKick-v0", engine="planar")
    usual = env.reset(seed=3)[0]
    assert env.reset(seed=3, options={"scene": file})[0][:2].tolist() == [0.5, 0]
    assert (env.reset(seed=3)[0] == usual).all()
    many = gymnasium.make_vec("robosoccer/FreeKick-v0", 3, engine="planar")
    assert (many.reset(seed=3, options={"scene": file})[0][:, 0] == 0.5).all()
    match = soccer_v0.parallel_env(engine="planar")
    match.reset(options={"scene": "soccer/corner"})
    assert match.unwrapped.game.state.ball[0].tolist() == [2.85, 1.85]
    with pytest.raises(RobosoccerError, match="it is 1 v 1, but the game is 2 v 2"):
        match.reset(options={"scene": "soccer/penalty"})
    with pytest.raises(RobosoccerError, match="has no scenes"):
        gymnasium.make("robosoccer/ClassicKeepaway-v0").reset(options={"scene": file})


@pytest.mark.parametrize(
    ("policy", "settings"),
    [
        ("soccer/chasers", {"home": 3, "pitch_length": 7, "time_limit": 60}),
        ("free-kick/joint", {}),
        ("keepaway/random", {}),
    ],
)
def test_any_moment_of_a_recording_becomes_a_scene(policy, settings, tmp_path):
    recording = robosoccer.watch(policy, engine="planar", game=settings, record=tmp_path / "play.npz")
    frames, path = recording.takes[0].frames, tmp_path / "moment.toml"
    for frame in np.linspace(0, len(frames.time) - 1, 15).astype(int):
        robosoccer.watch(recording, save_scene=path, at=frames.time[frame])
        game = make_game(recording.game["name"], "planar", scene=path)
        begun = []
        game.on_frame = lambda game=game, begun=begun: begun.append(game.snapshot(0))
        game.reset([0], [0])
        assert begun[0].poses[:, :2] == pytest.approx(frames.poses[frame, :, :2], abs=0.1)
        assert begun[0].ball[:2] == pytest.approx(frames.ball[frame, :2], abs=0.002 if frame < 30 else 0.6)
        assert begun[0].last_touch == frames.last_touch[frame]


def test_a_saved_ball_rolls_on_and_an_edited_scene_is_kept(tmp_path):
    recording = robosoccer.watch("free-kick/scripted", engine="planar", record=tmp_path / "play.npz")
    frames, path = recording.takes[0].frames, tmp_path / "pass.toml"
    frame = (frames.last_touch == 0).argmax() + 3
    assert main(["watch", str(tmp_path / "play.npz"), "--save-scene", str(path), "--at", str(frames.time[frame])]) == 0
    again = robosoccer.watch("free-kick/scripted", engine="planar", game={"scene": path}, record=tmp_path / "2.npz")
    assert again.takes[0].frames.ball[5] == pytest.approx(frames.ball[frame + 5], abs=0.03)
    path.write_text(path.read_text() + "# mine\n")
    for options, cause in (({"save_scene": path, "at": 1}, "exists"), ({"at": 1}, "go together")):
        with pytest.raises(RobosoccerError, match=cause):
            robosoccer.watch(recording, **options)
    with pytest.raises(RobosoccerError, match="no moment at 99"):
        robosoccer.watch(recording, save_scene=tmp_path / "late.toml", at=99)
