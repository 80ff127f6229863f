"""Ask a server for its lists, and keep them current while it runs."""

import asyncio
import contextlib
import json
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import mcp_types as types

from moorings.base.jsontypes import JsonObject, as_list, dig
from moorings.base.status import FaultError
from moorings.connections.diagnosis.faults import explain_error_reply
from moorings.connections.limits import MAX_LISTED_BYTES, MAX_LISTED_ITEMS, MAX_PAGES
from moorings.connections.live_session import LiveSession
from moorings.connections.server_listing import ServerListing
from moorings.connections.state import ServerError
from moorings.mcp_compat.message_limits import excess_in

# For each capability: the field of ServerListing, the method, and the key of its result.
_LISTS = {
    "tools": [("tools", "tools/list", "tools")],
    "prompts": [("prompts", "prompts/list", "prompts")],
    "resources": [
        ("resources", "resources/list", "resources"),
        ("templates", "resources/templates/list", "resourceTemplates"),
    ],
}
_CHANGES = {f"notifications/{kind}/list_changed": kind for kind in _LISTS}
_PAUSE_SECONDS = 0.2  # between refreshes. It doubles while a server announces without end
_LONGEST_PAUSE_SECONDS = 20
_LONGEST_PAUSE_AFTER_CHANGE = 2
_FIRST_LIST_SECONDS = 0.25
_TOO_MANY_BYTES = f"{MAX_LISTED_BYTES // 2**20} MiB"


class Lister:
    """Fetches each list apart from the others. Changes that come meanwhile cause one more fetch."""

    def __init__(
        self,
        known: ServerListing | None,
        seconds: float,
        publish: Callable[[ServerListing], None],
        warn: Callable[[str], None],
    ) -> None:
        self._listing = known or ServerListing()
        self._seconds = seconds
        self._publish = publish
        self._warn = warn
        self._stale = {kind: asyncio.Event() for kind in _LISTS}
        self._locks = {kind: asyncio.Lock() for kind in _LISTS}

    def notice(self, method: str) -> None:
        if kind := _CHANGES.get(method):
            self._stale[kind].set()

    async def begin(self, live: LiveSession) -> None:
        """List the tools. The other lists follow in the background, unless they are all it has."""
        session = live.session
        declared = session.server_capabilities or types.ServerCapabilities()
        info, is_first = session.server_info, self._listing == ServerListing()
        about = info.model_dump(by_alias=True, mode="json", exclude_none=True) if info else {}
        self._listing = replace(
            self._listing,
            capabilities=declared.model_dump(by_alias=True, mode="json", exclude_none=True),
            instructions=session.instructions or "",
            server_name=about.get("name", ""),
            server_info=about,
            stateless=session.stateless,
        )
        await self._fetch(live, "tools")
        for kind in ("prompts", "resources"):
            # Some apps list only once, so the very first listing waits a moment for these.
            can_wait = self._listing.tools and kind in self._listing.capabilities
            if can_wait and not is_first:
                self._stale[kind].set()
                continue
            try:
                async with asyncio.timeout(_FIRST_LIST_SECONDS if can_wait else None):
                    with self._warning_on_failure(live, kind):
                        await self._fetch(live, kind)
            except TimeoutError:
                self._stale[kind].set()
        self._publish(self._listing)

    async def refresh(self, live: LiveSession, kind: str = "tools") -> None:
        await self._fetch(live, kind)
        self._publish(self._listing)

    async def follow(self, live: LiveSession) -> None:
        async def follow(kind: str) -> None:
            def items() -> list[object]:
                return [getattr(self._listing, part) for part, _, _ in _LISTS[kind]]

            pause = _PAUSE_SECONDS
            while True:
                await self._stale[kind].wait()
                self._stale[kind].clear()
                before = items()
                with self._warning_on_failure(live, kind):
                    await self.refresh(live, kind)
                longest = (
                    _LONGEST_PAUSE_SECONDS if items() == before else _LONGEST_PAUSE_AFTER_CHANGE
                )
                await asyncio.sleep(pause := min(pause, longest))
                pause = pause * 2 if self._stale[kind].is_set() else _PAUSE_SECONDS

        await asyncio.gather(*map(follow, _LISTS))

    async def subscribe(self, live: LiveSession) -> None:
        declared = self._listing.capabilities
        wanted = {kind: bool(declared.get(kind, {}).get("listChanged")) for kind in _LISTS}

        def catch_up(granted: bool) -> None:
            if granted:
                self._stale["tools"].set()  # for what changed while nobody listened

        if live.session.stateless and any(wanted.values()):
            await live.keep_listening(
                catch_up, **{f"{kind}_list_changed": on for kind, on in wanted.items()}
            )

    @contextlib.contextmanager
    def _warning_on_failure(self, live: LiveSession, kind: str) -> Iterator[None]:
        try:
            yield
        except FaultError as error:
            if not live.ended.is_set():
                self._warn(f"Its {kind} could not be listed. {error.fault.detail}".strip())

    async def _fetch(self, live: LiveSession, kind: str) -> None:
        # Some servers have tools without declaring them.
        ask = kind == "tools" or kind in self._listing.capabilities
        async with self._locks[kind]:
            for part, method, key in _LISTS[kind]:
                items: Any = await self._all_pages(live, method, key) if ask else []
                self._listing = replace(self._listing, **{part: items})
            if kind == "tools":
                live.session.learn_tasks(self._listing.tools)
                self._withhold(live.session.learn_headers(self._listing.tools))

    def _withhold(self, flaws: dict[str, str]) -> None:
        for name, flaw in flaws.items():
            self._warn(f"“{name}” is withheld because its x-mcp-header is wrong: {flaw}.")
        if flaws:
            valid = [each for each in self._listing.tools if str(dig(each, "name")) not in flaws]
            self._listing = replace(self._listing, tools=valid)

    async def _all_pages(self, live: LiveSession, method: str, key: str) -> list[Any]:
        items: list[Any] = []
        params: JsonObject = {}
        cursors: set[str] = set()
        size = 0
        for _ in range(MAX_PAGES):
            page = await self._page(live, method, key, params)
            for item in as_list(page.get(key)):
                if len(items) == MAX_LISTED_ITEMS:
                    return self._cut_short(items, key, f"{MAX_LISTED_ITEMS:,} items")
                size += len(json.dumps(item))
                if size > MAX_LISTED_BYTES:
                    return self._cut_short(items, key, _TOO_MANY_BYTES)
                items.append(item)
            cursor = page.get("nextCursor")
            if not cursor or str(cursor) in cursors:
                return items
            cursors.add(str(cursor))
            size += len(str(cursor))
            if size > MAX_LISTED_BYTES:
                return self._cut_short(items, key, _TOO_MANY_BYTES)
            params = {"cursor": cursor}
        return self._cut_short(items, key, f"{MAX_PAGES} pages")

    def _cut_short(self, items: list[Any], key: str, limit: str) -> list[Any]:
        used = f"Only the first {len(items):,} are used."
        self._warn(f"Its list of {key} is longer than the limit of {limit}. {used}")
        return items

    async def _page(
        self, live: LiveSession, method: str, key: str, params: JsonObject
    ) -> JsonObject:
        try:
            return await live.request(method, params, self._seconds)
        except ServerError as error:
            if error.error["code"] == types.METHOD_NOT_FOUND:
                return {}
            fault = explain_error_reply(f"list its {key}", str(error))
            if why := excess_in(error.error):
                fault = replace(fault, message=f"{fault.message} {why}")
            raise FaultError(fault) from None
