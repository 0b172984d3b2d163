"""The wheel, installed away from the checkout into a folder that it must not write to."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def run(*words, errors_too=False, **options):
    done = subprocess.run([str(word) for word in words], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr * errors_too


def files(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc"}


def fingerprint(folder):
    return {path: (path.stat().st_size, path.stat().st_mtime_ns) for path in (folder, *folder.rglob("*"))}


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    dist, site = tmp_path_factory.mktemp("dist"), tmp_path_factory.mktemp("site")
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", dist, ROOT)  # the wheel, by way of the sdist
    [wheel] = dist.glob("*-py3-none-any.whl")
    run(sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--target", site, wheel)
    modes = {path: path.stat().st_mode for path in (site, *site.rglob("*"))}
    for path, mode in modes.items():
        path.chmod(mode & ~0o222)
    yield site
    for path, mode in modes.items():
        path.chmod(mode)


def test_the_wheel_holds_the_package_and_every_asset(installed):
    expected = files(ROOT / "robosoccer") | {"_assets" / path for path in files(ROOT / "assets")}
    assert files(installed / "robosoccer") == expected


def test_it_trains_evaluates_and_records_without_writing_to_itself(installed, tmp_path):
    before = fingerprint(installed)  # permissions do not stop root, so look
    options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(installed)}}

    def robosoccer(line):
        return run(installed / "bin" / "robosoccer", *line.split(), **options)

    where = run(sys.executable, "-c", "from robosoccer.core.assets import asset; print(asset())", **options)
    assert Path(where.strip()) == installed.resolve() / "robosoccer" / "_assets"
    listed = robosoccer("list")
    learned = [f"{path.parent.name}/{path.stem}" for path in sorted(ROOT.glob("assets/policies/free-kick/*"))]
    assert all(name in listed for name in ["free-kick/joint-paper", "free-kick/teams", "soccer/self-play", *learned])

    tiny = "--steps 8 --game.time_limit 2 --train.validation_episodes 1"
    robosoccer(f"train free-kick/joint --out run --engine bullet {tiny}")  # one engine less to compile
    evaluation = json.loads(robosoccer("evaluate run --episodes 1 --json"))
    assert evaluation["engine"] == "bullet" and evaluation["episodes"][0]["duration_s"] > 0
    built_in = [*learned, "free-kick/random"][0]
    robosoccer(f"watch {built_in} --game.time_limit 1 --record kick.npz")
    assert (tmp_path / "kick.npz").stat().st_size > 1000

    first = "from robosoccer.core.geometry import wrap; wrap(1.0)"
    empty = {"cwd": tmp_path, "env": options["env"] | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}}
    assert ["compiling" in run(sys.executable, "-c", first, **empty, errors_too=True) for _ in "12"] == [True, False]
    assert fingerprint(installed) == before
