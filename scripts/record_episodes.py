"""Rewrite tests/released/episodes.json, after a change that is meant to move the games.

    python scripts/record_episodes.py                  # every game and engine
    python scripts/record_episodes.py bullet planar    # only these engines; the others' episodes stay

The file's diff then shows which episodes the change moved.
"""

import json
import sys
from contextlib import closing
from pathlib import Path

import robosoccer
from robosoccer.games.play import play

FIXTURE = Path(__file__).parents[1] / "tests" / "released" / "episodes.json"
# Policy, engine, episodes and settings. Contacts magnify rounding, so bullet's keepaway is cut short.
CASES = [
    ("free-kick/scripted", "planar", 6, {}),
    ("free-kick/joint", "planar", 6, {}),
    ("free-kick/random", "planar", 6, {}),
    ("free-kick/scripted", "bullet", 2, {}),
    ("keepaway/hand-coded", "planar", 6, {}),
    ("keepaway/homogeneous", "planar", 4, {}),
    ("keepaway/hand-coded", "bullet", 2, {"time_limit": 8.0}),
    ("classic-keepaway/hand-coded", "classic", 6, {}),
    ("classic-keepaway/reference", "classic", 4, {}),
    ("classic-keepaway/random", "classic", 6, {"keepers": 4, "takers": 3, "size": 25.0}),
]


def played(policy: str, engine: str, episodes: int, settings: dict) -> list[dict]:
    """How the episodes of seeds 0, 1, ... end, and where the ball then lies."""
    with closing(robosoccer.make_game(policy.partition("/")[0], engine, episodes, **settings)) as game:
        ended = play(game, robosoccer.load_policy(policy), range(episodes))
        balls = [game.snapshot(world).ball[:2].astype(float).round(4).tolist() for world in range(episodes)]
    fields = ("seed", "outcome", "duration_s", "passes", "falls")
    return [{key: getattr(one, key) for key in fields} | {"ball": ball} for one, ball in zip(ended, balls, strict=True)]


def main(engines: list[str]) -> None:
    if unknown := set(engines) - {engine for _, engine, _, _ in CASES}:
        sys.exit(f"no episodes are kept for {', '.join(sorted(unknown))}")
    table = json.loads(FIXTURE.read_text()) if engines else {}
    for policy, engine, episodes, settings in CASES:
        if engine in engines or not engines:
            table[f"{policy} on {engine}"] = played(policy, engine, episodes, settings)
    blocks = [f' "{name}": [\n  ' + ",\n  ".join(map(json.dumps, rows)) + "\n ]" for name, rows in table.items()]
    FIXTURE.write_text("{\n" + ",\n".join(blocks) + "\n}\n")


if __name__ == "__main__":
    main(sys.argv[1:])
