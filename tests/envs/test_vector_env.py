"""`gymnasium.make_vec`, against Gymnasium's own way of running several environments."""

import gymnasium
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode

from robosoccer import RobosoccerError


def assert_same(ours, theirs, worlds):
    """Every entry of Gymnasium's info is in ours, for the `worlds` that have it."""
    for key in (key for key in theirs if not key.startswith("_")):
        if not (has := theirs[f"_{key}"] & worlds).any():
            continue
        assert ours[f"_{key}"][has].all(), key
        if isinstance(theirs[key], dict):
            assert_same(ours[key], theirs[key], has)
        else:
            assert all(np.array_equal(ours[key][i], theirs[key][i]) for i in np.flatnonzero(has)), key


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("FreeKick", {"engine": "planar", "time_limit": 3}),
        ("ClassicKeepaway", {"time_limit": 5}),
        ("Soccer", {"engine": "planar", "time_limit": 2}),
        ("Soccer", {"engine": "planar", "time_limit": 2, "home": 1}),
    ],
)
@pytest.mark.parametrize("count", [1, 4])
def test_it_plays_as_separate_environments_do(name, options, mode, count):
    ours = gymnasium.make_vec(f"robosoccer/{name}-v0", count, autoreset_mode=mode, **options)
    theirs = gymnasium.make_vec(f"robosoccer/{name}-v0", count, "sync", {"autoreset_mode": mode}, **options)
    assert type(ours).__name__ == "TeamVectorEnv" and ours.metadata["autoreset_mode"] == mode
    assert (ours.observation_space, ours.action_space) == (theirs.observation_space, theirs.action_space)
    assert np.array_equal(ours.reset(seed=3)[0], theirs.reset(seed=3)[0])
    ours.action_space.seed(0)
    alike, ends = np.ones(count, bool), 0  # several worlds draw their later seeds from one stream
    for _ in range(50):
        action = ours.action_space.sample()
        (seen, *results, info), (their_seen, *their_results, their_info) = ours.step(action), theirs.step(action)
        assert all(np.array_equal(a[alike], b[alike]) for a, b in zip(results, their_results, strict=True))
        assert_same(info, {key: their_info[key] for key in their_info if "final" in key}, alike)
        alike &= info["seed"] == their_info["seed"]
        assert np.array_equal(seen[alike], their_seen[alike]) and seen in ours.observation_space
        assert_same(info, {key: their_info[key] for key in their_info if "final" not in key}, alike)
        ends += (results[1] | results[2]).sum()
    assert ends >= count and alike.all() == (count == 1)


def test_resets_by_hand():
    env = gymnasium.make_vec("robosoccer/FreeKick-v0", 2, engine="planar", time_limit=1, autoreset_mode="Disabled")
    assert env.reset(seed=[5, 3])[1]["seed"].tolist() == [5, 3]
    assert env.step(np.zeros((2, 10)))[2].all()
    info = env.reset(seed=10, options={"reset_mask": np.array([False, True])})[1]
    assert (info["seed"][1], info["_seed"].tolist()) == (11, [False, True])
    with pytest.raises(RobosoccerError, match="environment 0 is over"):
        env.step(np.zeros((2, 10)))
    with pytest.raises(RobosoccerError, match="takes no options"):
        env.reset(options={"defender": False})


def test_stock_wrappers_and_pictures():
    env = gymnasium.make_vec("robosoccer/FreeKick-v0", 2, engine="planar", time_limit=2, render_mode="rgb_array")
    env = gymnasium.wrappers.vector.RecordEpisodeStatistics(env)
    env.reset(seed=0)
    infos = [env.step(np.zeros((2, 10)))[-1] for _ in range(5)]
    assert infos[1]["episode"]["l"].tolist() == infos[4]["episode"]["l"].tolist() == [2, 2]
    first, second = env.render()
    assert first.shape == (360, 640, 3) and (first != second).any()
    env.close()
