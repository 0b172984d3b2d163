from signal import SIG_DFL, SIGINT, SIGTERM, default_int_handler, getsignal, raise_signal, signal

import pytest

from robosoccer.core.interrupts import Interrupts


@pytest.fixture(autouse=True)
def usual_handlers():
    """A suite that is run in the background ignores Ctrl-C."""
    before = signal(SIGINT, default_int_handler), signal(SIGTERM, SIG_DFL)
    yield
    signal(SIGINT, before[0])
    signal(SIGTERM, before[1])


@pytest.mark.parametrize("number", [SIGINT, SIGTERM])
def test_a_signal_waits_until_the_work_can_be_saved(number):
    done = []
    with pytest.raises(KeyboardInterrupt), Interrupts() as interrupts:
        interrupts.hold()
        raise_signal(number)
        done.append("step")
        interrupts.release()
        done.append("another step")
    assert done == ["step"] and (getsignal(SIGINT), getsignal(SIGTERM)) == (default_int_handler, SIG_DFL)


def test_a_second_ctrl_c_does_not_wait():
    with Interrupts() as interrupts:
        interrupts.hold()
        raise_signal(SIGINT)
        with pytest.raises(KeyboardInterrupt):
            raise_signal(SIGINT)


def test_a_second_sigterm_lets_every_level_finish_saving():
    saved = []
    with pytest.raises(KeyboardInterrupt), Interrupts():
        try:
            with Interrupts():
                try:
                    raise_signal(SIGTERM)
                finally:
                    raise_signal(SIGTERM)
                    saved.append("run")
        finally:
            raise_signal(SIGTERM)
            saved.append("experiment")
    assert saved == ["run", "experiment"]


def test_a_programs_own_handler_stays():
    heard = []
    signal(SIGTERM, lambda number, frame: heard.append(number))
    with Interrupts():
        raise_signal(SIGTERM)
    assert heard == [SIGTERM]
