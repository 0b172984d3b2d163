import numpy as np
import onnxruntime
import pytest

from robosoccer.cli.main import main
from robosoccer.core.files import write_own
from robosoccer.exporting.export import export_onnx
from robosoccer.games.catalog import make_game
from robosoccer.games.play import play
from robosoccer.games.registry import game_settings
from robosoccer.policies.catalog import learned_names, load_policy
from robosoccer.policies.learned import LearnedPolicy
from robosoccer.policies.team import TeamSettings
from robosoccer.policies.wiring import wire


class Graph:
    """A policy that plays through onnxruntime, as the manual says to."""

    def __init__(self, path, one_memory=False):
        self.session, self.one_memory = onnxruntime.InferenceSession(path), one_memory

    def join(self, game):
        self.memory = {
            given.name: np.zeros((game.worlds, *given.shape[1:]), np.float32) for given in self.session.get_inputs()[1:]
        }

    def reset(self, worlds, seeds):
        for memory in self.memory.values():
            memory[worlds] = 0

    def act(self, turn):
        action, *remembered = self.session.run(None, {"observation": turn.observation} | self.memory)
        for memory, new in zip(self.memory.values(), remembered, strict=True):
            for world, player in np.argwhere(turn.deciding[:, : memory.shape[1]]):
                memory[world, slice(None) if self.one_memory else player] = new[world, player]
        return action


def disagreements(policy, graph, settings, decisions):
    """For each of at least that many decisions in real play, by how much the graph's action is off."""
    game, gaps = make_game(settings, settings.engines[-1], 200), []
    ended, seed = np.arange(200), 0
    policy.join(game), graph.join(game)
    while len(gaps) < decisions:
        seeds, seed = seed + ended, seed + 200
        turn = game.reset(ended, seeds)
        policy.reset(ended, seeds), graph.reset(ended, seeds)
        actions = policy.act(turn)
        gaps += [np.max(gap) for gap in abs(actions - graph.act(turn))[turn.deciding]]
        ended = np.flatnonzero(game.step(actions).outcome)
    return np.array(gaps)


@pytest.mark.parametrize("name", learned_names())
def test_a_shipped_policy_and_its_graph_act_alike(tmp_path, name):
    policy = load_policy(name)
    graph = Graph(export_onnx(name, tmp_path / "team.onnx"), one_memory=policy.wiring.joint)
    gaps = disagreements(policy, graph, policy.game, 10_000)
    assert np.count_nonzero(gaps > 1e-4) <= (2 if policy.wiring.choices else 0)  # near ties
    game = make_game(policy.game, policy.game.engines[-1], 3)
    ours, theirs = (play(game, team, range(3)) for team in (policy, graph))
    assert [episode[:2] for episode in ours] == [episode[:2] for episode in theirs]
    assert [episode.duration_s for episode in ours] == pytest.approx([episode.duration_s for episode in theirs], abs=1)


@pytest.mark.parametrize(
    ("game", "team", "picks"),
    [
        ({"name": "free-kick"}, {"wrapper": "joint", "features": "egocentric", "meta_state": 2}, True),
        ({"name": "free-kick", "side": "defence"}, {"features": "egocentric", "shared": False, "meta_state": 3}, False),
        ({"name": "classic-keepaway"}, {"wrapper": "joint", "meta_state": 2}, True),
        ({"name": "classic-keepaway"}, {"features": "scaled", "shared": False, "meta_state": 2}, True),
        ({"name": "classic-keepaway", "keepers": 4, "takers": 3}, {"features": "centred"}, True),
        ({"name": "classic-keepaway"}, {"features": "centred", "shared": False, "meta_state": 3}, True),
        ({"name": "soccer", "starts": "random"}, {"wrapper": "joint", "features": "mirrored"}, True),
    ],
)
def test_macros_memory_and_masks_are_inside_the_graph(tmp_path, game, team, picks):
    settings, rng = game_settings(game), np.random.default_rng(0)
    wiring = wire(make_game(settings, settings.engines[-1]), TeamSettings(**team), picks)
    shapes = (16, wiring.input_size), (wiring.output_size, 16)
    models = [
        [(rng.normal(0, 0.3, shape).astype("f"), np.zeros(shape[0], "f")) for shape in shapes]
        for _ in range(wiring.models)
    ]
    policy = LearnedPolicy(settings, wiring, models, activation="tanh", masked=True)
    graph = Graph(export_onnx(policy, tmp_path / "team.onnx"), one_memory=wiring.joint)
    assert np.count_nonzero(disagreements(policy, graph, settings, 3000) > 1e-4) <= 2


def test_the_command_refuses_scripts_and_keeps_a_users_file(tmp_path, capsys):
    mine = tmp_path / "mine.onnx"
    mine.write_text("my own")
    assert main(["export", "keepaway/homogeneous", "--onnx", str(mine)]) == 2
    assert main(["export", "soccer/roles", "--onnx", str(tmp_path / "new.onnx")]) == 2
    assert "is scripted" in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["my own"]
    for _ in range(2):
        assert main(["export", "keepaway/homogeneous", "--onnx", str(tmp_path / "new.onnx")]) == 0


def test_a_graph_never_takes_the_place_of_a_runs_policy(tmp_path):
    write_own(path := tmp_path / "policy.safetensors", content := load_policy("keepaway/homogeneous").to_bytes())
    assert main(["export", str(tmp_path), "--onnx", str(path)]) == 2
    assert path.read_bytes() == content
