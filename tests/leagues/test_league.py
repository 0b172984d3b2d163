import csv
import json
import random
from dataclasses import replace
from pathlib import Path

import pytest

import robosoccer
from robosoccer.cli.main import main
from robosoccer.core.errors import RobosoccerError
from robosoccer.leagues import league as playing
from robosoccer.leagues.standings import read_league

TEAMS = ["soccer/idle", "soccer/random", "soccer/chasers"]
SHORT = {"engine": "planar", "game": {"time_limit": 40}}
KICKS = ["free-kick/shoot", "free-kick/defence-basic"]


@pytest.fixture(autouse=True)
def no_report(tmp_path, monkeypatch, request):
    monkeypatch.chdir(tmp_path)
    if "reported" not in request.node.name:
        monkeypatch.setattr("robosoccer.reports.page.report", lambda out: None)


@pytest.fixture
def played(monkeypatch):
    """The home team, the away team and the seed of each match that is played from now on."""
    found, play = [], playing._play

    def counting(home, away, settings, engine, seeds):
        found.extend((home.name, away.name, seed) for seed in seeds)
        return play(home, away, settings, engine, seeds)

    monkeypatch.setattr(playing, "_play", counting)
    return found


def test_every_pair_meets_home_and_away_and_is_reported(capsys):
    flags = "--out cup --episodes 4 --engine planar --game.time_limit 40 --json"
    assert main(["league", *TEAMS, *flags.split()]) == 0
    printed = json.loads(capsys.readouterr().out)
    matches = printed["matches"]
    assert len({(one["home"], one["away"], one["seed"]) for one in matches}) == len(matches) == 6 * 4
    assert all(one["home_goals_for"] == one["away_goals_against"] for one in matches)

    alone = robosoccer.evaluate(TEAMS[2], against=TEAMS[0], episodes=4, **SHORT)
    hosted = [one for one in matches if (one["home"], one["away"]) == (TEAMS[2], TEAMS[0])]
    assert [one["home_goals_for"] for one in hosted] == [
        one["goals_for"] for one in json.loads(alone.to_json())["episodes"]
    ]
    assert alone.seeds["wins"] == [one["seed"] for one in hosted if one["home_goals_for"] > one["away_goals_for"]]
    assert "wins" in str(alone) and "against, a match" in str(alone)

    best = printed["standings"][0]
    own = [(side, one) for one in matches for side in ("home", "away") if one[side] == TEAMS[2]]
    assert best["entrant"] == TEAMS[2] and best["wins"] + best["draws"] + best["losses"] == len(own) == 16
    for name in ("goals_for", "shots", "saves", "passes_made", "possession_s", "falls_suffered"):
        assert best[name] == pytest.approx(sum(one[f"{side}_{name}"] for side, one in own) / 16)
    shares = {(pair["entrant"], pair["against"]): pair for pair in printed["pairs"]}
    for (one, other), pair in shares.items():
        assert (pair["score"], pair["low"]) == pytest.approx(
            (1 - shares[other, one]["score"], 1 - shares[other, one]["high"])
        )

    page = Path("cup/report/report.html").read_text(encoding="utf-8")
    assert all(word in page for word in ("Rating", "Saves", "time_limit 40", "planar simulator"))
    assert f"1. {TEAMS[2]} &" in Path("cup/report/table.tex").read_text(encoding="utf-8")
    with robosoccer.report(".", out="again").with_name("standings.csv").open() as lines:
        assert next(csv.DictReader(lines))["entrant"] == TEAMS[2]


def test_more_entrants_and_episodes_add_only_what_is_new(played):
    robosoccer.league(TEAMS[1:], "cup", episodes=2, **SHORT)
    grown = robosoccer.league(TEAMS, "cup", episodes=3, **SHORT)
    assert len(played) == len(set(played)) == 6 * 3
    assert grown.standings == robosoccer.league(TEAMS[::-1], "fresh", episodes=3, **SHORT).standings


def test_ratings_predict_the_goal_share_in_any_order():
    two = robosoccer.league(TEAMS[1:], "cup", episodes=4, **SHORT)
    scored, conceded = (8 * two.standings[0][name] + 0.5 for name in ("goals_for", "goals_against"))
    assert 10 ** ((two.ratings[TEAMS[2]] - two.ratings[TEAMS[1]]) / 400) == pytest.approx(scored / conceded, rel=0.01)
    three = robosoccer.league(TEAMS, "cup", episodes=4, **SHORT)
    shuffled = replace(three, matches=random.Random(0).sample(three.matches, len(three.matches)))
    assert (shuffled.ratings, shuffled.pairs) == (three.ratings, three.pairs)


def test_an_interrupted_league_can_be_read_and_continued(monkeypatch, played):
    write, written = playing.write_record, []

    def interrupted(path, kind, record):
        if len(written) == 2:
            raise KeyboardInterrupt
        written.append(write(path, kind, record))

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt, match="same command"):
        patch.setattr(playing, "write_record", interrupted)
        robosoccer.league(TEAMS, "cup", episodes=2, **SHORT)
    assert "2 matches" in str(read_league("cup"))
    played.clear()
    assert len(robosoccer.league(TEAMS, "cup", episodes=2, **SHORT).matches) == 12 and len(played) == 10


def test_attacks_meet_defences_on_workers_too():
    found = robosoccer.league([*KICKS, "free-kick/scripted"], "cup", episodes=20, engine="planar", workers=1)
    scores = {(pair["entrant"], pair["against"]): pair for pair in found.pairs}
    alone = robosoccer.evaluate(KICKS[0], engine="planar", episodes=20)
    ours = scores[tuple(KICKS)]
    assert len(found.matches) == 40 and (ours["score"], (ours["low"], ours["high"])) == (alone.score, alone.interval)
    assert scores[KICKS[1], KICKS[0]]["score"] == pytest.approx(1 - alone.score)
    assert found.ratings["free-kick/scripted"] > found.ratings[KICKS[0]]


def test_changed_weights_and_other_physics_are_played_again(monkeypatch, played, capsys):
    def play():
        played.clear()
        found = robosoccer.league(["mine.safetensors", *KICKS], "cup", episodes=3, engine="planar")
        assert len(found.matches) == 6
        return sorted({home for home, _, _ in played}), capsys.readouterr().err

    robosoccer.load_policy("free-kick/joint").save(Path("mine.safetensors"))
    play()
    robosoccer.load_policy("free-kick/independent").save(Path("mine.safetensors"))
    again, said = play()
    assert again == ["mine.safetensors"] and "other weights" in said
    made = playing.provenance_of
    monkeypatch.setattr(playing, "provenance_of", lambda *game: made(*game).model_copy(update={"calibration": "new"}))
    again, said = play()
    assert again == [KICKS[0], "mine.safetensors"] and "the calibration" in said
    assert len(list(Path("cup/matches").rglob("*.json"))) == 5
    with pytest.raises(RobosoccerError, match="defender was True and is now False"):
        robosoccer.league(KICKS, "cup", engine="planar", game={"defender": False})


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("soccer/idle", "2 to 100 entrants"),
        ("soccer/idle Soccer/Idle", "entered twice"),
        ("soccer/idle free-kick/shoot", "one game"),
        ("free-kick/shoot free-kick/joint", "no entrant plays the defence"),
        ("classic-keepaway/hold classic-keepaway/random", "opponents built in"),
        ("soccer/idle soccer/random --game.against soccer/roles", "does not apply"),
        ("soccer/idle soccer/random --episodes 0", "episodes must be"),
        ("keepaway/homogeneous keepaway/takers --game.keepers 4 --game.size 6", "learned with --game.keepers 3"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(refused, words, cause):
    assert cause in refused("league", *words.split(), "--out", "cup") and not Path("cup").exists()
