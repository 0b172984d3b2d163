"""Ctrl-C at a moment when the run can be saved."""

import signal
import threading
from types import FrameType
from typing import Self


class Interrupts:
    """While `held` is set, the first Ctrl-C waits for `release`. A second one is raised at once."""

    def __init__(self) -> None:
        self.held = False
        self._waiting = False
        # Other threads get no signals, and a worker that ignores or handles Ctrl-C keeps its own way.
        main = threading.current_thread() is threading.main_thread()
        self._active = main and signal.getsignal(signal.SIGINT) is signal.default_int_handler

    def __enter__(self) -> Self:
        if self._active:
            signal.signal(signal.SIGINT, self._handle)
        return self

    def __exit__(self, *error: object) -> None:
        if self._active:
            signal.signal(signal.SIGINT, signal.default_int_handler)

    def _handle(self, number: int, frame: FrameType | None) -> None:
        if self._waiting or not self.held:
            raise KeyboardInterrupt
        self._waiting = True

    def hold(self) -> None:
        self.held = True

    def release(self) -> None:
        self.held = False
        if self._waiting:
            raise KeyboardInterrupt
