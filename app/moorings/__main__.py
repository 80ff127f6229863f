"""The `moorings` command. It picks a front end before importing any, since each is slow to load."""

import os
import sys

from moorings.base.errors import MooringsError, UsageError, describe
from moorings.base.home import DEFAULT_PROFILE, Home
from moorings.system import system


def main() -> None:
    system.prepare_process()
    try:
        sys.exit(_run(sys.argv[1:]))
    except MooringsError as error:
        print(f"moorings: {error}", file=sys.stderr)
        sys.exit(error.exit_code)
    except KeyboardInterrupt:
        sys.exit(130)


def _run(arguments: list[str]) -> int:
    profile, arguments = _take_profile(arguments)
    if arguments[:1] == ["host"] and arguments[-2:-1] == ["--home"]:  # from Windows' Run key
        os.environ["MOORINGS_HOME"] = arguments[-1]
    home = Home(profile=profile)
    command, rest = (arguments[0], arguments[1:]) if arguments else (None, [])
    if command == "stdio" and "--help" not in rest:
        from moorings.shim.main import run_stdio

        return run_stdio(home, rest)
    if command is None:
        return _open_window(home)
    _require_installed()
    if command == "host":
        from moorings.host.main import run_in_background

        return run_in_background(home, rest)
    from moorings.base.loading import loading

    with loading():
        from moorings.cli.app import run_command

    def serve(port: int | None) -> int:
        from moorings.host.main import serve_in_foreground

        return serve_in_foreground(home, port)

    return run_command(home, arguments, serve)


def _open_window(home: Home) -> int:
    try:
        _require_installed()
        from moorings.host.main import open_window

        return open_window(home)
    except Exception as error:
        system.show_failure(f"Moorings could not start. {describe(error)}")
        raise


def _require_installed() -> None:
    """Apps' launcher and the installed servers would point at a place that is about to go."""
    if system.runs_from_installer():
        raise MooringsError("Drag Moorings to the Applications folder, then open it from there.")


def _take_profile(arguments: list[str]) -> tuple[str, list[str]]:
    """`--profile` may stand anywhere before `--args`, after which the words are a server's."""
    for place, word in enumerate(arguments):
        if word in ("--args", "--"):
            break
        if word.startswith("--profile="):
            return word.partition("=")[2], arguments[:place] + arguments[place + 1 :]
        if word == "--profile":
            if place + 1 == len(arguments):
                raise UsageError("--profile needs a name.")
            return arguments[place + 1], arguments[:place] + arguments[place + 2 :]
    return DEFAULT_PROFILE, arguments


if __name__ == "__main__":
    main()
