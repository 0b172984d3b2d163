"""Print the table of docs/senses.md: what each part of the senses costs a team."""

from argparse import ArgumentParser

import robosoccer

# The values that take each part away.
PARTS = {
    "Field of view": {"field_of_view": 360},
    "Occlusion": {"occlusion": False},
    "Range": {"ball_range": 1000, "robot_range": 1000},
    "Errors of sight": {"sight_error": 0},
    "Errors in the own pose": {"position_error": 0, "heading_error": 0},
    "Latency": {"latency": 0},
}
FLAWLESS = {key: value for part in PARTS.values() for key, value in part.items()}
ROWS = {
    "Exact": {"senses": "exact"},
    "`nao` without any of these parts": FLAWLESS,
    **{f"{name} alone": {key: FLAWLESS[key] for key in FLAWLESS.keys() - part} for name, part in PARTS.items()},
    "`nao`": {},
    "`nao` with a fixed head": {"head_speed": 0},
    "`nao` without the radio": {"radio_rate": 0},
}
POLICIES = ["free-kick/versatile", "free-kick/versatile-nao", "soccer/champion", "soccer/champion-nao"]


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("policies", nargs="*", default=POLICIES)
    parser.add_argument("--episodes", type=int, default=1000)
    options = parser.parse_args()
    print("| Senses |", *(f"`{policy}` |" for policy in options.policies))
    for label, settings in ROWS.items():
        game = {"senses": "nao"} | settings
        found = (
            robosoccer.evaluate(one, engine="planar", episodes=options.episodes, game=game) for one in options.policies
        )
        print(f"| {label} |", *(f"{result.score:.2f} |" for result in found), flush=True)


if __name__ == "__main__":
    main()
