"""What release 0.1.0 promised: its files open, its programs run, and its seeds play and train as they did.

`stored/` and `manual/` are that release's own, and are never edited to make a test pass.
"""

import shlex
import shutil
import sys
from pathlib import Path

import pytest

from robosoccer.cli.main import main


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.setattr(sys, "path", list(sys.path))


@pytest.fixture
def stored(tmp_path):
    """Make the working folder a copy of `stored/`."""
    shutil.copytree(Path(__file__).with_name("stored"), tmp_path, dirs_exist_ok=True)


@pytest.fixture
def command(capsys):
    """Run a command line that must succeed, and give what it printed."""

    def run(line):
        capsys.readouterr()
        status = main(shlex.split(line.removeprefix("robosoccer ")))
        printed = capsys.readouterr()
        assert status == 0, f"{line}: {printed.err}"
        return printed

    return run
