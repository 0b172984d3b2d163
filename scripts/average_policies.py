"""Average the weights of policies that were trained one from another with --init. It often keeps the skills of each."""

from argparse import ArgumentParser
from pathlib import Path

import numpy as np

from robosoccer import load_policy
from robosoccer.core.files import write_own
from robosoccer.policies.learned import LearnedPolicy

parser = ArgumentParser(description=__doc__)
parser.add_argument("policies", nargs="+", help="run folders or policy files; the first gives the game's settings")
parser.add_argument("--out", type=Path, required=True, metavar="FILE.safetensors")
options = parser.parse_args()

first, *_ = policies = [load_policy(source) for source in options.policies]
if not all(isinstance(policy, LearnedPolicy) and policy.wiring == first.wiring for policy in policies):
    parser.error("the policies must be learned ones of the same team")
weights = first.weights.with_arrays({name: np.mean([one.arrays[name] for one in policies], 0) for name in first.arrays})
# The config names any plugins that the mean must be played with.
provenance = {"config": first.provenance.get("config", {}), "mean_of": [policy.provenance for policy in policies]}
write_own(options.out, LearnedPolicy(first.game, first.wiring, **weights._asdict(), provenance=provenance).to_bytes())
