"""Train keepers without a display, and compare them with the scripted ones. Copy this and edit it."""

import argparse

import robosoccer

TEAM = "homogeneous"  # one network for all keepers; heterogeneous gives each its own
OVERRIDES = {"game.keepers": 3, "game.takers": 2}  # any setting, such as "game.size" or "team.meta_state"

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--game", choices=["keepaway", "classic-keepaway"], default="keepaway")
parser.add_argument("--out", help="the run folder (default: a fresh one under runs/)")
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--steps", type=int, help="decisions to train for (default: the preset's)")
parser.add_argument("--episodes", type=int, default=50, help="episodes to score each policy on")
options = parser.parse_args()

preset = f"{options.game}/{TEAM}"
run = robosoccer.train(preset, options.out, seed=options.seed, steps=options.steps, overrides=OVERRIDES, progress=True)
for policy in (f"{options.game}/random", f"{options.game}/hand-coded", run.folder):
    result = robosoccer.evaluate(policy, game=run.config.game, episodes=options.episodes, progress=True)
    low, high = result.interval
    print(f"{result.policy:40} {result.score:6.1f} s of possession on {result.engine} ({low:.1f} to {high:.1f})")
