import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, given, seed, settings
from jsonschema import Draft202012Validator

from moorings.connections.server_listing import ListingCache, ServerListing
from moorings.secrets.redaction import Redactor
from moorings.settings.parsing import parse_server
from tests.gateway import odd_definitions
from tests.support.commands import MOORINGS, RawApp, serving, wait_for_status
from tests.support.servers import scripted, write_settings

pytestmark = pytest.mark.published

PACKAGES = ["@modelcontextprotocol/sdk@1.32.3", "@modelcontextprotocol/client@2.6.0"]


def drawn(strategy, count):
    found = []

    @seed(1)
    @settings(
        max_examples=count,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=HealthCheck,
    )
    @given(strategy)
    def collect(each):
        found.append(each | {"name": f"n{len(found)}", "uri": f"odd://{len(found)}"})

    collect()
    return found


def odd_server(home):
    """It sleeps, and is known by a saved list of what careless servers send."""
    entry = scripted("odd", lazy=True)
    kinds = (odd_definitions.tools, odd_definitions.resources, odd_definitions.prompts)
    tools, resources, prompts = map(drawn, kinds, (600, 150, 150))
    templates = [each | {"uriTemplate": each["uri"] + "/{a}"} for each in resources]
    listing = ServerListing(tools, resources, templates, prompts, {"resources": {}, "prompts": {}})
    ListingCache(home, Redactor()).write(parse_server("odd", entry), listing)
    return entry


def test_both_typescript_sdks_list_and_call_whatever_else_a_server_defines(home, tmp_path):
    install = [
        shutil.which("npm"),
        "install",
        "--ignore-scripts",
        "--no-audit",
        "--no-fund",
        "--prefix",
        tmp_path,
    ]
    subprocess.run([*install, *PACKAGES], check=True, capture_output=True)
    script = shutil.copy(Path(__file__).with_name("typescript_client.mjs"), tmp_path)
    write_settings(home, {"s": scripted(), "odd": odd_server(home)})
    with serving() as endpoint:
        wait_for_status("s", "connected")
        with RawApp() as app:
            tools = app.ask("tools/list")["tools"]
        assert len(tools) > 400
        assert sum("outputSchema" in each for each in tools) > 10
        for each in tools:  # as Anthropic's API asks
            Draft202012Validator.check_schema(each["inputSchema"], format_checker=None)
            names = each["inputSchema"].get("properties", ())
            assert all(re.fullmatch(r"[\w.-]{1,64}", name, re.ASCII) for name in names)
        stdio = {"command": MOORINGS[0], "args": [*MOORINGS[1:], "stdio"]}
        for sdk, era in (("1", {}), ("2", {"version": "2026-07-28"})):
            for route, target in (("stdio", stdio), ("http", endpoint)):
                env = os.environ | {"TARGET": json.dumps(target)}
                done = subprocess.run(
                    ["node", script, sdk, route, "TARGET"], env=env, capture_output=True, text=True
                )
                assert done.returncode == 0, done.stderr
                assert json.loads(done.stdout) == {"tools": len(tools), "text": "hi", **era}
