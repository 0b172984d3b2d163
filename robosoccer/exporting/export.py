"""Writing a policy's graph to a file."""

from collections.abc import Mapping
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from robosoccer.core.errors import RobosoccerError
from robosoccer.core.files import require_ours, user_path, write_own
from robosoccer.evaluation.matchup import name_of, settings_for
from robosoccer.games.catalog import make_game
from robosoccer.games.play import Policy
from robosoccer.policies.catalog import load_policy
from robosoccer.policies.learned import LearnedPolicy


def export_onnx(policy: str | Path | Policy, path: str | Path, *, game: Mapping[str, Any] = {}) -> Path:
    """Write a learned policy as one graph, for its own game with the changes in `game`, such as another team size."""
    if not find_spec("ndonnx"):
        raise RobosoccerError('exporting needs the onnx extra: pip install ".[onnx]"')
    require_ours(path := user_path(path))
    if path.suffix.lower() in (".safetensors", ".npz"):  # such as the policy itself, which robosoccer wrote too
        raise RobosoccerError(f"a graph is not a {path.suffix} file; name it {path.with_suffix('.onnx')}")
    team = load_policy(policy) if isinstance(policy, str | Path) else policy
    if not isinstance(team, LearnedPolicy):
        raise RobosoccerError(f"{name_of(team)} is scripted, so it has no network to export")
    # These play no part in a graph, so those that the policy trained with need not be at hand.
    unused = {key: "" for key in ("against", "opponents", "calibration") if hasattr(team.game, key)}
    settings = settings_for(team, unused | dict(game))
    with closing(make_game(settings, settings.engines[-1])) as opened:
        team.join(opened)
        own_masks = getattr(settings, "task", "") and hasattr(getattr(opened, "task", None), "mask")
    if own_masks and team.weights.masked:
        raise RobosoccerError(f"{team.name} needs its task's masks, which a graph cannot tell from the observation")

    from robosoccer.exporting.graph import build_graph

    write_own(path, build_graph(team, settings).SerializeToString())
    return path
