import numpy as np
import pytest

from robosoccer.learning.learners.mlp.replay import (
    LEAST_ERROR,
    draw,
    draw_by_priority,
    give_max_priority,
    new_tree,
    prioritize,
)


def streams():
    return np.array([5], np.uint64)


def test_uniform_draws_cover_exactly_what_is_stored():
    picks = np.empty(50_000, np.int64)
    draw(streams(), 5, picks)
    np.testing.assert_allclose(np.bincount(picks) / len(picks), [0.2] * 5, atol=0.01)


@pytest.mark.parametrize("batch", [1, 32])
def test_transitions_are_drawn_in_proportion_to_their_priority(batch):
    tree, errors = new_tree(11), np.array([0.0, -4.0, 1.0, 0.1, 9.0, 2.0], np.float32)
    prioritize(tree, np.arange(6), errors, 0.6)
    give_max_priority(tree, 6, 1)
    priorities = (np.abs([*errors, 9.0]) + LEAST_ERROR) ** 0.6
    chances = priorities / priorities.sum()

    stream, counts = streams(), np.zeros(7)
    picks, importance = np.empty(batch, np.int64), np.empty(batch, np.float32)
    for _ in range(16_000 // batch):
        draw_by_priority(stream, tree, 0.5, picks, importance)
        np.add.at(counts, picks, 1)
    np.testing.assert_allclose(counts / counts.sum(), chances, atol=0.012)
    assert counts.all()
    weights = (7 * chances[picks]) ** -0.5
    np.testing.assert_allclose(importance, weights / weights.max(), rtol=1e-5)


@pytest.mark.parametrize("counts", [[4], [0, 3, 0], [10], [7, 7], [3, 25], [1] * 12])
def test_the_memory_keeps_the_newest_transitions_however_they_arrive(new_learner, feed, counts):
    learner = new_learner("dqn", memory=10, batch=2, prioritized=True)
    fed = [feed(learner, count, seed) for seed, count in enumerate(counts)]
    inputs, actions, rewards, next_inputs, terminal = (np.concatenate(part)[-10:] for part in zip(*fed, strict=True))
    assert learner.stored == len(inputs)

    memory = learner.model.replay_buffer
    kept = memory._get_samples(np.arange(sum(counts))[-10:] % 10)
    for tensor, expected in zip(kept, [inputs, actions, next_inputs, terminal, rewards], strict=False):
        np.testing.assert_array_equal(tensor.numpy().reshape(expected.shape), expected)
    assert memory.replay.tree[1] == learner.stored  # each has priority 1


def test_sb3s_way_of_adding_does_not_count_a_time_cap_as_an_ending(new_learner):
    memory, inputs = new_learner("dqn").model.replay_buffer, np.zeros((3, 7))
    infos = [{}, {"TimeLimit.truncated": True}, {}]
    memory.add(inputs, inputs, np.zeros(3), np.zeros(3), np.array([True, True, False]), infos)
    assert memory._get_samples(np.arange(3)).dones.flatten().tolist() == [1.0, 0.0, 0.0]
