import pytest
import torch
from torchrl.envs import GymEnv, PettingZooWrapper, check_env_specs

pytestmark = pytest.mark.filterwarnings("ignore:PettingZoo in TorchRL is tested")

SHORT = {"engine": "planar", "time_limit": 3}


@pytest.mark.parametrize("numeric_info", [False, True])
@pytest.mark.parametrize(
    ("game", "options"),
    [("free-kick", SHORT | {"side": "both"}), ("soccer", SHORT), ("classic-keepaway", {"time_limit": 3})],
)
def test_the_pettingzoo_environments(player_env, game, options, numeric_info):
    players = player_env(game, numeric_info=numeric_info, **options)
    env = PettingZooWrapper(players, return_state=True, use_mask=players.turn_based, seed=0)
    check_env_specs(env)
    steps, group = env.rollout(30, break_when_any_done=False), next(iter(env.group_map))
    assert steps["next", "done"].any()
    assert not numeric_info or steps["next", group, "info", "time"].max() > 1
    if game == "soccer":
        masks = steps[group, "action_mask"]
        assert not masks.all() and torch.gather(masks, -1, steps[group, "action"][..., None]).all()


@pytest.mark.parametrize(("name", "options"), [("FreeKick", SHORT), ("ClassicKeepaway", {}), ("Soccer", SHORT)])
def test_gym_env_by_id(name, options):
    env = GymEnv(f"robosoccer/{name}-v0", **options)
    env.set_seed(0)
    assert env.rollout(200)["next", "done"][-1]
