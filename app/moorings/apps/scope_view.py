"""Every tool and skill as one scope has it, for the window's lists."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from moorings.connectors.model import ConnectorView
from moorings.settings.model import Preferences
from moorings.tools import policies
from moorings.tools.model import Tool
from moorings.tools.policies import Access, caller_in, denials
from moorings.tools.scopes import ScopeName
from moorings.tools.switches import is_on


@dataclass(frozen=True)
class ScopedTool:
    connector: ConnectorView
    tool: Tool
    is_on: bool  # its switch in this scope, or with none its own
    withheld: str  # why that switch does not decide, in a few words

    @property
    def is_offered(self) -> bool:
        return self.is_on and not self.withheld


def scoped_tools(
    name: ScopeName | None, connectors: Iterable[ConnectorView], preferences: Preferences
) -> Iterator[ScopedTool]:
    caller = caller_in([name] if name else [])
    own = (policies.OFF_IN_SCOPE, name) if name else (policies.SWITCHED_OFF, None)
    unsaid = [own] if caller.folders else [own, (policies.OTHER_PROJECT, None)]
    for connector in connectors:
        switches = name and name.within(preferences).tools.get(connector.name)
        for tool in (each for each in connector.tools if not each.is_idle):
            found = denials(Access(caller, preferences, connector.settings, tool))
            others = (e.brief for e in found if e.brief and (e.reason, e.scope) not in unsaid)
            on = (not switches or is_on(tool.tool, switches)) if name else tool.enabled
            yield ScopedTool(connector, tool, on, next(others, ""))
