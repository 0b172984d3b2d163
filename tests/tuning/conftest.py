import pytest

from robosoccer.tuning import rounds, trial


@pytest.fixture
def pretend(monkeypatch):
    """Replace training by a function of the config, to test the search alone. Pictures are left out too."""

    def replace(value, fresh=None):
        monkeypatch.setattr(rounds, "run_trial", lambda config, *_: trial.Result(value(config), 0.0, {100: 0.0}))
        monkeypatch.setattr(rounds, "run_final", lambda config, *_: ((fresh or value)(config), 0.0))
        monkeypatch.setattr(rounds.plots, "history", lambda _: b"history")
        monkeypatch.setattr(rounds.plots, "importance", lambda _: b"importance")

    return replace
