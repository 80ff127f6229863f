"""Background tasks that have a name, cannot be garbage-collected and never fail silently."""

import asyncio
import contextlib
import logging
import time
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

log = logging.getLogger(__name__)

T = TypeVar("T")

_SLICE_SECONDS = 0.002


class Tasks:
    """The background tasks of one owner, ended together when the owner closes."""

    def __init__(self) -> None:
        self._running: set[asyncio.Task[Any]] = set()

    def spawn(self, work: Coroutine[Any, Any, T], name: str) -> asyncio.Task[T]:
        task = asyncio.get_running_loop().create_task(work, name=name)
        self._running.add(task)
        task.add_done_callback(self._finished)
        return task

    async def wait(self) -> None:
        while self._running:
            await asyncio.wait(self._running)

    async def close(self) -> None:
        for task in self._running:
            task.cancel()
        await self.wait()

    def _finished(self, task: asyncio.Task[Any]) -> None:
        self._running.discard(task)
        if not task.cancelled() and (error := task.exception()):
            log.error("Task “%s” failed", task.get_name(), exc_info=error)


class TimeSlice:
    """For a loop that may never have to wait, such as one that reads a flood of lines.

    Yielding after each line would give it one line for each turn of a busy event loop.
    """

    def __init__(self) -> None:
        self._ends_at = 0.0

    async def yield_if_over(self) -> None:
        if time.monotonic() > self._ends_at:
            await asyncio.sleep(0)
            self._ends_at = time.monotonic() + _SLICE_SECONDS


async def is_set_within(event: asyncio.Event, seconds: float | None) -> bool:
    """Wait for an event, or with None for as long as it takes."""
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
    return event.is_set()


async def to_the_end(work: Callable[[], T]) -> T:
    """Run disk work in a thread. A cancellation waits for it, so that tidying up comes after."""
    running = asyncio.get_running_loop().run_in_executor(None, work)
    try:
        return await asyncio.shield(running)
    except asyncio.CancelledError:
        while not running.done():
            with contextlib.suppress(asyncio.CancelledError):
                await asyncio.wait([running])
        running.exception()  # marks it as seen: the cancellation is what we raise
        raise
