"""Offer to take over the entries of an app that Moorings now runs for it."""

from collections.abc import Sequence

from moorings.apps.known import App
from moorings.apps.model import AppState, TakeoverCandidate, TakeoverWay
from moorings.apps.respelling import advice_on_folding
from moorings.base.phrases import joined
from moorings.ui.apps.wording import app_mark, outside
from moorings.ui.context import Context
from moorings.ui.dialogs.keyring_notice import KeyringNotice
from moorings.ui.theme.fonts import Type
from moorings.ui.theme.palette import Tone
from moorings.ui.widgets.buttons import Dropdown
from moorings.ui.widgets.cards import PickCard, SettingRow
from moorings.ui.widgets.code import CodeBlock
from moorings.ui.widgets.dialog import Dialog
from moorings.ui.widgets.labels import Paragraph
from moorings.ui.widgets.layouts import clear, column
from moorings.ui.wording import counted, short_path

_WAYS = ((True, "Keep each entry in place"), (False, "Fold into the one Moorings entry"))
_SETS = ((True, "Only the connectors that it has"), (False, "All my connectors"))


class TakeOverDialog(Dialog):
    """With `folding`, the offers are entries that are in place already."""

    def __init__(
        self,
        context: Context,
        app: App,
        offers: Sequence[TakeoverCandidate],
        *,
        folding: bool = False,
    ) -> None:
        title = f"Take over from {app.title}?"
        about = (
            f"{app.title} has its own copy of what Moorings already runs. Let Moorings serve it, "
            "and nothing runs twice. Disconnect puts it back."
        )
        if folding:
            title = f"Fold {app.title}’s entries into one?"
            about = "One entry takes the least memory and allows tool search. You can unfold them."
        super().__init__(context.window, title, about, "", mark=app_mark(app.id), width=620)
        self._context = context
        self._app = app
        self._folding = folding
        self._offers = sorted(offers, key=lambda each: not each.rules)  # warnings come first
        self._cards: dict[TakeoverCandidate, PickCard] = {}
        self._way, self._set = Dropdown("How", _WAYS), Dropdown("It gets", _SETS)
        self._way.select(not folding)
        self._way.chosen.connect(self._show_cards)
        self._how = SettingRow("How", "…", self._way)
        gets = SettingRow("It gets", "You can change this on its Toolsets tab.", self._set)
        self._list = column()
        if any(offer.has_secret for offer in offers) and not folding:
            self.body.addWidget(KeyringNotice(context.client))
        self.body.addLayout(column(self._how, gets, gap=10))
        self._advice = Paragraph(advice_on_folding(app, offers), Type.SMALL, "muted")
        self.body.addWidget(self._advice)
        self._left = Paragraph("", Type.SMALL, "muted")
        self.body.addWidget(self._left)
        self.body.addLayout(self._list)
        status = next(each for each in context.client.snapshot.app_statuses if each.app is app)
        self._status = status
        is_first = not (status.taken or status.in_place)
        self._asks_for_set = (
            is_first and context.client.snapshot.tool_view(status).profile.only is None
        )
        self._how.setVisible(not folding and status.state is AppState.CONNECTED)
        gets.setVisible(self._asks_for_set)
        self.cancel.set_label("Not now")
        self._show_cards()
        self.present()

    def _show_cards(self) -> None:
        left_out = self._cards.keys() - set(self._picked)
        clear(self._list)
        self._cards = {offer: self._card(offer, offer not in left_out) for offer in self._offers}
        for card in self._cards.values():
            self._list.addWidget(card)
        same = "Its tools keep their names, so its hooks, rules and time limits go on applying."
        self._advice.setVisible(bool(self._advice.text()) and not self._way.value)
        lost = sum(len(offer.rules) for offer in self._offers)
        folded = f"Its tools get new names, which affects {lost} of its rules and hooks."
        self._how.about.say(
            same if self._way.value else folded if lost else "Its tools get new names."
        )
        self._count()

    def submit(self) -> None:
        self._context.client.start(self.attempt(self._take(), "Backing up and writing…"))

    @property
    def _picked(self) -> list[TakeoverCandidate]:
        return [offer for offer, card in self._cards.items() if card.switch.isChecked()]

    def _count(self) -> None:
        count = len(self._picked)
        left = () if self._folding else self._status.outside_after(self._picked)
        self._left.say(outside(left, most=len(left)))
        verb = "Fold" if self._folding else "Take over"
        self.confirm.set_label(f"{verb} {counted(count, 'server')}" if count else verb)
        self.confirm.setEnabled(bool(count))

    def _card(self, offer: TakeoverCandidate, on: bool) -> PickCard:
        title, name = self._app.title, offer.origin.name
        connector = self._context.client.snapshot.connector(offer.server)
        about = offer.proof or (connector.proof if connector else "")
        alias = f"As {offer.server} · " if offer.server != name else ""
        card = PickCard(name, f"{alias}{about}", on, self._count)
        if offer.note:
            card.note("mdi6.information-outline", offer.note, Tone.INFO)
        if offer.has_secret and not self._folding:
            card.note("mdi6.key-outline", "Its plain-text secret leaves the file.", Tone.GOOD)
        if self._way.value:
            return card
        if offer.blocked:
            text = f"It is off or blocked in {title}, so it will be left out for {title}."
            card.note("mdi6.eye-off-outline", text, Tone.INFO)
        if offer.denied and not self._folding:
            text = f"Denied in {title}, so switched off for every app: {joined(offer.denied)}."
            card.note("mdi6.cancel", text, Tone.INFO)
        if offer.rules:
            files = joined(short_path(rule.file) for rule in offer.rules)
            text = f"These rules in {files} stop applying until you change them:"
            card.note("mdi6.alert-outline", text, Tone.WARNING)
            lines = (
                f"{rule.effect:5}  {rule.text}{'' if rule.everywhere else '  (in one place only)'}"
                f"\n   to  {rule.new_text}"
                for rule in offer.rules
            )
            card.add(CodeBlock("\n".join(lines)))
        return card

    async def _take(self) -> None:
        client, app, picked = self._context.client, self._app, self._picked
        way = TakeoverWay(self._way.value, self._set.value and self._asks_for_set)
        if self._folding:
            names = [each.origin.name for each in picked]
            await client.do(lambda hub: hub.apps.move(app.id, names, False))
            self._context.toasts.say(
                f"Folded {counted(len(names), 'server')}. Restart {app.title}."
            )
            return
        try:
            done = await client.do(lambda hub: hub.apps.take_over(app.id, picked, way))
        finally:
            self._drop_taken()
        servers = counted(len(done.entries), "server")
        self._context.toasts.say(f"Took over {servers}. Restart {app.title} to end its own copies.")

    def _drop_taken(self) -> None:
        """After a failure halfway, only what is left can be tried again."""
        status = next(s for s in self._context.client.snapshot.app_statuses if s.app is self._app)
        self._status = status
        for offer in list(self._cards):
            is_taken = offer.origin.name in (*status.taken, *status.in_place)
            if is_taken and offer.origin.name not in status.servers:
                self._offers.remove(offer)
                self._cards.pop(offer).hide()
        self._count()
