import signal

import pytest


@pytest.fixture(autouse=True)
def ctrl_c_works():
    """A test run in the background of a shell starts with the signal ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)
