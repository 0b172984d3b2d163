import ast
import subprocess
import sys
from pathlib import Path

import pytest

import robosoccer
from robosoccer import RobosoccerError
from robosoccer.cli.main import COMMANDS, main
from robosoccer.policies.keepers import HoldKeepers

TINY = {"train.worlds": 16, "train.validation_episodes": 4, "train.validate_every": 300, "learner.layers": [8]}


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def modules_after(code):
    script = f"import sys\n{code}\nprint(*sys.modules)"
    return set(
        subprocess.run([sys.executable, "-c", script], check=True, capture_output=True, text=True).stdout.split()
    )


def test_importing_and_listing_load_nothing_heavy():
    loaded = modules_after(
        "import gymnasium, robosoccer, robosoccer.cli.main\n"
        "gymnasium.spec('robosoccer/FreeKick-v0'), robosoccer.envs, robosoccer.learning\n"
        "assert robosoccer.cli.main.main([]) == robosoccer.cli.main.main(['list']) == 0"
    )
    assert not loaded & {"torch", "numba", "pybullet", "scipy", "matplotlib", "optuna", "pettingzoo"}


def test_playing_never_imports_torch():
    learned = robosoccer.train("classic-keepaway/homogeneous", steps=300, overrides=TINY).folder
    loaded = modules_after(
        "import gymnasium, robosoccer\n"
        "from robosoccer.policies.catalog import policy_names\n"
        f"for name in [*policy_names(), {str(learned)!r}]:\n"
        "    limit = {'time_limit': 1}\n"
        "    robosoccer.evaluate(name, episodes=1, game=limit)\n"
        "robosoccer.watch('free-kick/scripted', game=limit, video='kick.gif', size=(64, 64), speed=8)\n"
        "gymnasium.make('robosoccer/FreeKick-v0').reset(), robosoccer.envs.keepaway_v0.env().reset()"
    )
    assert "pybullet" in loaded and not loaded & {"torch", "stable_baselines3"}


def test_every_name_loads_and_has_a_type():
    stub = ast.parse(Path(robosoccer.__file__).with_suffix(".pyi").read_text())
    typed = {node.asname for node in ast.walk(stub) if isinstance(node, ast.alias) and node.asname}
    assert typed == set(robosoccer.__all__) >= set(COMMANDS) - {"list", "calibrate", "export"} | {"export_onnx"}
    assert all(callable(getattr(robosoccer, name)) for name in typed - {"envs", "learning"})
    with pytest.raises(AttributeError, match="trian"):
        robosoccer.trian  # noqa: B018


def test_train_gives_the_run_that_the_command_gives():
    rows = []
    run = robosoccer.train("classic-keepaway/homogeneous", seed=2, steps=600, overrides=TINY, on_validation=rows.append)
    flags = [word for key, value in TINY.items() for word in (f"--{key}", str(value))]
    assert main(["train", "classic-keepaway/homogeneous", "--seed", "2", "--steps", "600", *flags]) == 0
    again = robosoccer.read_run("runs/classic-keepaway-homogeneous-2")
    assert run.folder == Path("runs/classic-keepaway-homogeneous-1") and run.config.train.seed == 2
    assert run.rows == again.rows == rows and run.policy_path.read_bytes() == again.policy_path.read_bytes()


def test_a_refused_run_leaves_no_folder():
    with pytest.raises(RobosoccerError, match="disagree"):
        robosoccer.train("free-kick/joint", steps=5, overrides={"train": {"steps": 6}})
    with pytest.raises(RobosoccerError, match="scripted"):
        robosoccer.train({"preset": "free-kick/joint"}, init="free-kick/shoot")
    assert not list(Path().glob("runs/*"))


def test_watch_takes_names_objects_and_recordings():
    by_name = robosoccer.watch("classic-keepaway/hold", record="hold.npz", episodes=2, seed=4, game={"size": 25})
    by_object = robosoccer.watch(
        HoldKeepers(), record="own.npz", episodes=2, seed=4, game={"name": "classic-keepaway", "size": 25}
    )
    replayed = []
    robosoccer.watch("hold.npz", record="copy.npz", on_episode=replayed.append)
    expected = robosoccer.evaluate("classic-keepaway/hold", episodes=2, seed=4, game={"size": 25}).episodes
    assert [take.episode for take in by_name.takes] == [take.episode for take in by_object.takes] == expected
    assert replayed == expected
    with pytest.raises(RobosoccerError, match="played already"):
        robosoccer.watch(by_name, record="other.npz", game={"size": 30})
    with pytest.raises(RobosoccerError, match="did you mean 'speed'"):
        robosoccer.watch(by_name, video="hold.mp4", sped=2)
