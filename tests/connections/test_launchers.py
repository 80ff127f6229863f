"""What a local server finds on its PATH and in its variables, and how a container is ended."""

import os
import shutil
import signal
import sys
from pathlib import Path

import psutil
import pytest

from moorings.base import environment
from moorings.connections.local.containers import engine_variables, labelled
from moorings.connections.local.launch import child_environment, plan_launch
from moorings.settings.model import Endpoint
from tests.connections.test_starting import from_the_dock, program  # noqa: F401
from tests.support.commands import RawApp, host_pid
from tests.support.core import hosting, process_of, reaches
from tests.support.docker import Engine
from tests.support.servers import (
    SCRIPTED,
    is_running,
    scripted,
    text_of,
    wait_until,
    write_settings,
)
from tests.support.systems import needs_sh

pytestmark = needs_sh


@pytest.mark.slow
@pytest.mark.usefixtures("from_the_dock")
async def test_a_slow_login_shell_is_named_and_asked_again(home, tmp_path, monkeypatch):
    monkeypatch.setattr(environment, "SHELL_SECONDS", 0.1)
    program(tmp_path / "nvm/launcher", f'exec {sys.executable} {SCRIPTED} "$@"')
    (Path.home() / ".profile").write_text(
        f"until [ -e {tmp_path}/go ]; do sleep 0.05; done\n"
        f'export PATH="{tmp_path}/nvm:$PATH" REGION=north\n'
    )
    servers = {"found": {"command": "launcher"}, "filled": scripted(env={"REGION": "${REGION}"})}
    async with hosting(home, servers, first_retry=600, longest_retry=600) as hub:
        assert "login shell" in (await reaches(hub, "found", "failing")).fault.message
        assert "login shell" in (await reaches(hub, "filled", "needs_you")).fault.message
        (tmp_path / "go").touch()
        for name in servers:
            await reaches(hub, name, "connected")


# As nvm does, it keeps a version that is on the PATH already.
NVM = 'case "$PATH" in *nvm*) ;; *) PATH="$HOME/nvm/v20.1.0/bin:$PATH";; esac'


@pytest.mark.usefixtures("from_the_dock")
@pytest.mark.parametrize(
    ("profile", "chosen"),
    [(NVM, "nvm/v20.1.0/bin"), ('PATH="$HOME/fnm:/usr/bin"', "fnm"), ("PATH=/usr/bin", "extra")],
)
async def test_the_users_own_order_wins_over_an_apps_guesses(monkeypatch, profile, chosen):
    user = Path.home()
    guesses = [f"{user}/nvm/v{version}.0/bin" for version in ("9.2", "20.1", "22.3")]
    monkeypatch.setenv("PATH", ":".join([*guesses, f"{user}/extra", "/usr/bin", "/bin"]))
    shell = program(user / "shell", f'{profile}\nshift 2; exec /bin/sh "$@"')
    monkeypatch.setenv("SHELL", str(shell))
    folders = (await environment.load_environment(40)).values["PATH"].split(":")
    assert folders[0] == f"{user}/{chosen}"
    assert folders.index(f"{user}/extra") < folders.index("/usr/bin") < folders.index(guesses[2])
    assert folders[-1] == guesses[0]


@pytest.mark.parametrize(
    ("command", "first"),
    [
        ("sh", "shims"),
        ("/bin/sh", "shims"),
        ("/usr/bin/env", "shims"),
        ("{}/brew/bash", "shims"),
        ("server", "shims"),
        ("{}/v18/npx", "v18"),
    ],
)
def test_a_launchers_folder_does_not_push_the_users_aside(tmp_path, command, first):
    for each in ("brew/bash", "brew/server", "v18/npx"):
        program(tmp_path / each, "")
    path = f"{tmp_path}/shims:{tmp_path}/brew:/usr/bin:/bin:{tmp_path}/v18"
    launch = plan_launch(Endpoint(command=command.format(tmp_path)), {"PATH": path}, None)
    assert launch.env["PATH"].split(":")[0] == f"{tmp_path}/{first}"


def test_node_is_told_to_use_a_proxy_that_it_can_use_and_to_spare_loopback():
    proxy = "http://127.0.0.1:9"
    users = {"https_proxy": proxy, "all_proxy": "socks5://127.0.0.1:9", "no_proxy": ".corp"}
    assert child_environment(users, {}) == {
        "https_proxy": proxy,
        "all_proxy": proxy,
        "no_proxy": ".corp,localhost,127.0.0.1,::1",
        "NODE_USE_ENV_PROXY": "1",
    }
    assert child_environment(users, {"NODE_USE_ENV_PROXY": "0"})["NODE_USE_ENV_PROXY"] == "0"
    for unusable in ({}, {"https_proxy": "socks5://127.0.0.1:9"}, {"all_proxy": "socks5://h"}):
        assert child_environment(unusable, {}) == unusable


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="it moves Linux's boot time")
async def test_a_step_of_the_clock_does_not_save_a_process_group(home, monkeypatch):
    async with hosting(home, {"s": scripted("--stubborn-child")}) as hub:
        facts = await process_of(hub, "s")
        before, booted = psutil.Process(facts["pid"]).create_time(), psutil.boot_time()
        monkeypatch.setattr("psutil._pslinux.boot_time", lambda: booted + 2)
        assert psutil.Process(facts["pid"]).create_time() != before
    assert not any(map(is_running, [facts["pid"], *facts["children"]]))


@pytest.mark.parametrize(
    ("line", "client"),
    [
        ("docker run -i image", "docker"),
        ("/bin/podman --remote --url run container run image", "/bin/podman --remote --url run"),
        ("cmd /c docker.exe --context=work run image", "cmd /c docker.exe --context=work"),
        ("docker exec -i box npm run start", None),
        ("docker mcp gateway run", None),
        ("npx some-server docker run", None),
        ("docker", None),
    ],
)
def test_only_a_run_of_a_container_is_labelled(line, client):
    found = labelled(line.split())
    assert (found and " ".join(found[1])) == client
    if found:
        assert " ".join(found[0]).replace(f"run --label {found[2]}", "run") == line


def test_only_a_command_that_names_docker_learns_where_the_engine_is():
    users = {"DOCKER_HOST": "ssh://box", "DOCKER_PASSWORD": "secret", "SSH_AUTH_SOCK": "/agent"}
    assert set(engine_variables(["docker", "run", "x"], users)) == {"DOCKER_HOST", "SSH_AUTH_SOCK"}
    assert set(engine_variables(["sh", "-c", "exec docker run x"], users)) == {"DOCKER_HOST"}
    assert engine_variables(["npx", "notes"], users) == {}


@pytest.mark.skipif(not shutil.which("docker"), reason="it needs Docker's client, but no engine")
def test_dockers_own_client_finds_the_engine_and_no_container_is_left(home, monkeypatch):
    # Without the variable it must fail, and not go to the machine's own engine.
    script = f': "${{DOCKER_HOST:?}}"; exec {shutil.which("docker")} "$@"'
    docker = program(Path.home() / "docker", script)
    entry = {"command": str(docker), "args": ["run", "-i", "--rm", "example/server"]}
    write_settings(home, {"s": entry})
    with Engine(Path.home() / "engine.sock", [sys.executable, "-S", SCRIPTED]) as engine:
        monkeypatch.setenv("DOCKER_HOST", engine.address)
        someone_elses = engine.add_container()
        with RawApp() as app:
            assert text_of(app.call("mcp_s_echo", text="inside")) == "inside"
            (first,) = engine.running - {someone_elses}
            write_settings(home, {"s": entry | {"env": {"CHANGED": "1"}}})
            wait_until(lambda: first not in engine.running and len(engine.running) == 2)
            assert text_of(app.call("mcp_s_echo", text="again")) == "again"
        os.kill(host_pid(), signal.SIGKILL)
        wait_until(lambda: engine.running == {someone_elses})
