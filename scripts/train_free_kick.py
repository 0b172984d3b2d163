"""Train a free-kick team without a display, score it on the walking robots, and film it. Copy this and edit it."""

import argparse

import robosoccer

PRESET = "free-kick/joint"  # or free-kick/independent
OVERRIDES = {"game.defender": True}  # any setting, such as "learner.gamma" or "game.opponent_speed"

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--out", help="the run folder (default: a fresh one under runs/)")
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--steps", type=int, help="decisions to train for (default: the preset's)")
parser.add_argument("--episodes", type=int, default=100, help="episodes to score on")
parser.add_argument("--no-video", action="store_true")
options = parser.parse_args()

run = robosoccer.train(PRESET, options.out, seed=options.seed, steps=options.steps, overrides=OVERRIDES, progress=True)
print(robosoccer.evaluate(run.folder, episodes=options.episodes, progress=True))
if not options.no_video:
    robosoccer.watch(run.folder, video=run.folder / "kicks.mp4", episodes=3, progress=True)
    print(f"wrote {run.folder / 'kicks.mp4'}")
