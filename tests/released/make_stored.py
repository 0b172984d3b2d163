"""How `stored/` was made: by release 0.1.0, in a folder with only drift.py. Never make it with a later release."""

import shutil
from pathlib import Path

import numpy as np

import robosoccer

assert robosoccer.__version__ == "0.1.0"
LEARNER = {"layers": [8], "batch": 16, "memory": 300}
TRAIN = {"steps": 600, "worlds": 8, "validate_every": 200, "validation_episodes": 5, "test_episodes": 5}
KEEPERS = {"preset": "classic-keepaway/homogeneous", "learner": LEARNER, "explore": {"warmup": 100}, "train": TRAIN}
ATTACK = KEEPERS | {"preset": "free-kick/joint", "learner": LEARNER | {"memory": 100}}


def stop(row):
    if row.steps >= 400:
        raise KeyboardInterrupt


robosoccer.train(KEEPERS, "finished-run", seed=3)
try:
    robosoccer.train(ATTACK, "stopped-run", seed=4, on_validation=stop)
except KeyboardInterrupt:
    print("stopped")

each = {"team.shared": False, "team.meta_state": 2, "game.size": 25}
robosoccer.train(KEEPERS | {"preset": "classic-keepaway/heterogeneous"}, "scratch", seed=5, overrides=each)
shutil.copy("scratch/policy.safetensors", "policy.safetensors")
shutil.rmtree("scratch")

for team, folder in (("joint", "ddpg-joint"), ("independent", "ddpg-independent"), ("independent-dqn", "dqn")):
    drift = {"game.task": "drift:Drift", "train.updates_per_decision": 0.25, "train.validate_every": 600}
    robosoccer.train(ATTACK | {"preset": f"free-kick/{team}"}, folder, seed=6, overrides=drift)
    for name in ("checkpoint.safetensors", "run.json"):
        Path(folder, name).unlink()

robosoccer.watch("free-kick/scripted", engine="planar", episodes=2, record="planar.npz")
robosoccer.watch("keepaway/hand-coded", engine="bullet", game={"time_limit": 1.0}, record="bullet.npz")

small = {"tune.episodes": 5, "tune.finalists": 1, "tune.final_seeds": 1}
space = {"learner.rate": {"low": 1e-4, "high": 1e-2, "log": True}}
robosoccer.tune(KEEPERS, "study", space=space, trials=2, steps=400, seeds=1, overrides=small)

variants = [{"name": "shared"}, {"name": "hand-coded", "policy": "classic-keepaway/hand-coded"}]
robosoccer.experiment(KEEPERS | {"variants": variants}, "experiment", seeds=2, steps=400, episodes=5)

decided = {}
for name in ("policy.safetensors", "finished-run"):
    policy = robosoccer.load_policy(name)
    policy.join(game := robosoccer.make_game(policy.game))
    turn, steps = game.reset([0], [0]), []
    while len(steps) < 150:  # to the policy this is one long episode
        steps.append((turn.observation[0], turn.deciding[0], policy.act(turn)[0]))
        turn = game.step(np.full((1, 3), len(steps) % 3))
        turn = turn if turn.deciding.any() else game.reset([0], [len(steps)])
    for index, column in enumerate(("observation", "deciding", "action")):
        decided[f"{name}/{column}"] = [step[index] for step in steps]
np.savez_compressed("decided.npz", **decided)

# TensorBoard's logs hold the host's name, and no command reads them. A finished run's checkpoint may be deleted.
for folder in list(Path().rglob("tensorboard")):
    shutil.rmtree(folder)
for file in Path("experiment").rglob("checkpoint.safetensors"):
    file.unlink()
