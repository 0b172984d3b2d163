"""Ctrl-C, and SIGTERM as a scheduler sends it, at a moment when the work can be saved."""

import signal
import threading
from types import FrameType
from typing import Any, Self


class Interrupts:
    """Inside the block both signals raise KeyboardInterrupt.

    While `held` is set, the first waits for `release`. A second Ctrl-C is raised at once; a second SIGTERM is not,
    since schedulers and `timeout` send it to a process and then to its group.
    """

    def __init__(self) -> None:
        self.held = False
        self._waiting = self._terminated = False
        self._replaced: dict[int, Any] = {}

    def __enter__(self) -> Self:
        # Other threads get no signals, and a program that ignores or handles one keeps its own way.
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                handler = signal.getsignal(number)
                outer = isinstance(getattr(handler, "__self__", None), Interrupts)
                if outer or handler in (signal.default_int_handler, signal.SIG_DFL):
                    self._replaced[number] = signal.signal(number, self._handle)
        return self

    def __exit__(self, *error: object) -> None:
        for number, handler in self._replaced.items():
            if self._terminated and isinstance(outer := getattr(handler, "__self__", None), Interrupts):
                outer._terminated = True  # the second SIGTERM must not cut its tidying short either
            signal.signal(number, handler)

    def _handle(self, number: int, frame: FrameType | None) -> None:
        if number == signal.SIGTERM:
            if self._terminated:
                return
            self._terminated = True
        if self._waiting or not self.held:
            raise KeyboardInterrupt
        self._waiting = True

    def hold(self) -> None:
        self.held = True

    def release(self) -> None:
        self.held = False
        if self._waiting:
            raise KeyboardInterrupt
