"""Drives a native hub from every event loop that waits on it."""

import asyncio
import contextlib
import os

from fabmark._native import Hub


class Pumps:
    hub: Hub

    def __init__(self) -> None:
        self._by_loop: dict[asyncio.AbstractEventLoop, _Pump] = {}

    def wake(self) -> asyncio.AbstractEventLoop | None:
        """Has the running loop step soon, and returns it. Outside any loop, it has all of them step."""
        try:
            loop = asyncio.get_running_loop()
        except RuntimeError:
            for other, pump in list(self._by_loop.items()):
                with contextlib.suppress(RuntimeError):  # it is closed
                    other.call_soon_threadsafe(pump.wake)
            return None
        if loop not in self._by_loop:
            for other in list(self._by_loop):
                if other.is_closed():
                    self._by_loop.pop(other, None)
            self._by_loop[loop] = _Pump(self.hub, loop)
        self._by_loop[loop].wake()
        return loop


class _Pump:
    def __init__(self, hub: Hub, loop: asyncio.AbstractEventLoop) -> None:
        self._hub = hub
        self._loop = loop
        self._is_due = False
        self._timer: asyncio.TimerHandle | None = None
        self._watched: int | None = None

    def __del__(self) -> None:
        if self._watched is not None:
            os.close(self._watched)

    def wake(self) -> None:
        if not self._is_due:
            self._is_due = True
            self._loop.call_soon(self._step)

    def _step(self) -> None:
        self._is_due = False
        if self._timer is not None:
            self._timer.cancel()
            self._timer = None
        futures, nap, is_awaited = self._hub.step()
        for future in futures:
            if future.get_loop() is self._loop:
                _resolve(future)
            else:
                with contextlib.suppress(RuntimeError):
                    future.get_loop().call_soon_threadsafe(_resolve, future)
        if nap == 0:
            self.wake()
        elif is_awaited:
            self._timer = self._loop.call_later(nap, self.wake)
            if self._watched is None:
                # A copy, because closing the hub frees its own number for other uses.
                self._watched = os.dup(self._hub.descriptor)
                self._loop.add_reader(self._watched, self.wake)
        elif self._watched is not None:
            self._loop.remove_reader(self._watched)
            os.close(self._watched)
            self._watched = None


def _resolve(future: asyncio.Future[None]) -> None:
    if not future.done():
        future.set_result(None)
