import asyncio
import os
import socket
import subprocess
import sys
import time

import pytest

from moorings.base.errors import MooringsError, UsageError
from moorings.base.status import FaultError
from moorings.connections.oauth.invitation import KEY_NAME
from moorings.settings.draft import Draft
from tests.support.commands import MOORINGS, moorings, serving, wait_for_status
from tests.support.core import hosting, reaches
from tests.support.files import text_in
from tests.support.oauth import Protected, browse, browse_elsewhere
from tests.support.servers import SERVERS, eventually, listening, scripted, text_of, write_settings
from tests.support.sign_in_services import Entra, Google, Misnamed, Slack
from tests.support.web import Site

WHOAMI = {"tool": "whoami"}
SETTINGS_FOR = {
    Google: {"scope": "mail", "authorization_params": {"access_type": "offline"}},
    Slack: {},
    Entra: {"assume_pkce": True, "resource": False},
}


@pytest.fixture(autouse=True)
def _key_in_env_file(home):
    """The user's own choice where there is no keyring. The window's tests use a real one."""
    home.env_file.write_text(f"{KEY_NAME}=a key of the user's choosing\n")


async def sign_in(hub, name="s"):
    pages = []

    def invite(invitation):
        pages.append(asyncio.ensure_future(asyncio.to_thread(browse, invitation.url)))

    try:
        await hub.accounts.sign_in(name, invite)
    finally:
        await asyncio.gather(*pages)
    return pages[0].result()


async def whoami(hub, name="s"):
    return text_of(await hub.tools.call(f"mcp_{name}_whoami", {}))


async def expiry(site):
    await eventually(lambda: all(time.time() > until for _, until in site.access.values()))


@pytest.mark.slow
@pytest.mark.parametrize("names_metadata", [True, False])
async def test_a_401_is_enough_to_find_the_sign_in(home, names_metadata):
    with Protected(names_metadata=names_metadata) as site:
        async with hosting(home, {"s": {"url": site.url}}) as hub:
            waiting = await reaches(hub, "s", "needs_you")
            assert (waiting.fault.cause, waiting.remedy) == ("sign_in_required", "sign_in")
            assert site.registrations == site.authorizations == []
            assert "You are signed in" in await sign_in(hub)
            assert await whoami(hub) == "read"
            assert hub.snapshot.connector("s").signed_in
            assert text_of(await hub.tools.call("mcp_s_leak", {})) == "[REDACTED]"
    assert site.registrations[0]["client_name"] == "Moorings"
    assert site.authorizations[0]["resource"] == site.url
    stored = text_in(home.path)
    assert not any(token in stored for token in (*site.access, *site.refresh))


@pytest.mark.slow
@pytest.mark.parametrize(
    "keys", [{"headers": {"Authorization": "Bearer wrong-key"}}, {"auth": "none"}]
)
async def test_a_refused_key_is_not_a_sign_in(home, keys):
    with Protected() as site, Site(lambda _: (401, {}, "No.")) as plain:
        async with hosting(home, {"s": {"url": site.url, **keys}, "p": {"url": plain.url}}) as hub:
            assert (await reaches(hub, "s", "failing")).fault.cause == "unauthorized"
            assert (await reaches(hub, "p", "failing")).fault.cause == "unauthorized"


@pytest.mark.slow
async def test_a_server_on_the_older_transport_with_a_sign_in_service_elsewhere(home):
    script = SERVERS / "remote_on_the_sdk.py"
    with Protected() as service, listening(script, "sse", service.origin) as origin:
        async with hosting(home, {"s": {"url": f"{origin}/sse"}}) as hub:
            await reaches(hub, "s", "needs_you")
            await sign_in(hub)
            assert await whoami(hub) == "read"


@pytest.mark.slow
async def test_a_restart_after_expiry_refreshes_quietly_and_keeps_the_old_refresh_token(home):
    with Protected(lifetime=2, rotates=False) as site:
        async with hosting(home, {"s": {"url": site.url}}) as hub:
            await sign_in(hub)
        for _ in range(2):
            await expiry(site)
            async with hosting(home) as hub:
                assert await whoami(hub) == "read"
    assert site.grants["refresh_token"] >= 2
    assert len(site.authorizations) == 1


@pytest.mark.slow
async def test_five_calls_at_expiry_spend_a_one_use_refresh_token_once(home):
    with Protected(lifetime=2) as site:
        async with hosting(home, {"s": {"url": site.url}}) as hub:
            await sign_in(hub)
            await whoami(hub)
            await expiry(site)
            site.lifetime, before = 3600, site.grants["refresh_token"]
            assert await asyncio.gather(*(whoami(hub) for _ in range(5))) == ["read"] * 5
    assert site.grants["refresh_token"] == before + 1


@pytest.mark.slow
async def test_a_background_check_that_finds_it_expired_asks_for_the_user(home):
    with Protected() as site:
        entry = {"url": site.url, "health": WHOAMI | {"interval_seconds": 0.2}}
        async with hosting(home, {"s": entry}) as hub:
            await sign_in(hub)
            await reaches(hub, "s", "healthy")
            site.refresh.clear()
            site.access.clear()
            assert "expired" in (await reaches(hub, "s", "needs_you")).fault.message
            assert len(site.authorizations) == 1
            assert "moorings login s" in await whoami(hub)
            await sign_in(hub)
            await reaches(hub, "s", "healthy")
    assert len(site.registrations) == 1


@pytest.mark.slow
async def test_a_wider_scope_is_asked_for_even_after_a_restart(home):
    with Protected() as site:
        async with hosting(home, {"s": {"url": site.url}}) as hub:
            await sign_in(hub)
            await whoami(hub)
            assert "more permissions" in text_of(await hub.tools.call("mcp_s_publish", {}))
            await reaches(hub, "s", "needs_you")
            assert await whoami(hub) == "read"
        async with hosting(home) as hub:
            await sign_in(hub)
            assert text_of(await hub.tools.call("mcp_s_publish", {})) == "published"
            assert await whoami(hub) == "read write"


@pytest.mark.slow
async def test_a_pre_registered_client_uses_its_secret_scope_and_port(home, monkeypatch):
    monkeypatch.setenv("APP_SECRET", "the-clients-secret")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        oauth = {"client_id": "ours", "client_secret": "${APP_SECRET}", "redirect_port": port}
        with Protected(registers=False, clients={"ours": "the-clients-secret"}) as site:
            known = {"url": site.url, "oauth": oauth | {"scope": "read write"}}
            async with hosting(home, {"s": known, "unknown": {"url": site.url}}) as hub:
                with pytest.raises(FaultError, match=r"oauth\.client_id"):
                    await sign_in(hub, "unknown")
                with pytest.raises(FaultError, match=f"Port {port} is in use"):
                    await sign_in(hub)
                taken.close()
                await sign_in(hub)
                assert await whoami(hub) == "read write"
    assert site.authorizations[0]["redirect_uri"] == f"http://127.0.0.1:{port}/callback"


@pytest.mark.slow
@pytest.mark.parametrize(("cimd", "registrations"), [(True, 0), (False, 1)])
async def test_a_metadata_document_stands_in_for_registration(home, cimd, registrations):
    oauth = {"client_metadata_url": "https://app.invalid/client.json", "cimd": cimd}
    with Protected() as site:
        async with hosting(home, {"s": {"url": site.url, "oauth": oauth}}) as hub:
            await sign_in(hub)
            assert await whoami(hub) == "read"
    assert len(site.registrations) == registrations


@pytest.mark.slow
async def test_the_device_flow_needs_no_way_back(home):
    invitations = []
    with Protected() as site:
        async with hosting(home, {"s": {"url": site.url, "oauth": {"flow": "device"}}}) as hub:
            waiting = asyncio.create_task(hub.accounts.sign_in("s", invitations.append))
            await eventually(lambda: site.grants or waiting.done())
            assert invitations[0].code == "WDJB-MJHT"
            await asyncio.to_thread(browse, invitations[0].url)
            await waiting
            assert await whoami(hub) == "read"


@pytest.mark.slow
async def test_a_sign_in_can_be_declined_replaced_cancelled_or_forgotten(home):
    invitations = []
    with Protected() as site:
        entries = {"s": {"url": site.url}, "slow": {"url": site.url, "oauth": {"timeout": 0.5}}}
        async with hosting(home, entries | {"local": scripted(enabled=False)}) as hub:
            site.user_agrees = False
            with pytest.raises(FaultError, match="declined"):
                await sign_in(hub)
            first = asyncio.create_task(hub.accounts.sign_in("s", invitations.append))
            await eventually(lambda: invitations)
            second = asyncio.create_task(hub.accounts.sign_in("s", invitations.append))
            with pytest.raises(MooringsError, match="taken over"):
                await first
            await eventually(lambda: len(invitations) == 2)
            second.cancel()
            await asyncio.wait([second])
            with pytest.raises(FaultError, match=r"within 0\.5 s"):
                await hub.accounts.sign_in("slow", lambda invitation: None)
            with pytest.raises(OSError, match="refused"):
                await asyncio.to_thread(browse, invitations[1].url)
            with pytest.raises(UsageError, match="no sign-in"):
                await sign_in(hub, "local")
            assert not hub.snapshot.connector("s").signed_in


@pytest.mark.slow
async def test_each_connector_has_its_own_account_which_follows_a_rename(home):
    with Protected() as site, Protected() as other:
        async with hosting(home, {"s": {"url": site.url}, "twin": {"url": site.url}}) as hub:
            await sign_in(hub)
            assert (await hub.health.check("twin")).status == "needs_you"
            await hub.connectors.edit("s", Draft("work", {"url": site.url}))
            await reaches(hub, "work", "connected")
            await hub.connectors.edit("work", Draft("work", {"url": other.url}))
            await reaches(hub, "work", "needs_you")
            assert not any("Authorization" in each.headers for each in other.requests)
            await hub.connectors.edit("work", Draft("work", {"url": site.url}))
            await hub.connectors.purge(await hub.connectors.remove("work"))
    assert site.refresh == {}
    assert list(home.state.rglob("oauth.sqlite3")) == []


async def test_with_nowhere_to_keep_tokens_no_sign_in_begins(home):
    home.env_file.unlink()
    with Protected() as site:
        async with hosting(home, {"s": {"url": site.url}}) as hub:
            with pytest.raises(FaultError, match=rf"No keyring.*{KEY_NAME}.*\.env"):
                await sign_in(hub)
    assert site.registrations == []


@pytest.mark.slow
async def test_a_locked_keyring_is_named_and_costs_no_sign_in(home, keyring):
    home.env_file.unlink()
    with Protected() as site:
        async with hosting(home, {"s": {"url": site.url}}) as hub:
            await sign_in(hub)
            await whoami(hub)
            keyring.lock()
            assert await whoami(hub) == "read"
        async with hosting(home) as hub:
            waiting = await reaches(hub, "s", "needs_you")
            assert (waiting.remedy, waiting.signed_in) == ("unlock_keyring", True)


def test_login_opens_the_browser_and_the_running_host_connects(home, tmp_path):
    (script := tmp_path / "browser.py").write_text(
        "import sys, urllib.request as u; u.urlopen(sys.argv[1])"
    )
    browser = f"'{sys.executable}' '{script}' %s"
    with home.env_file.open("a") as env_file:  # values from here are blanked in what is printed
        env_file.write("CLIENT=a-known-client\n")
    with Protected(clients={"a-known-client": None}) as site:
        write_settings(home, {"s": {"url": site.url, "oauth": {"client_id": "${CLIENT}"}}})
        with serving():
            moorings("login", "s", env=os.environ | {"BROWSER": browser, "no_proxy": "*"})
            wait_for_status("s", "connected")


def test_login_takes_a_pasted_address_and_logout_revokes(home):
    with Protected() as site:
        write_settings(home, {"s": {"url": site.url}})
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        with subprocess.Popen([*MOORINGS, "login", "s", "--no-browser"], text=True, **pipes) as cli:
            address = next(line for line in cli.stderr if "http" in line).strip()
            print("not an address", browse_elsewhere(address), sep="\n", file=cli.stdin, flush=True)
            assert cli.wait() == 0
            assert cli.stdout.read() == "Signed in to s.\n"
            assert "not the address" in cli.stderr.read()
        assert "logout" in moorings("secret", "remove", KEY_NAME, exits=1).stderr
        assert moorings("logout", "s").stdout == "Signed out of s.\n"
    assert site.refresh == {}


@pytest.mark.slow
def test_the_oauth_code_is_not_loaded_until_a_server_needs_it():
    check = "import sys, moorings.hub.hub; sys.exit('mcp.client.oauth' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


@pytest.mark.slow
def test_the_sdk_is_not_loaded_on_a_thread_which_could_deadlock_with_a_connector_that_starts():
    script = """import asyncio, sys, threading
from moorings.connections.oauth.accounts import load_oauth_code
def note(event, details):
    if event == "import" and details[0] == "mcp.client.session":
        print(threading.current_thread().name)
sys.addaudithook(note)
asyncio.run(load_oauth_code())"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "MainThread\n"


def with_client(site, **oauth):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    site.redirects.append(f"http://127.0.0.1:{port}/callback")
    return {"client_id": "ours", "redirect_port": port, **oauth}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("service", "said"),
    [
        (Google, "“The provided client secret is invalid.”"),
        (Slack, "bad_client_secret"),
        (Entra, "“AADSTS7000215: Invalid client secret provided."),
    ],
)
async def test_a_refusal_has_the_services_own_words(home, service, said):
    with service(clients={"ours": "the right secret"}) as site:
        oauth = with_client(site, client_secret="a wrong secret", **SETTINGS_FOR[service])
        entry = {"url": site.url, "oauth": oauth}
        async with hosting(home, {"s": entry}) as hub:
            with pytest.raises(FaultError) as refused:
                await sign_in(hub)
    assert said in refused.value.fault.message


@pytest.mark.slow
@pytest.mark.parametrize("service", [Google, Slack, Entra])
async def test_a_refresh_that_is_refused_asks_for_a_sign_in(home, service):
    with service(clients={"ours": None}) as site:
        entry = {"url": site.url, "oauth": with_client(site, **SETTINGS_FOR[service])}
        entry["health"] = {"tool": next(iter(site.tools or ["whoami"]))}
        async with hosting(home, {"s": entry}) as hub:
            await sign_in(hub)
            await reaches(hub, "s", "healthy")
            site.access.clear()
            site.refresh.clear()
            assert (await hub.health.check("s")).fault.cause == "sign_in_required"
            assert site.grants["refresh_token"] == 1
            await sign_in(hub)
            await reaches(hub, "s", "healthy")


@pytest.mark.slow
async def test_a_slack_token_that_never_expires_outlasts_a_restart(home):
    with Slack(clients={"ours": None}, rotates=False) as site:
        entry = {"url": site.url, "oauth": with_client(site)}
        entry["health"] = {"tool": "slack_read_user_profile"}
        async with hosting(home, {"s": entry}) as hub:
            await sign_in(hub)
        async with hosting(home, {"s": entry}) as hub:
            await reaches(hub, "s", "healthy")
    assert site.grants == {"authorization_code": 1}


@pytest.mark.slow
async def test_entra_for_any_organisation_gives_a_template_as_its_issuer(home):
    with Entra("organizations", clients={"ours": None}) as site:
        site.redirects.append("http://localhost/callback")
        oauth = {"client_id": "ours", "redirect_host": "localhost", **SETTINGS_FOR[Entra]}
        entry = {"url": site.url, "oauth": oauth, "health": WHOAMI}
        async with hosting(home, {"s": entry}) as hub:
            with pytest.raises(FaultError) as refused:
                await sign_in(hub)
        assert refused.value.fault.fix == f"If you trust that, set oauth.issuer to {site.issuer}"
        oauth["issuer"] = site.issuer
        async with hosting(home, {"s": entry}) as hub:
            await sign_in(hub)
        site.access.clear()
        async with hosting(home, {"s": entry}) as hub:
            await reaches(hub, "s", "healthy")
    assert site.grants == {"authorization_code": 1, "refresh_token": 1}


@pytest.mark.slow
async def test_claiming_an_accepted_issuer_does_not_earn_its_client(home):
    with Protected(clients={"ours": "the right secret"}) as real, Misnamed() as posing:
        posing.claims = real.origin
        oauth = {"client_id": "ours", "client_secret": "the right secret", "issuer": real.origin}
        async with hosting(home, {"s": {"url": posing.url, "oauth": oauth}}) as hub:
            await sign_in(hub)
    assert (posing.authorizations, posing.grants) == ([], {})
    assert real.grants["authorization_code"] == 1


@pytest.mark.slow
async def test_another_apps_client_is_not_used(home):
    with Protected() as site:
        entry = {"url": site.url, "oauth": {"client_id": "1601185624273.8899143856786"}}
        async with hosting(home, {"s": entry}) as hub:
            with pytest.raises(FaultError, match="does not sign in as another app"):
                await sign_in(hub)
    assert site.authorizations == []
