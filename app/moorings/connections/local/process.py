"""A child process with pipes, whose whole tree ends when it is stopped."""

import asyncio
import contextlib
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from moorings.base.errors import LogFailure
from moorings.base.launch import Launch
from moorings.system import system
from moorings.system.watchdog import end_container

_END_OF_INPUT_SECONDS = 1.0

_TERMINATE_SECONDS = 1.0

_BUFFER_BYTES = 256 * 1024


class _Pipes(asyncio.subprocess.SubprocessStreamProtocol):
    """Reports the exit at once. asyncio's `wait` also waits for pipes that a grandchild holds."""

    def __init__(self) -> None:
        super().__init__(_BUFFER_BYTES, asyncio.get_running_loop())
        self.exited = asyncio.Event()

    def process_exited(self) -> None:
        super().process_exited()
        self.exited.set()


class ChildProcess:
    def __init__(self, transport: asyncio.SubprocessTransport, pipes: _Pipes) -> None:
        assert pipes.stdin
        assert pipes.stdout
        assert pipes.stderr
        self.stdin, self.stdout, self.stderr = pipes.stdin, pipes.stdout, pipes.stderr
        self.pid = transport.get_pid()
        self._transport = transport
        self._exited = pipes.exited
        self._tree = system.track(self.pid)
        self._stopping: asyncio.Task[None] | None = None
        self._container: dict[str, Any] | None = None

    @classmethod
    async def start(
        cls,
        argv: Sequence[str],
        *,
        env: Mapping[str, str],
        cwd: Path | str | None = None,
        fds: Sequence[int] = (),
    ) -> Self:
        async def spawn() -> Self:
            pipes = _Pipes()
            transport = await system.spawn(lambda: pipes, argv, env=env, cwd=cwd, pass_fds=fds)
            try:
                return cls(transport, pipes)
            except OSError:  # it cannot be tracked, and on Windows it would stay suspended
                transport.close()
                raise

        spawning: asyncio.Task[Self] = asyncio.create_task(spawn())
        try:
            return await asyncio.shield(spawning)
        except asyncio.CancelledError:
            with contextlib.suppress(OSError, ValueError):
                await (await spawning).stop()
            raise

    @property
    def returncode(self) -> int | None:
        return self._transport.get_returncode()

    async def wait(self) -> int:
        await self._exited.wait()
        assert self.returncode is not None
        return self.returncode

    def own_container(self, client: list[str], label: str, launch: Launch) -> None:
        """End the container with this label together with the process, which is its client."""
        where = {"env": dict(launch.env), "cwd": str(launch.cwd)}
        self._container = {"client": client, "label": label, **where}
        self._tree.add_container(self._container)

    async def survey(self) -> None:
        await asyncio.to_thread(self._tree.survey)

    async def stop(self) -> None:
        """Close its input, then terminate, then kill. A cancellation waits until that is done."""
        self._stopping = self._stopping or asyncio.ensure_future(self._end_tree())
        try:
            await asyncio.shield(self._stopping)
        except asyncio.CancelledError:
            await asyncio.shield(self._stopping)
            raise

    async def _end_tree(self) -> None:
        try:
            await self.survey()
            self.stdin.close()
            await self._wait_at_most(_END_OF_INPUT_SECONDS)
            if self._tree.ask_to_end():
                await self._wait_at_most(_TERMINATE_SECONDS)
                await asyncio.sleep(0.1)  # descendants get a moment to tidy up too
        finally:
            for _ in range(50):  # a killed process takes a moment to go
                if not self._tree.kill():
                    break
                await asyncio.sleep(0.01)
            if self._container:
                with LogFailure("end a container", OSError, subprocess.SubprocessError):
                    await asyncio.to_thread(end_container, **self._container)
            self._tree.release()
            await self._wait_at_most(_TERMINATE_SECONDS)
            self._transport.close()

    async def _wait_at_most(self, seconds: float) -> None:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._exited.wait()
