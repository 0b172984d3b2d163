"""The built-in teams still win today's games, so a change of rules or features that outdates them fails here."""

import pytest

from robosoccer import evaluate, load_config
from robosoccer.policies.catalog import learned_names, load_policy

TEAMS = {
    "free-kick": ("independent", "joint"),
    "keepaway": ("heterogeneous", "homogeneous"),
    "classic-keepaway": ("heterogeneous", "homogeneous"),
}


def test_the_papers_teams_are_built_in_and_are_what_their_names_say():
    for name in (f"{game}/{team}" for game, teams in TEAMS.items() for team in teams):
        assert name in learned_names()
        wiring = load_policy(name).wiring
        assert wiring.team == load_config(name).team  # so that each can start a run of its preset
        assert wiring.models == (3 if "heterogeneous" in name else 1)


@pytest.mark.parametrize("team", TEAMS["free-kick"])
def test_attackers_pass_and_score_on_both_engines(team):
    assert evaluate(f"free-kick/{team}", engine="planar", episodes=300).score >= 0.88
    walking = evaluate(f"free-kick/{team}", episodes=6)
    assert walking.score > 0.6 and walking.mean("passes") > 0.6


@pytest.mark.parametrize(("game", "engine"), [("keepaway", "planar"), ("classic-keepaway", "classic")])
def test_keepers_beat_hand_coded(game, engine):
    rival, *teams = (
        evaluate(f"{game}/{name}", engine=engine, episodes=300).score for name in ("hand-coded", *TEAMS[game])
    )
    assert min(teams) > 1.15 * rival


def test_the_classic_champion_beats_the_reference_team():
    champion, reference = (evaluate(f"classic-keepaway/{name}", episodes=2000) for name in ("champion", "reference"))
    assert champion.score > 1.1 * reference.score


@pytest.mark.parametrize(
    ("team", "engine", "least"),
    [
        ("keepaway/moving", "planar", 75),
        ("classic-keepaway/moving", "classic", 45),
        ("classic-keepaway/moving-exact", "classic", 100),
    ],
)
def test_keepers_that_move_keep_the_ball_by_passing_it(team, engine, least):
    played = evaluate(team, engine=engine, episodes=60, game={"time_limit": 150})
    assert played.score > least and played.mean("passes") > played.score / 8


@pytest.mark.parametrize(
    ("team", "against", "least"),
    [
        *(
            ("free-kick/versatile", f"free-kick/defence-{name}", 0.88)
            for name in ("basic", "angle", "lane", "sweeping")
        ),
        ("free-kick/versatile", "free-kick/defence-diving", 0.7),
        ("free-kick/versatile-nao", "free-kick/defence-basic", 0.8),
        ("free-kick/defence-learned", "free-kick/joint", 0.9),
        ("soccer/champion", "soccer/roles", 0.7),
        ("soccer/champion-nao", "soccer/roles", 0.65),
    ],
)
def test_the_other_teams_beat_their_opponents(team, against, least):
    assert evaluate(team, against=against, engine="planar", episodes=200).score > least
