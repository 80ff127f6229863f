import pytest

from moorings.connectors.guards import loosened

X = {"command": "x"}


def entry(**keys):
    return {"mcp_servers": {"s": X | keys}}


def app(**scope):
    return entry() | {"moorings": {"apps": {"zed": scope}}}


@pytest.mark.parametrize(
    ("tight", "loose", "words"),
    [
        (entry(enabled=False), entry(), "s is turned on."),
        (entry(trust="untrusted"), entry(), "s becomes trusted"),
        (entry(trust="untrusted", enabled=False), entry(enabled=False), "s becomes trusted"),
        (entry(tools={"marks": {"a": "changes"}}), entry(tools={"marks": {"a": "read_only"}}), "a"),
        (entry(tools={"marks": {"a": "odd"}}), entry(tools={"marks": {"a": "READ_ONLY"}}), "a"),
        (
            {"mcp_servers": {"s": {"url": "https://a.test"}}},
            {"mcp_servers": {"s": {"url": "HTTP://a.test"}}},
            "without https",
        ),
        (app(without=["s"]), app(), "For zed, s is no longer withheld."),
        (app(skills={"exclude": ["kit:a"]}), app(), "For zed, it gets kit:a switched on."),
        (entry(tools={"exclude": ["a", "b"]}), entry(tools={"exclude": ["a"]}), "s gets b switch"),
        (entry(tools={"include": ["a"]}), entry(tools={"include": ["a", "b"]}), "s gets b switch"),
        (entry(tools={"include": ["a"]}), entry(), "no longer keeps to a list of tools"),
        (entry(tools={"exclude": ["a*"]}), entry(tools={"exclude": ["ab"]}), "s gets a* switched"),
        (entry(tools={"destructive": False}), entry(), "destructive tools"),
        (entry(tools={"resources": False}), entry(), "its resources"),
        (entry(sampling={"enabled": False}), entry(), "may ask for a model"),
        (entry(sampling={"max_rpm": 1}), entry(), "higher limits"),
        (entry(elicitation={"enabled": False}), entry(), "may ask you"),
        (entry(record=False), entry(), "recorded"),
        (entry(projects=["~/a"]), entry(projects=["~/a", "~/b"]), "is also offered in ~/b"),
        (entry(projects=["~/a"]), entry(), "is also offered in every other one"),
        (entry(sandbox={}), entry(), "loses its sandbox"),
        (entry(sandbox={}), entry(sandbox={"hosts": ["a.test"]}), "may also reach a.test"),
        (app(without=["mcp-s"]), app(), "For zed, s is no longer withheld."),
        ({"moorings": {"malware_check": True}}, {}, "no longer checked for known malware"),
        (app(only=[]), app(only=["mcp-s"]), "For zed, s is no longer withheld."),
        (app(only=["mcp-s"]), app(), "the only connectors"),
        (app(read_only=True), entry(), "tools that change things"),
        (app(tools={"s": {"exclude": ["a"]}}), app(), "For zed, s gets a switched on."),
        (
            entry() | {"moorings": {"projects": {"~/shop": {"without": ["mcp-s"]}}}},
            entry(),
            "For an app in ~/shop, s is no longer withheld.",
        ),
        (
            {"mcp_servers": {"s": {"url": "https://a.test"}}},
            {"mcp_servers": {"s": {"url": "https://a.test", "ssl_verify": False}}},
            "certificate",
        ),
    ],
)
def test_each_loosened_guard_is_named_and_no_tightened_one(tight, loose, words):
    (said,) = loosened(tight, loose)
    assert words in said
    assert loosened(loose, tight) == loosened(tight, tight) == []


def test_a_guard_is_followed_to_a_new_name():
    def named(name, without):
        return {"mcp_servers": {name: X}, "moorings": {"apps": {"zed": {"without": without}}}}

    assert loosened(named("a", ["mcp-a"]), named("b", ["mcp-b"])) == []
    assert loosened(named("a", ["mcp-a"]), named("b", [])) == ["For zed, b is no longer withheld."]
