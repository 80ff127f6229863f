"""One event in full: its request, its result, and what the server logged meanwhile."""

import json
import time
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QApplication, QFrame, QWidget

from moorings.history.model import PRIVATE_SECONDS, CallPayload, Event, EventKind, EventOutcome
from moorings.ui.activity.rows import badge_of, route_of, title_of
from moorings.ui.context import Context
from moorings.ui.health.page import ask_why
from moorings.ui.health.wording import clock
from moorings.ui.theme.fonts import Type, px, text_width
from moorings.ui.widgets.buttons import Button, IconButton
from moorings.ui.widgets.cards import Caption
from moorings.ui.widgets.fields import TextBox
from moorings.ui.widgets.labels import ElidedLabel, Paragraph
from moorings.ui.widgets.layouts import GUTTER, STRETCH, Scroller, column, holder, row
from moorings.ui.widgets.marks import Pill
from moorings.ui.widgets.painting import Badge, Look
from moorings.ui.wording import latency

_MOST_LINES = 18


class _Raw(QWidget):
    def __init__(self, context: Context, name: str) -> None:
        super().__init__()
        self._context = context
        self._name = name
        self._text = TextBox(name, lines=1)
        self._text.make_read_only()
        copy = Button("Copy", self._copy, Look.LINK, small=True)
        copy.setAccessibleName(f"Copy the {name.lower()}")
        self.setLayout(column(row(Caption(name), STRETCH, copy), self._text, gap=4))

    def say(self, text: str) -> None:
        self._text.setPlainText(text)
        self.setVisible(bool(text))
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        per_line = max(20, (self.width() - px(40)) * 20 // text_width("0" * 20, Type.CODE))
        lines = self._text.toPlainText().splitlines()[:_MOST_LINES]
        needed = sum(1 if len(line) <= per_line else len(line) // per_line + 2 for line in lines)
        self._text.show_lines(min(max(needed, 1), _MOST_LINES))

    def _copy(self) -> None:
        QApplication.clipboard().setText(self._text.toPlainText())
        self._context.toasts.say(f"Copied the {self._name.lower()}")


class Details(QFrame):
    closed = Signal()

    def __init__(self, context: Context) -> None:
        super().__init__()
        self.setObjectName("panel")
        self.setAccessibleName("Event details")
        self.shown: Event | None = None
        self._context = context
        self._client = context.client
        self._title = ElidedLabel("", Type.HEADING)
        self._route = ElidedLabel("", Type.SMALL, "muted")
        self._pill = Pill(Badge(""))
        self._when = ElidedLabel("", Type.SMALL, "muted")
        self._message = Paragraph()
        self._note = Paragraph("", Type.SMALL, "muted")
        self._request, self._result, self._log = (
            _Raw(context, name) for name in ("Request", "Result", "Log lines")
        )
        self.close_button = IconButton("mdi6.close", "Close details", self.closed.emit)
        words = column(self._title, self._route, gap=2)
        head = row(words, self.close_button, margins=(0, 0, 16, 0), grow=words)
        facts = row(self._pill, self._when, gap=10, grow=self._when)
        self._why = holder(row(Button("Find out why", self._ask_why, small=True), STRETCH))
        raw = (self._request, self._result, self._note, self._log)
        parts = (facts, self._message, self._why, *raw, STRETCH)
        self._body = Scroller(column(*parts, gap=14, margins=(0, 0, GUTTER, 20)))
        self.setLayout(column(head, self._body, gap=14, margins=(24, 22, 0, 0), grow=self._body))

    def display(self, event: Event, connector: str) -> None:
        self.shown = event
        self._title.setText(title_of(event, connector))
        self._route.say(route_of(event, connector))
        badge = badge_of(event)
        self._pill.set_badge(badge or Badge(""))
        self._pill.setVisible(badge is not None)
        took = f" · took {latency(event.ms)}" if event.ms else ""
        self._when.setText(f"{clock(event.time, seconds=True)}{took}")
        self._message.say(event.message if badge else "")
        is_an_apps = any(use.app == event.app for use in self._client.snapshot.apps)
        # A refusal that names its connector already says why.
        self._why.setVisible(
            is_an_apps and event.ending is EventOutcome.REFUSED and not event.server
        )
        for part in (self._request, self._result, self._log, self._note):
            part.say("")
        self._body.verticalScrollBar().setValue(0)
        self._client.start(self._load(event))

    def _ask_why(self) -> None:
        if self.shown:
            ask_why(self._context, self.shown.app, self.shown.tool)

    async def _load(self, event: Event) -> None:
        exchange = await self._client.ask(lambda hub: hub.history.exchange(event.id))
        lines = await self._client.ask(lambda hub: hub.history.log_lines(event))
        if event is self.shown:
            self._note.say("" if exchange else self._why_not_kept(event))
            exchange = exchange or CallPayload(None, None)
            self._request.say(_pretty(exchange.request))
            # With no server's answer, the result is only what Moorings told the model.
            self._result.say(
                "" if event.ending is EventOutcome.DENIED else _pretty(exchange.result)
            )
            self._log.say("\n".join(lines))

    def _why_not_kept(self, event: Event) -> str:
        if event.kind is EventKind.STATE or not (event.tool and event.server):
            return ""
        connector = self._client.snapshot.connector(event.server)
        if connector and not connector.settings.record:
            return f"Requests and results are switched off for {connector.title}."
        if time.time() - event.time > PRIVATE_SECONDS:
            return "Its request and result have expired: they are kept for one day."
        return "Its request and result were not kept."


def _pretty(value: Any) -> str:
    return "" if value is None else json.dumps(value, indent=2, ensure_ascii=False)
