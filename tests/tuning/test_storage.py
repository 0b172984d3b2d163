import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

import optuna
import pytest
from optuna.storages import JournalStorage
from optuna.storages.journal import JournalFileBackend

from robosoccer.core.errors import RobosoccerError
from robosoccer.tuning.search import tune

SPACE = {"learner.gamma": {"low": 0.5, "high": 1.0}}


@pytest.fixture
def postgres():
    """The URL of a real server on 127.0.0.1."""
    pytest.importorskip("psycopg2")
    if not (found := shutil.which("initdb") or next(Path("/usr/lib/postgresql").glob("*/bin/initdb"), None)):
        pytest.skip("PostgreSQL is not installed")
    user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:  # tmp_path is closed to other users

        def run(program, *words):
            command = [Path(found).resolve().with_name(program), "-D", "db", *words]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        if user:
            shutil.chown(folder, user)
        run("initdb", "--no-sync", "--auth=trust", "--username=study", "--locale=C", "--encoding=UTF8")
        run("pg_ctl", "start", "-w", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k {folder} -F")
        yield f"postgresql+psycopg2://study@127.0.0.1:{port}/postgres"
        run("pg_ctl", "stop", "-m", "immediate")


def test_a_study_goes_on_when_postgres_drops_its_idle_connection(tiny, tmp_path, pretend, postgres):
    import psycopg2

    dropped = []

    def drop_connections(config):
        with closing(psycopg2.connect(postgres.replace("+psycopg2", ""))) as connection:
            cursor = connection.cursor()
            others = "pid <> pg_backend_pid() AND backend_type = 'client backend'"
            cursor.execute(f"SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE {others}")
            dropped.append(cursor.rowcount)
        return config.learner.gamma

    pretend(drop_connections, fresh=lambda config: 1.0)
    study = tune(tiny, tmp_path, space=SPACE, trials=3, storage=postgres)
    assert [trial.state for trial in study.record.trials] == ["complete"] * 3
    assert len(dropped) == 3 and all(dropped)


def test_a_journal_holds_a_study_through_an_interruption(tiny, tmp_path, pretend):
    def interrupt(config):
        raise KeyboardInterrupt

    out, journal = tmp_path / "study", tmp_path / "trials.log"
    pretend(interrupt)
    with pytest.raises(KeyboardInterrupt):
        tune(tiny, out, space=SPACE, trials=2, storage=str(journal))
    pretend(lambda config: config.learner.gamma)
    tune(tiny, out, space=SPACE, trials=2, storage=journal)
    storage = JournalStorage(JournalFileBackend(str(journal)))
    study = tune(tiny, out, space=SPACE, trials=3, storage=storage)
    stored = optuna.load_study(study_name=study.record.name, storage=storage).trials
    assert [trial.state.name for trial in stored] == ["COMPLETE"] * 3
    assert not (out / "study.db").exists()


def test_another_log_is_not_taken_for_a_journal(tiny, tmp_path):
    (log := tmp_path / "train.log").write_text("one line of mine\n")
    with pytest.raises(RobosoccerError, match="an Optuna journal or a new"):
        tune(tiny, tmp_path / "study", space=SPACE, trials=1, storage=log)
    assert log.read_text() == "one line of mine\n"


def test_a_missing_database_is_named_and_not_made_anew(tiny, tmp_path, pretend):
    pretend(lambda config: config.learner.gamma)
    tune(tiny, tmp_path, space=SPACE, trials=1)
    (tmp_path / "study.db").unlink()
    with pytest.raises(RobosoccerError, match=r"study\.db is missing"):
        tune(tiny, tmp_path, space=SPACE, trials=2)
    assert not (tmp_path / "study.db").exists()
