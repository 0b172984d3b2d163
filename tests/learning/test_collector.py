"""Staged games, where every transition can be worked out in advance."""

import numpy as np
import pytest

from robosoccer.games.features import Features
from robosoccer.games.game import Outcome
from robosoccer.learning.algorithm import Rollout, Setup
from robosoccer.learning.collector import Collector
from robosoccer.learning.config import load_config
from robosoccer.learning.counters import Counters
from robosoccer.learning.off_policy import OffPolicy
from robosoccer.policies.wiring import Agents, wire
from tests.learning.staged import ALL, LONG_RALLY, RALLY, StagedGame


class Notebook:
    """A learner that always makes one choice, and writes down all it is told."""

    def __init__(self, choice):
        self.choice, self.memory, self.updates_after = choice, [], []

    @property
    def updates(self):
        return len(self.updates_after)

    @property
    def stored(self):
        return len(self.memory)

    def act(self, inputs):
        return np.full(len(inputs), self.choice)

    def remember(self, *columns):
        self.memory += zip(*(column.tolist() for column in columns), strict=True)

    def learn(self, updates):
        self.updates_after += [len(self.memory)] * updates
        return {}


def assemble(game, **overrides):
    greedy = {"train.reward_scale": 1.0, "explore.epsilon": 0.0, "explore.anneal_episodes": 0}
    config = load_config("classic-keepaway/homogeneous-paper", greedy | overrides)
    wiring = wire(game, config.team, discrete=True)
    team = OffPolicy(Setup(config, wiring, Features(), 1, np.random.default_rng(0), Counters(), map))
    team.learners = [Notebook((model + 1) % 3) for model in range(wiring.models)]
    return Collector(game, Agents(wiring, game)), team


def play_out(collector, team, steps=100):
    scores = []
    while collector.running.any() and (steps := steps - 1) >= 0:
        transitions, ended = collector.step(team.act(collector.decisions(team.setup.rng)))
        team.learn([Rollout(team.setup.wiring, transitions)], 1.0)
        scores += [episode.duration_s for episode in ended.episodes]
    return scores


def learners_after(game, **overrides):
    collector, team = assemble(game, **overrides)
    collector.start(np.arange(game.worlds), np.arange(game.worlds))
    play_out(collector, team)
    return team.learners


def test_each_keepers_memory_holds_exactly_its_own_transitions():
    game = StagedGame([RALLY], 1)
    first, second, third = learners_after(game, team={"shared": False})
    assert first.memory == [
        ([1.0, 0, 0], 1, 0.5, [1.5, 0, 0], False),
        ([1.5, 0, 0], 1, 6.0, [7.5, 0, 0], False),
        ([7.5, 0, 0], 1, 0.5, [8.0, 0, 0], True),
    ]
    assert second.memory == [([3.5, 1, 0], 2, 4.5, [8.0, 1, 0], True)]
    assert third.memory == []
    assert game.heard == [1, 1, 2, 1]
    assert [len(keeper.updates_after) for keeper in (first, second, third)] == [3, 1, 0]


def test_worlds_side_by_side_do_not_mix():
    together = learners_after(StagedGame([RALLY, LONG_RALLY], 2), team={"shared": False})
    alone = learners_after(StagedGame([RALLY], 1), team={"shared": False})
    for keeper, lone in zip(together, alone, strict=True):
        assert [row for row in keeper.memory if row[0][2] == 0] == lone.memory
    assert [[row[2] for row in keeper.memory if row[0][2] == 1] for keeper in together] == [
        [4.75],
        [3.5, 3.0],
        [2.5, 1.0, 5.0],
    ]


def test_a_shared_memory_holds_the_same_transitions_pooled():
    (shared,) = learners_after(StagedGame([RALLY], 1))
    assert [(row[0], row[2]) for row in shared.memory] == [
        ([1.0, 0, 0], 0.5),
        ([1.5, 0, 0], 6.0),
        ([7.5, 0, 0], 0.5),
        ([3.5, 1, 0], 4.5),
    ]


def test_joint_transitions_run_from_one_team_decision_to_the_next():
    game = StagedGame([RALLY], 1)
    (joint,) = learners_after(game, team={"wrapper": "joint"}, train={"reward_scale": 2.0})
    assert joint.memory == [
        ([1.0, 0, 0], 1, 1.0, [1.5, 0, 0], False),
        ([1.5, 0, 0], 1, 4.0, [3.5, 1, 0], False),
        ([3.5, 1, 0], 1, 8.0, [7.5, 0, 0], False),
        ([7.5, 0, 0], 1, 1.0, [8.0, 0, 0], True),
    ]
    assert game.heard == [1, 1, 1, 1]


def test_players_who_decide_together_get_their_own_rewards_and_the_joint_learner_the_teams():
    script = [(0.0, ALL), (1.0, ALL), (3.0, Outcome.GOAL)]
    each = learners_after(StagedGame([script], 1, turn_based=False), team={"shared": False})
    assert [[row[2] for row in player.memory] for player in each] == [[1, 2], [10, 20], [100, 200]]
    (joint,) = learners_after(game := StagedGame([script], 1, turn_based=False), team={"wrapper": "joint"})
    assert [row[2] for row in joint.memory] == [1, 2]
    assert game.heard == [0, 0, 1] * 2  # choice 1 of 27
    (shared,) = learners_after(StagedGame([script], 1, turn_based=False))
    assert len(shared.memory) == 6
    assert [len(learner.updates_after) for learner in (*each, joint, shared)] == [2] * 5


def test_independent_players_can_learn_from_the_teams_reward():
    game = StagedGame([[(0.0, ALL), (1.0, ALL), (3.0, Outcome.GOAL)]], 1, turn_based=False)
    collector, team = assemble(game, team={"shared": False})
    collector.team_reward = True
    collector.start(np.arange(1), np.arange(1))
    play_out(collector, team)
    assert [[row[2] for row in player.memory] for player in team.learners] == [[1, 2]] * 3


@pytest.mark.parametrize("team", [{"wrapper": "joint"}, {"shared": True}])
@pytest.mark.parametrize(("memory", "n_step"), [(100, 1), (1, 1), (4, 3)])
def test_updates_can_come_at_the_end_of_each_episode(team, memory, n_step):
    game = StagedGame([RALLY, LONG_RALLY], 2)
    (learner,) = learners_after(
        game, team=team, learner={"memory": memory, "batch": 1}, train={"updates_per_episode": 2, "n_step": n_step}
    )
    assert learner.updates == 4 and learner.updates_after[-1] == len(learner.memory) == 10


def test_a_warm_up_in_episodes_comes_before_updates_and_annealing():
    settings = {"epsilon": 0.8, "final_epsilon": 0.0, "anneal_episodes": 100, "warmup_episodes": 50}
    found = []
    for episodes in (49, 50, 100):
        collector, team = assemble(StagedGame([RALLY], 1), **{f"explore.{key}": settings[key] for key in settings})
        team.setup.counters.episodes = episodes
        collector.start(np.arange(1), np.arange(1))
        play_out(collector, team)
        found.append((team.learners[0].updates, team.epsilon))
    assert found == [(0, 0.8), (4, 0.8), (4, 0.4)]


def test_a_warm_up_in_episodes_takes_a_tenth_of_a_budget_in_steps():
    collector, team = assemble(StagedGame([RALLY], 1), **{"explore.warmup_episodes": 500, "train.steps": 100})
    team.setup.counters.steps = 10
    collector.start(np.arange(1), np.arange(1))
    play_out(collector, team)
    assert team.learners[0].updates == 4


@pytest.mark.parametrize(("spent", "reward"), [(0.0, 9.15), (0.1, 9.0 * 0.875 + 0.3625), (0.4, 5.5), (1.0, 1.0)])
def test_the_goal_term_grows_while_the_others_fade(spent, reward):
    game = StagedGame([[(0.0, ALL), (1.0, Outcome.GOAL)]], 1, turn_based=False)
    game.spec = game.spec._replace(reward_terms=("goal",))  # 1 of the second player's 10
    collector, team = assemble(game, **{"team.shared": False, "train.goal_ramp": 0.2, "train.shaping_ends": 0.8})
    collector.scoring, collector.shaping = team.setup.config.train.reward_weights(spent)
    collector.start(np.arange(1), np.arange(1))
    play_out(collector, team)
    assert team.learners[1].memory[0][2] == pytest.approx(reward)


@pytest.mark.parametrize("truncates", [True, False])
@pytest.mark.parametrize("outcome", [outcome for outcome in Outcome if outcome != Outcome.PLAYING])
def test_only_a_truncating_timeout_bootstraps(outcome, truncates):
    (learner,) = learners_after(StagedGame([[(0.0, 0), (1.0, 1), (3.0, outcome)]], 1, truncates=truncates))
    terminal = not (truncates and outcome == Outcome.TIMEOUT)
    assert [row[2:] for row in learner.memory] == [(3.0, [3.0, 0, 0], terminal), (2.0, [3.0, 1, 0], terminal)]


def test_a_world_can_end_before_anyone_decides():
    collector, team = assemble(StagedGame([RALLY, [(2.0, Outcome.TAKEN)]], 2))
    assert [episode.duration_s for episode in collector.start(np.arange(2), np.arange(2)).episodes] == [2.0]
    assert collector.running.tolist() == [True, False]
    assert play_out(collector, team) == [8.0]
    assert {row[0][2] for row in team.learners[0].memory} == {0}


def test_a_meta_state_stacks_a_keepers_own_observations_within_one_episode():
    collector, team = assemble(StagedGame([RALLY], 1), team={"meta_state": 3, "shared": False})
    for _ in range(2):
        collector.start(np.array([0]), np.array([0]))
        play_out(collector, team)
    times = [(row[0][::3], row[3][::3]) for row in team.learners[0].memory]
    episode = [([1, 1, 1], [1.5, 1, 1]), ([1.5, 1, 1], [7.5, 1.5, 1]), ([7.5, 1.5, 1], [8, 7.5, 1.5])]
    assert times == episode * 2


def test_fractions_of_an_update_add_up():
    (learner,) = learners_after(StagedGame([LONG_RALLY] * 5, 5), train={"updates_per_decision": 0.25})
    assert (len(learner.memory), len(learner.updates_after)) == (30, 7)


def test_online_learning_updates_on_every_transition_even_with_many_worlds():
    (learner,) = learners_after(StagedGame([RALLY] * 4, 4), learner={"memory": 1, "batch": 1})
    assert learner.updates_after == list(range(1, 17))


def test_open_episodes_of_different_ages_are_replayed():
    collector, team = assemble(StagedGame([RALLY, LONG_RALLY], 3), team={"meta_state": 2})
    for world, seed in enumerate([1, 0]):
        collector.start(np.array([world]), np.array([seed]))
        play_out(collector, team, steps=2)
    twin, twin_team = assemble(StagedGame([RALLY, LONG_RALLY], 3), team={"meta_state": 2})
    assert twin.restore(collector.state())
    team.learners[0].memory.clear()
    assert play_out(twin, twin_team) == play_out(collector, team) == [9.0, 8.0]
    assert twin_team.learners[0].memory == team.learners[0].memory


def test_a_game_that_replays_differently_is_noticed():
    collector, team = assemble(StagedGame([RALLY], 1))
    collector.start(np.array([0]), np.array([0]))
    play_out(collector, team, steps=2)
    assert not assemble(StagedGame([LONG_RALLY], 1))[0].restore(collector.state())
