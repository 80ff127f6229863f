import asyncio
import shutil
import ssl
import subprocess
import time
from email.utils import formatdate
from pathlib import Path

import pytest
from cryptography import x509

from moorings.connections.oauth.invitation import KEY_NAME
from tests.support.certificates import Authority
from tests.support.commands import MOORINGS
from tests.support.core import hosting, reaches
from tests.support.oauth import Protected, browse
from tests.support.servers import text_of, write_settings
from tests.support.web import Site, mcp_reply


@pytest.fixture
def authority(tmp_path):
    return Authority(tmp_path)


@pytest.fixture
def proxy(monkeypatch):
    """Sets a proxy. Only it ever sees the made-up host names below, so nothing looks them up."""

    def use(address):
        for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
            monkeypatch.delenv(name.upper(), raising=False)
            monkeypatch.setenv(name, "" if name == "no_proxy" else address)

    return use


async def fault_of(hub, name):
    return (await reaches(hub, name, "failing")).fault


async def test_each_certificate_fault_is_named(home, authority):
    with (
        Site(tls=authority.server(days=-1)) as expired,
        Site(tls=authority.server(host=x509.DNSName("other.invalid"))) as misnamed,
        Site(tls=authority.server()) as private,
    ):
        entries = {
            "has expired": {"url": expired.url, "ssl_verify": authority.file},
            "for another host": {"url": misnamed.url, "ssl_verify": authority.file},
            "issuer": {"url": private.url},
            "unchecked": {"url": expired.url, "ssl_verify": False},
        }
        async with hosting(home, entries, first_retry=60, longest_retry=60) as hub:
            for words in list(entries)[:3]:
                fault = await fault_of(hub, words)
                assert (fault.cause, words in fault.message) == ("tls", True), fault
                button = ("edit_file", "") if words == "issuer" else ("edit", "url")
                assert (fault.remedy, fault.setting) == button
            assert "checks are off" in (await reaches(hub, "unchecked", "connected")).warnings[0]


def test_an_authority_in_the_systems_own_store_is_trusted(home, authority, tmp_path, monkeypatch):
    """A mount namespace gives the command a store of its own, and leaves this computer's alone."""
    store = tmp_path / "certs"
    store.mkdir()
    shutil.copy(authority.file, store / "ca-certificates.crt")
    mount = 'mount --bind "$0" /etc/ssl/certs && exec "$@"'
    private = ["unshare", "-rm", "sh", "-c", mount, store]
    if not (shutil.which("unshare") and Path("/etc/ssl/certs/ca-certificates.crt").exists()):
        pytest.skip("this needs Linux with Debian's layout of certificates")
    if subprocess.run([*private, "true"], capture_output=True).returncode:
        pytest.skip("this system allows no private mounts")
    for variable in ("SSL_CERT_FILE", "SSL_CERT_DIR"):
        monkeypatch.delenv(variable, raising=False)
    with (
        Site(tls=authority.server()) as company,
        Site(tls=Authority(tmp_path, "other").server()) as stranger,
    ):
        write_settings(home, {"company": {"url": company.url}, "stranger": {"url": stranger.url}})
        trusted, refused = (
            subprocess.run([*private, *MOORINGS, "test", name], capture_output=True, text=True)
            for name in ("company", "stranger")
        )
    assert trusted.returncode == 0, trusted
    assert "does not trust" in refused.stdout + refused.stderr


@pytest.mark.slow
async def test_ssl_cert_file_stands_in_for_the_systems_store(home, tmp_path, monkeypatch):
    authority = Authority(tmp_path, sloppy=True)  # which Python 3.13 would refuse by default
    monkeypatch.setenv("SSL_CERT_FILE", authority.file)
    with Site(tls=authority.server()) as site:
        async with hosting(home, {"s": {"url": site.url}}) as hub:
            await reaches(hub, "s", "connected")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "gone.pem"))
        async with hosting(home) as hub:
            assert "SSL_CERT_FILE" in (await fault_of(hub, "s")).message


@pytest.mark.slow
@pytest.mark.parametrize("version", [ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3])
async def test_mutual_tls_with_every_form_of_client_certificate(home, tmp_path, authority, version):
    certificate, key = authority.issue("client")
    locked = authority.issue("locked", passphrase="open sesame")
    combined = Path.home() / "both.pem"
    combined.write_text(Path(certificate).read_text() + Path(key).read_text())
    good = {
        "combined": {"client_cert": "~/both.pem"},
        "two keys": {"client_cert": certificate, "client_key": key},
        "pair": {"client_cert": [certificate, key]},
        "passphrase": {"client_cert": [*locked, "open sesame"]},
    }
    bad = {
        "wants a client certificate": {},
        "did not accept": {"client_cert": list(Authority(tmp_path, "other").issue("stranger"))},
        "could not be read": {"client_cert": list(locked)},
    }
    with Site(tls=authority.server(mutual=True, version=version)) as site:
        common = {"url": site.url, "ssl_verify": authority.file}
        entries = {name: common | keys for name, keys in (good | bad).items()}
        async with hosting(home, entries, first_retry=60, longest_retry=60) as hub:
            for name in good:
                await reaches(hub, name, "connected")
            assert text_of(await hub.tools.call("mcp_pair_hello", {})) == "hello"
            for words in bad:
                fault = await fault_of(hub, words)
                assert fault.remedy == "edit_file"  # the form has no field for a certificate
                assert (fault.cause, words in fault.message) == ("tls", True), fault


@pytest.mark.slow
async def test_signing_in_works_behind_a_private_authority_and_mutual_tls(home, authority):
    home.env_file.write_text(f"{KEY_NAME}=a key of the user's choosing\n")
    client = authority.issue("client")
    browser = ssl.create_default_context(cafile=authority.file)
    browser.load_cert_chain(*client)
    pages = []

    def invite(invitation):
        pages.append(asyncio.ensure_future(asyncio.to_thread(browse, invitation.url, browser)))

    with Protected(tls=authority.server(mutual=True)) as site:
        entry = {"url": site.url, "ssl_verify": authority.file, "client_cert": list(client)}
        async with hosting(home, {"s": entry}) as hub:
            await hub.accounts.sign_in("s", invite)
            assert "signed in" in await pages[0]
            assert text_of(await hub.tools.call("mcp_s_whoami", {})) == "read"


@pytest.mark.slow
async def test_a_redirect_is_followed_only_within_its_origin(home):
    def moved(request):
        if request.path == "/here":
            return mcp_reply(request, {"hello": "hello"})
        return 307, {"Location": "/here" if request.path == "/near" else elsewhere.url}, ""

    with Site() as elsewhere, Site(moved) as site:
        headers = {"Authorization": "Bearer for-this-site", "X-Key": "for-this-site"}
        entries = {to: {"url": f"{site.origin}/{to}", "headers": headers} for to in ("near", "far")}
        async with hosting(home, entries) as hub:
            await reaches(hub, "near", "connected")
            assert elsewhere.url in (await fault_of(hub, "far")).message
    assert elsewhere.requests == []


@pytest.mark.slow
@pytest.mark.parametrize("has_socks_too", [False, True])
async def test_a_proxy_carries_all_but_loopback(home, proxy, monkeypatch, has_socks_too):
    def relay(request):
        if request.method == "CONNECT":
            return 407, {}, ""
        return mcp_reply(request, {"hello": "by proxy"})

    with Site(relay) as middle, Site() as local:
        proxy(middle.origin)
        if has_socks_too:
            monkeypatch.setenv("all_proxy", middle.origin.replace("http", "socks5"))
        entries = {
            "far": {"url": "http://far.invalid/mcp"},
            "guarded": {"url": "https://far.invalid/mcp"},
            "local": {"url": local.url},
        }
        async with hosting(home, entries) as hub:
            assert text_of(await hub.tools.call("mcp_far_hello", {})) == "by proxy"
            assert text_of(await hub.tools.call("mcp_local_hello", {})) == "hello"
            assert "proxy wants a user name" in (await fault_of(hub, "guarded")).message


async def test_a_proxy_setting_that_cannot_be_used_is_named_but_not_quoted(home, proxy):
    proxy("gopher://name:hunter22@127.0.0.1:1")
    async with hosting(home, {"s": {"url": "http://far.invalid/mcp"}}) as hub:
        fault = await fault_of(hub, "s")
    assert "proxy setting" in fault.message
    assert "hunter22" not in repr(fault)


@pytest.mark.slow
async def test_a_short_retry_after_is_sat_out_and_a_long_one_holds_calls_back(home):
    waits, called_at = ["1", None, formatdate(time.time() + 600, usegmt=True)], []

    def busy(request):
        if b"tools/call" in request.body:
            called_at.append(time.monotonic())
            if wait := waits.pop(0):
                return 429, {"Retry-After": wait}, "Slow down."
        return mcp_reply(request, {"hello": "hello"})

    with Site(busy) as site:
        async with hosting(home, {"s": {"url": site.url}}) as hub:
            assert text_of(await hub.tools.call("mcp_s_hello", {})) == "hello"
            assert called_at[1] - called_at[0] >= 1
            for _ in range(2):
                assert "Try again in" in text_of(await hub.tools.call("mcp_s_hello", {}))
    assert len(called_at) == 3


@pytest.mark.slow
async def test_retry_after_also_delays_the_next_connection(home):
    times = []

    def busy_once(request):
        times.append(time.monotonic())
        return (503, {"Retry-After": "1"}, "") if len(times) == 1 else mcp_reply(request, {"a": ""})

    with Site(busy_once) as site:
        async with hosting(home, {"s": {"url": site.url}}) as hub:
            await reaches(hub, "s", "connected")
    assert times[1] - times[0] >= 1
