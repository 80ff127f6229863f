"""Start a server in a job, which ends all that it has started."""

import asyncio
import os
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any, cast

import psutil
import pywintypes
import win32api
import win32con
import win32job

from moorings.system.windows.batch import batch_command_line, is_batch_file

assert sys.platform == "win32"


async def spawn(
    protocol: Callable[[], asyncio.SubprocessProtocol], argv: Sequence[str], **options: Any
) -> asyncio.SubprocessTransport:
    """It is suspended, so that it is in its `Job` before it can start anything."""
    loop: Any = asyncio.get_running_loop()
    options["creationflags"] = subprocess.CREATE_NO_WINDOW | win32con.CREATE_SUSPENDED
    if not is_batch_file(argv[0]):
        return (await asyncio.get_running_loop().subprocess_exec(protocol, *argv, **options))[0]
    # The public calls either quote the line again, or run cmd.exe without our switches.
    shell = os.path.join(win32api.GetSystemDirectory(), "cmd.exe")
    line, made = f'"{shell}" /d /e:on /v:off /s /c "{batch_command_line(argv)}"', protocol()
    pipes = [subprocess.PIPE] * 3
    started = await loop._make_subprocess_transport(made, line, False, *pipes, 0, **options)
    return cast(asyncio.SubprocessTransport, started)


class Job:
    """Windows ends it when its last handle, ours, closes."""

    def __init__(self, pid: int) -> None:
        kind = win32job.JobObjectExtendedLimitInformation
        try:
            self._job = win32job.CreateJobObject(None, "")
            limits = win32job.QueryInformationJobObject(self._job, kind)
            basic = limits["BasicLimitInformation"]
            basic["LimitFlags"] |= win32job.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
            win32job.SetInformationJobObject(self._job, kind, limits)
            rights = win32con.PROCESS_SET_QUOTA | win32con.PROCESS_TERMINATE
            win32job.AssignProcessToJobObject(self._job, win32api.OpenProcess(rights, False, pid))
            psutil.Process(pid).resume()
        except (pywintypes.error, psutil.Error) as error:
            raise OSError(f"Windows would not put it in a job: {error}") from None

    def survey(self) -> None:
        """A job follows its descendants by itself."""

    def add_container(self, container: Mapping[str, Any]) -> None:
        """Nothing of ours outlives the host here."""

    def ask_to_end(self) -> bool:
        """Windows has no polite signal for a program without a console."""
        return False

    def kill(self) -> bool:
        """Return whether anything was left to kill. Until all have gone, their files are held."""
        kind = win32job.JobObjectBasicAccountingInformation
        left = win32job.QueryInformationJobObject(self._job, kind)["ActiveProcesses"]
        win32job.TerminateJobObject(self._job, 1)
        return bool(left)

    def release(self) -> None:
        self._job.Close()
