"""Playing whatever a league's folder still lacks."""

import copy
from collections.abc import Mapping, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from robosoccer import __version__
from robosoccer.core.arrays import Ints
from robosoccer.core.errors import RobosoccerError, brief
from robosoccer.core.files import leftovers, user_path
from robosoccer.core.progress import progress_bar
from robosoccer.core.records import read_record, write_record
from robosoccer.core.settings import overridden
from robosoccer.core.text import notice
from robosoccer.evaluation.evaluate import BATCH_WORLDS, default_workers
from robosoccer.evaluation.matchup import require_plugins_named, trained_with
from robosoccer.games.catalog import make_game
from robosoccer.games.game import Actions, Game, Turn
from robosoccer.games.one_side import OneSide
from robosoccer.games.play import Episode, Policy, finished_episode, play
from robosoccer.games.provenance import policy_hash, provenance_of
from robosoccer.games.registry import engine_for, game_entry, game_settings, settings_table, side_index
from robosoccer.games.settings import GameSettings
from robosoccer.jobs.folders import claimed, command_line, digest
from robosoccer.jobs.runner import check_count, job_runner
from robosoccer.jobs.training import difference
from robosoccer.jobs.worker import Failure
from robosoccer.leagues.folder import RECORD, Batch, Entrant, LeagueRecord, fixture_folder, played
from robosoccer.leagues.standings import League, read_league
from robosoccer.policies.catalog import NamedPolicy, load_policy

MAX_ENTRANTS = 100
MAX_EPISODES = 100_000
_BULLET_BATCH = 5  # matches in a job, which is what an interruption can lose


def league(
    entrants: Sequence[str | Path],
    out: str | Path,
    *,
    episodes: int = 50,
    engine: str | None = None,
    game: Mapping[str, Any] = {},
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
) -> League:
    """Play every pair of built-in names, run folders or policy files, and write a report into the folder `out`.

    A pair plays `episodes` matches with each at home. Where the sides differ, each attack meets each defence.
    `game` changes the game's default settings, as in `{"home": 3, "away": 3}`. Matches that `out` holds are kept.
    """
    if isinstance(entrants, str | Path) or not 2 <= len(entrants) <= MAX_ENTRANTS:
        raise RobosoccerError(f"a league needs a list of 2 to {MAX_ENTRANTS} entrants")
    check_count("episodes", episodes, 1, MAX_EPISODES)
    out, changes = user_path(out), overridden({}, game)
    teams = _teams(entrants)
    settings = _settings(list(teams.values()), changes)
    engine = engine_for(settings, engine)
    flags = {"out": out.name, "episodes": episodes, "engine": engine} | {f"game.{key}": changes[key] for key in changes}
    record = _record(teams, settings, engine, episodes, command_line(["league", *entrants], flags))
    if workers is scheduler is None:
        workers = default_workers(settings, engine, len(record.fixtures()) * episodes)
    with job_runner(workers, scheduler) as jobs, claimed(out, "league"):
        if (out / RECORD).exists():
            _compare(read_record(out / RECORD, "league", LeagueRecord), record, out)
        write_record(out / RECORD, "league", record)
        fixtures = {fixture_folder(out, home, away): (home, away) for home, away in record.fixtures()}
        size, done = _BULLET_BATCH if engine == "bullet" else BATCH_WORLDS, 0
        for fixture, (home, away) in fixtures.items():
            missing = sorted(set(range(episodes)) - played(fixture, record).keys())
            done += episodes - len(missing)
            for seeds in (missing[start : start + size] for start in range(0, len(missing), size)):
                path = fixture / f"{seeds[0]}-{seeds[-1]}-{digest(record.provenance.model_dump())}.json"
                jobs.add(path, partial(_play, teams[home.name], teams[away.name], settings, engine, seeds))
        try:
            with progress_bar("matches", len(fixtures) * episodes, progress, done) as advance:
                for path, batch in jobs.results():
                    if isinstance(batch, Failure):
                        raise batch.error()
                    if unlike := batch.provenance.differences(record.provenance):
                        raise RobosoccerError(f"a worker differs from this command in {' and '.join(unlike)}")
                    path.parent.mkdir(parents=True, exist_ok=True)
                    for leftover in leftovers(path.parent, [path.name]):
                        leftover.unlink()
                    write_record(path, "matches", batch)
                    advance(len(batch.episodes))
        except KeyboardInterrupt:
            raise KeyboardInterrupt("interrupted; the same command continues the league") from None

        from robosoccer.reports.page import report

        try:
            report(out)
        except RobosoccerError as error:  # the matches are safe, and the caller still gets them
            notice(f"the report was not written: {error}")
        return read_league(out)


def _teams(entrants: Sequence[str | Path]) -> dict[str, NamedPolicy]:
    teams: dict[str, NamedPolicy] = {}
    for entrant in entrants:
        if not isinstance(entrant, str | Path):
            raise RobosoccerError(f"an entrant is a built-in name, a run folder or a policy file, not {brief(entrant)}")
        if (team := load_policy(entrant)).name in teams:
            raise RobosoccerError(f"{team.name} is entered twice")
        teams[team.name] = team
    return teams


def _settings(teams: Sequence[NamedPolicy], changes: Mapping[str, Any]) -> GameSettings:
    """The same for every match, whatever the entrants were trained on."""
    if len(names := {team.game.name for team in teams} | {str(changes.get("name", teams[0].game.name)).lower()}) > 1:
        raise RobosoccerError(f"a league plays one game, not {' and '.join(sorted(names))}")
    for key in ("side", "against", "opponents"):
        if changes.get(key):
            raise RobosoccerError(f"game.{key} does not apply to a league, whose entrants play both sides")
    settings = game_settings({**changes, "name": names.pop()})
    for team in teams:  # the other entrants take the place of any opponents of its own, but not of its task
        require_plugins_named(team, {*changes, "opponents"})
    return settings


def _record(
    teams: Mapping[str, NamedPolicy], settings: GameSettings, engine: str, episodes: int, command: str
) -> LeagueRecord:
    if len((entry := game_entry(settings)).sides) < 2:
        raise RobosoccerError(f"{settings.name} has its opponents built in, so it has no league; use evaluate")
    entrants = []
    for name, team in teams.items():
        sides = (0, 1) if entry.symmetric else (side_index(team.game),)
        differs = trained_with(team, settings_table(settings))
        own = {key: value for key, value in differs.items() if key not in ("side", "against")}
        identity = policy_hash(team) or f"{name} {__version__}"
        entrants.append(Entrant(name=name, identity=identity, sides=sides, trained_with=own))
    if len(taken := {side for entrant in entrants for side in entrant.sides}) < 2:
        absent = entry.sides[1 - taken.pop()]
        raise RobosoccerError(f"no entrant plays the {absent.name}; add one, such as {settings.name}/{absent.default}")
    with closing(make_game(settings, settings.engines[-1])) as game:  # so that one who cannot play is refused at once
        assert isinstance(game, OneSide)
        for entrant in entrants:
            for side in entrant.sides:
                view = OneSide(game.match, side)
                view.settings = settings.model_copy(update={"side": entry.sides[side].name})
                copy.deepcopy(teams[entrant.name]).join(view)
    return LeagueRecord(
        command=command,
        release=__version__,
        game=settings.model_dump(mode="json"),
        engine=engine,
        episodes=episodes,
        metrics=[spec.metric for spec in game.match.specs],
        provenance=provenance_of(settings, engine),
        entrants=entrants,
    )


def _compare(stored: LeagueRecord, record: LeagueRecord, out: Path) -> None:
    """Refuse another game, and say why any matches have to be played again."""
    old, new = ({"engine": one.engine, **game_settings(one.game).model_dump()} for one in (stored, record))
    if change := difference(old, new):
        raise RobosoccerError(f"{out} holds a league with other settings: {change}; choose another --out")
    if unlike := stored.provenance.differences(record.provenance):
        notice(f"the earlier matches differ in {' and '.join(unlike)}; they are kept, and do not count")
    before = {entrant.name: entrant.identity for entrant in stored.entrants}
    for entrant in record.entrants:
        if before.get(entrant.name, entrant.identity) != entrant.identity:
            notice(
                f"{entrant.name} has other weights or code than in its earlier matches; they are kept, and do not count"
            )


class _Home:
    """Plays as `team`, and remembers which world each seed is played in."""

    def __init__(self, team: Policy) -> None:
        self._team, self.worlds = team, dict[int, int]()

    def join(self, game: Game) -> None:
        self._team.join(game)

    def reset(self, worlds: Ints, seeds: Ints) -> None:
        self.worlds |= zip(seeds.tolist(), worlds.tolist(), strict=True)
        self._team.reset(worlds, seeds)

    def act(self, turn: Turn) -> Actions:
        return self._team.act(turn)


def _play(home: Policy, away: Policy, settings: GameSettings, engine: str, seeds: Sequence[int]) -> Batch:
    host, from_away = _Home(home), {}
    with closing(make_game(settings, engine, 1 if engine == "bullet" else len(seeds), against=away)) as game:
        assert isinstance(game, OneSide)
        match = game.match

        def ended(episode: Episode) -> None:
            from_away[episode.seed] = finished_episode(
                match.turn(1), match.specs[1], host.worlds[episode.seed], episode.seed
            )

        episodes = [(episode, from_away[episode.seed]) for episode in play(game, host, seeds, ended)]
    return Batch(provenance=provenance_of(settings, engine), episodes=episodes)
