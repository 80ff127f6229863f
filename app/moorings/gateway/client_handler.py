"""The gateway as one client sees it: an SDK server whose lists and results stay plain JSON."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import mcp_types as types
from mcp.server.context import CallNext, HandlerResult
from mcp.server.lowlevel.server import Server
from mcp.shared.exceptions import MCPError
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from moorings import __version__
from moorings.apps.known import usual_wait
from moorings.base.errors import MooringsError, NotFoundError, UsageError
from moorings.base.jsontypes import JsonObject
from moorings.base.mcp_apps import EXTENSION
from moorings.base.tasks import Tasks
from moorings.connections.questions import LOG_LEVELS
from moorings.connections.state import ServerError
from moorings.gateway.pending_inputs import ASKING_METHODS, PendingInputs
from moorings.gateway.project import WorkspaceTracker
from moorings.gateway.protocol_versions import for_client, for_server
from moorings.gateway.reply_channel import Context, ReplyChannel, StatelessReplyChannel
from moorings.gateway.search_tools import call_tool
from moorings.gateway.serving import CAPABILITIES, IDENTITY, GatewayService
from moorings.gateway.subscriptions import ListChangeNotifier, Subscriptions
from moorings.mcp_compat.server import connection_of
from moorings.tools.policies import Caller
from moorings.tools.router import Call

Handler = Callable[[Context, Caller, JsonObject], Awaitable[JsonObject]]

_RESOURCE_NOT_FOUND = -32002  # before 2026


class _Server(Server[Any]):
    def get_capabilities(self, *_: Any, **__: Any) -> types.ServerCapabilities:
        return types.ServerCapabilities.model_validate(CAPABILITIES)


class ClientHandler:
    """One `moorings stdio`, or all HTTP clients together."""

    def __init__(self, serving: GatewayService, caller: Caller, folder: Path | None = None) -> None:
        """Only `moorings stdio` has a `folder`."""
        self.in_flight = 0
        self.on_named: Callable[[str], None] = lambda label: None
        self._serving = serving
        self._caller = caller
        self._project = WorkspaceTracker(serving, folder, self._project_changed) if folder else None
        self._http_projects: dict[object, WorkspaceTracker] = {}  # by session
        self._identity: JsonObject = IDENTITY
        self._tasks = Tasks()
        self.notifier = ListChangeNotifier(serving, self._callers)
        self._pending_inputs = PendingInputs()
        self._subscriptions: dict[object, Subscriptions] = {}
        self.server = _Server(
            "moorings",
            title="Moorings",
            version=__version__,
            on_subscriptions_listen=self._listen,
            get_tool_input_schema=serving.input_schema,
        )
        self.server.middleware[:] = [self._handle]  # in place of the SDK's tracing
        self._handlers: dict[str, Handler] = {
            "tools/list": self._list_tools,
            "tools/call": self._call_tool,
            "prompts/list": self._list_prompts,
            "prompts/get": self._get_prompt,
            "resources/list": self._list_resources,
            "resources/templates/list": self._list_templates,
            "resources/read": self._read_resource,
            "completion/complete": self._complete,
        }
        self._older_handlers: dict[str, Handler] = self._handlers | {
            "resources/subscribe": self._subscribe,
            "resources/unsubscribe": self._unsubscribe,
            "logging/setLevel": self._set_log_level,
        }

    async def close(self) -> None:
        await self._tasks.close()
        await self._pending_inputs.close()
        if self._project:
            self._project.close()
        await self.notifier.close()

    async def _handle(self, ctx: Context, call_next: CallNext) -> HandlerResult:
        stateless = ctx.protocol_version in MODERN_PROTOCOL_VERSIONS
        handler = (self._handlers if stateless else self._older_handlers).get(ctx.method)
        if handler is None or ctx.request_id is None:
            try:
                return await self._let_the_sdk_handle(ctx, call_next, stateless=stateless)
            except NotFoundError as error:
                raise MCPError(types.INVALID_PARAMS, str(error)) from None
        if not stateless and ctx.session.client_params is None:
            raise MCPError(types.INVALID_REQUEST, "Send initialize first.")
        self.in_flight += 1
        try:
            result = await self._answer(ctx, handler, stateless=stateless)
        except ServerError as error:
            raise MCPError.from_error_data(types.ErrorData.model_validate(error.error)) from None
        except NotFoundError as error:
            old_code = ctx.method == "resources/read" and not stateless
            code = _RESOURCE_NOT_FOUND if old_code else types.INVALID_PARAMS
            about = {"uri": ctx.params.get("uri")} if ctx.params and "uri" in ctx.params else None
            raise MCPError(code, str(error), about) from None
        except MooringsError as error:
            code = types.INVALID_PARAMS if isinstance(error, UsageError) else types.INTERNAL_ERROR
            raise MCPError(code, str(error)) from None
        finally:
            self.in_flight -= 1
        return for_client(ctx.method, result, self._identity if stateless else None)

    async def _answer(self, ctx: Context, handler: Handler, *, stateless: bool) -> JsonObject:
        params, channel = dict(ctx.params or {}), self._reply_channel(ctx, stateless=stateless)

        async def work() -> JsonObject:
            project = self._project
            if stateless and ctx.method in ASKING_METHODS and project and project.matters:
                await project.ask_in_a_call(channel)
            return await handler(ctx, await self._caller_of(ctx, channel), params)

        try:
            if isinstance(channel, StatelessReplyChannel):
                result = await self._pending_inputs.run(ctx, channel, work)
            else:
                result = await work()
            await channel.flush()
            return result
        except MooringsError:
            await channel.flush()  # its last log messages may say why
            raise
        finally:
            channel.hang_up()

    def _reply_channel(self, ctx: Context, *, stateless: bool) -> ReplyChannel:
        app = self._label(ctx)
        # Over HTTP, nothing says that two 2026 requests are from one client.
        client, redact = self._project or connection_of(ctx.session), self._serving.redactor.json
        if stateless:
            level = (ctx.params or {})["_meta"].get(types.LOG_LEVEL_META_KEY)
            return StatelessReplyChannel(
                ctx, client, app, level if level in LOG_LEVELS else None, redact
            )
        subscriptions = self._subscriptions.get(connection_of(ctx.session))
        return ReplyChannel(
            ctx, client, app, subscriptions.log_level if subscriptions else None, redact
        )

    def _subscriptions_of(self, ctx: Context) -> Subscriptions:
        connection = connection_of(ctx.session)
        if connection not in self._subscriptions:
            project = self._project_of(ctx)
            self._subscriptions[connection] = Subscriptions(
                self._serving, lambda: self._in(project), ctx.session
            )
            connection.exit_stack.push_async_callback(
                lambda: self._subscriptions.pop(connection).close()
            )
        return self._subscriptions[connection]

    async def _let_the_sdk_handle(
        self, ctx: Context, call_next: CallNext, *, stateless: bool
    ) -> HandlerResult:
        if ctx.method == "notifications/initialized":
            self.notifier.add_session(ctx.session)
            self.on_named(self._label(ctx))
            if self._project and not stateless:  # so that the window can offer its project
                self._tasks.spawn(self._project.ask_once(ctx.session), "ask for roots")
        elif ctx.method == "notifications/roots/list_changed" and (each := self._project_of(ctx)):
            await each.ask_again(ctx.session)
        result = await call_next(ctx)
        if ctx.method in ("initialize", "server/discover") and isinstance(result, dict):
            caller = self._in(self._project)
            if caller.only is not None:
                await self._serving.meet_in_place(caller)
            greeting = self._serving.greeting(caller)
            self._identity = greeting["serverInfo"]
            if ctx.method == "server/discover":
                greeting["_meta"] = {types.SERVER_INFO_META_KEY: greeting.pop("serverInfo")}
            result |= greeting
        return result

    def _project_of(self, ctx: Context) -> WorkspaceTracker | None:
        if self._project or ctx.protocol_version in MODERN_PROTOCOL_VERSIONS:
            return self._project
        if (connection := connection_of(ctx.session)) not in self._http_projects:
            self._http_projects[connection] = WorkspaceTracker(
                self._serving, None, self.notifier.review
            )
            connection.exit_stack.callback(self._http_projects.pop, connection)
        return self._http_projects[connection]

    def _in(self, project: WorkspaceTracker | None) -> Caller:
        return replace(self._caller, folders=project.folders) if project else self._caller

    def _callers(self) -> tuple[Caller, ...]:
        """The different ways in which this handler's clients see the lists."""
        return tuple(dict.fromkeys(map(self._in, (self._project, *self._http_projects.values()))))

    def _project_changed(self) -> None:
        if self._project and self._caller.profile:
            self._serving.usage.worked_in(self._caller.profile, self._project.folders)
        self.notifier.review()

    def _label(self, ctx: Context) -> str:
        """The name that history and approvals show. A client cannot pass as an app that we know."""
        if self._caller.profile and self._project:
            return self._caller.profile
        params = ctx.session.client_params
        route = "stdio" if self._project else "http"
        return f"{route}:{params.client_info.name[:60]}" if params else route

    async def _caller_of(self, ctx: Context, channel: ReplyChannel | None = None) -> Caller:
        label, project = self._label(ctx), self._project_of(ctx)
        self.on_named(label)
        if project and project.matters and ctx.protocol_version not in MODERN_PROTOCOL_VERSIONS:
            await project.ask_once(ctx.session)
        declared = ctx.session.client_capabilities
        shows_widgets = bool(declared and EXTENSION in (declared.extensions or ()))
        if self._project and shows_widgets != self._caller.shows_widgets:
            self._caller = replace(self._caller, shows_widgets=shows_widgets)
        return replace(
            self._caller,
            app=label,
            folders=project.folders if project else (),
            shows_widgets=shows_widgets,
            workspace=project.workspace(ctx.session) if project else None,
            calling_app=channel,
        )

    async def _list_tools(self, ctx: Context, caller: Caller, params: JsonObject) -> JsonObject:
        serving = self._serving
        await serving.wait_for_unseen(caller)
        definitions = serving.definitions(caller)
        serving.note_listed(caller, definitions)
        return {"tools": definitions}

    async def _call_tool(self, ctx: Context, caller: Caller, params: JsonObject) -> JsonObject:
        name, arguments, meta = _text(params, "name"), _arguments(params), params.get("_meta") or {}
        channel = caller.calling_app
        wants_progress = meta.get("progressToken") is not None
        on_progress = (
            channel.report_progress
            if isinstance(channel, ReplyChannel) and wants_progress
            else None
        )
        waits = usual_wait(caller.profile) if caller.only is not None else 0
        call = Call(name, arguments, caller, for_server(meta), on_progress, app_seconds=waits)
        return await call_tool(self._serving, call)

    async def _list_prompts(self, ctx: Context, caller: Caller, params: JsonObject) -> JsonObject:
        await self._serving.wait_for_unseen(caller)
        return {"prompts": self._serving.prompts(caller)}

    async def _get_prompt(self, ctx: Context, caller: Caller, params: JsonObject) -> JsonObject:
        return await self._serving.get_prompt(caller, _text(params, "name"), _arguments(params))

    async def _list_resources(self, ctx: Context, caller: Caller, params: JsonObject) -> JsonObject:
        await self._serving.wait_for_unseen(caller)
        return {"resources": self._serving.resources(caller)}

    async def _list_templates(self, ctx: Context, caller: Caller, params: JsonObject) -> JsonObject:
        return {"resourceTemplates": self._serving.resources(caller, templates=True)}

    async def _read_resource(self, ctx: Context, caller: Caller, params: JsonObject) -> JsonObject:
        return await self._serving.read_resource(caller, _text(params, "uri"))

    async def _complete(self, ctx: Context, caller: Caller, params: JsonObject) -> JsonObject:
        return await self._serving.complete(caller, params)

    async def _subscribe(self, ctx: Context, caller: Caller, params: JsonObject) -> JsonObject:
        await self._serving.wait_for_unseen(caller)
        await self._subscriptions_of(ctx).subscribe(caller, _text(params, "uri"))
        return {}

    async def _unsubscribe(self, ctx: Context, caller: Caller, params: JsonObject) -> JsonObject:
        self._subscriptions_of(ctx).unsubscribe(_text(params, "uri"))
        return {}

    async def _set_log_level(self, ctx: Context, caller: Caller, params: JsonObject) -> JsonObject:
        if params.get("level") not in LOG_LEVELS:
            raise UsageError(f"“level” must be one of {', '.join(LOG_LEVELS)}.")
        self._subscriptions_of(ctx).log_level = params["level"]
        return {}

    async def _listen(
        self, ctx: Context, params: types.SubscriptionsListenRequestParams
    ) -> types.SubscriptionsListenResult:
        return await self.notifier.listen(ctx, await self._caller_of(ctx), params)


def _text(params: JsonObject, key: str) -> str:
    if not isinstance(value := params.get(key), str):
        raise MCPError(types.INVALID_PARAMS, f"“{key}” must be text.")
    return value


def _arguments(params: JsonObject) -> JsonObject:
    arguments = params.get("arguments")
    if not isinstance(arguments, dict | None) or not isinstance(params.get("_meta"), dict | None):
        raise MCPError(types.INVALID_PARAMS, "“arguments” and “_meta” must be objects.")
    return arguments or {}
