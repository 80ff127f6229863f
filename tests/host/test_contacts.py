"""Whom a real host contacts, with its window and all of its libraries."""

import json
import subprocess
import sys

from tests.support.commands import RawApp, end_host, on_host, wait_for_status
from tests.support.servers import SCRIPTED, listening, scripted, text_of, write_settings

# It notes each contact, and stops any that would leave this computer.
WATCHED = """
import asyncio, json, os, sys

seen = {"hosts": set(), "programs": set()}

def watch(event, details):
    if event in ("socket.connect", "socket.sendto", "socket.sendmsg"):
        host = details[1][0] if isinstance(details[1], tuple) else None
    else:
        host = details[0] if event.startswith(("socket.getaddr", "socket.gethostby")) else None
    if event == "subprocess.Popen":
        seen["programs"].add(os.path.basename(details[0] or details[1].split()[0]).strip('"'))
    if host:
        seen["hosts"].add(host := os.fsdecode(host))
        if host != "127.0.0.1":
            raise OSError("not on this computer")

sys.addaudithook(watch)
from moorings.__main__ import main
from moorings.ui.pages import PAGES
from moorings.ui.window import MainWindow

async def open_every_page(window):
    await window.client.ask(lambda hub: hub.imports.preview())
    for page in PAGES.values():
        window.open_page(page.load())
        await window.client.ask(lambda hub: hub.history.apps())
    print("opened", flush=True)

def show(window):
    del MainWindow.show
    window.show()
    window.tour = asyncio.ensure_future(open_every_page(window))

MainWindow.show = show
try:
    main()
finally:
    seen["qt"] = [name for name in sys.modules if name.endswith("QtNetwork")]
    print(json.dumps(seen, default=sorted))
"""


def test_a_session_with_the_window_contacts_only_the_users_server(home):
    with listening(SCRIPTED, "--http", 0) as address:
        write_settings(home, {"local": scripted(), "remote": {"url": f"{address}/mcp"}})
        with subprocess.Popen([sys.executable, "-c", WATCHED], stdout=subprocess.PIPE) as host:
            try:
                assert host.stdout.readline().strip() == b"opened"
                for name in ("local", "remote"):
                    wait_for_status(name, "connected")
                with RawApp() as app:
                    for name in ("local", "remote"):
                        assert text_of(app.call(f"mcp_{name}_echo", text="hi")) == "hi"
                on_host(lambda hub: hub.offers.report())
            finally:
                end_host()
            seen = json.loads(host.stdout.read())
    assert (seen["hosts"], seen["qt"]) == (["127.0.0.1"], [])
    assert [each for each in seen["programs"] if not each.startswith(("python", "sh"))] == []
