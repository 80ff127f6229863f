"""The SDK takes most of a second to import, so only contact with a server may load it."""

import graphlib
import subprocess
import sys

import grimp
import pytest
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS, MODERN_PROTOCOL_VERSIONS

from moorings.gateway import saved_list
from tests.support.servers import scripted, write_settings

LIST_THEN_NAME_LIBRARIES = """
import contextlib, sys
import moorings.host.host, moorings.ui.application
from moorings.__main__ import main
with contextlib.suppress(SystemExit):
    main()
print(sorted({"mcp", "mcp_types", "httpx2"} & set(sys.modules)))
"""


@pytest.mark.slow
def test_neither_the_window_nor_a_list_loads_the_sdk(home):
    write_settings(home, {"mine": scripted()})
    command = [sys.executable, "-c", LIST_THEN_NAME_LIBRARIES, "list"]
    printed = subprocess.check_output(command, text=True).splitlines()
    assert "mine" in printed[-2]
    assert printed[-1] == "[]"


def test_the_saved_list_names_the_versions_that_the_sdk_speaks():
    assert saved_list.HANDSHAKE_VERSIONS == HANDSHAKE_PROTOCOL_VERSIONS
    assert saved_list.STATELESS_VERSIONS == MODERN_PROTOCOL_VERSIONS


def test_no_modules_import_one_another():
    """Imports inside functions, and those for type checking, count too."""
    graph = grimp.build_graph("moorings", cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    graphlib.TopologicalSorter(imports).prepare()
