"""What can be done to an app, wherever its button sits."""

from enum import StrEnum

from moorings.apps.model import AppState, AppStatus, TakeoverCandidate
from moorings.apps.tool_view import AppToolView
from moorings.ui.apps.connecting import ConnectAppDialog
from moorings.ui.apps.leaving import DisconnectDialog
from moorings.ui.apps.taking_over import TakeOverDialog
from moorings.ui.context import Context


class Step(StrEnum):
    """The one button that helps."""

    CONNECT = "Connect"
    REPAIR = "Repair"
    TAKE_OVER = "Take over"
    USE_SEARCH = "Use search"
    PUT_BACK = "Put back"
    OPEN_FILE = "Open file"


def next_step(view: AppToolView, offers: tuple[TakeoverCandidate, ...]) -> Step | None:
    status = view.status
    if status.state is AppState.UNREADABLE:
        return Step.OPEN_FILE
    if status.needs_repair:
        return Step.REPAIR
    if not status.is_served:
        return Step.PUT_BACK if status.taken else Step.CONNECT
    if view.needs_entry:
        return Step.CONNECT
    if view.suggests_search:
        return Step.USE_SEARCH
    return Step.TAKE_OVER if offers else None


def take_step(context: Context, status: AppStatus, step: Step) -> None:
    start = context.client.start
    match step:
        case Step.CONNECT | Step.REPAIR:
            ConnectAppDialog(context, status, lambda: start(_after_connecting(context, status)))
        case Step.TAKE_OVER:
            start(_offer_take_over(context, status))
        case Step.USE_SEARCH:
            context.client.send(lambda hub: hub.profiles.set_search(status.app.id, True))
        case Step.PUT_BACK:
            DisconnectDialog(context, status)
        case Step.OPEN_FILE:
            context.open_file(status.file)


async def _offer_take_over(context: Context, status: AppStatus) -> None:
    offers = await context.client.do(lambda hub: hub.apps.plan_take_over(status.app.id, (), True))
    if not offers:
        context.toasts.say(f"{status.app.title} has no entry that also works in Moorings.")
    elif all(each.isHidden() for each in context.window.findChildren(TakeOverDialog)):
        TakeOverDialog(context, status.app, offers)


async def _after_connecting(context: Context, status: AppStatus) -> None:
    """Nobody has asked for a take-over yet, so the checks, which may cost money, wait for that."""
    text = f"{status.app.title} is set up. If it is open, restart it to load your tools."
    if offers := await context.client.ask(lambda hub: hub.apps.candidates(status.app.id)):
        TakeOverDialog(context, status.app, offers).rejected.connect(
            lambda: context.toasts.say(text)
        )
    else:
        context.toasts.say(text)
