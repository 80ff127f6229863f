"""The Hub: the core's services, wired together, as the window and the command line reach them."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable

from moorings.apps.idle_rules import IdleRules
from moorings.apps.profiles import AppProfiles
from moorings.apps.service import Apps
from moorings.apps.usage import AppUsage
from moorings.base.environment import HostEnvironment
from moorings.base.events import Changed, EventBus
from moorings.base.home import Home
from moorings.base.tasks import Tasks
from moorings.connections.limits import DiscoveryGate, Timing
from moorings.connections.local.open_files import raise_open_file_limit
from moorings.connections.log import own_log
from moorings.connections.oauth.accounts import Accounts
from moorings.connections.pool import ConnectionChanged, Pool
from moorings.connections.server_listing import ListingCache
from moorings.connections.services import Services
from moorings.connectors.checks import HealthChecks
from moorings.connectors.in_place import InPlaceNames
from moorings.connectors.manager import UNDO_SECONDS, ConnectorManager, SettingsRead
from moorings.connectors.manual_calls import ManualCalls
from moorings.connectors.sampling import Sampling
from moorings.connectors.search import ToolSearch
from moorings.connectors.secrets import SecretManager
from moorings.connectors.sign_in import SignIns
from moorings.connectors.tools import ConnectorTools
from moorings.connectors.version_keeper import VersionKeeper
from moorings.connectors.views import ConnectorViews
from moorings.gateway.endpoint import saved_port
from moorings.gateway.offers import AppAccess
from moorings.gateway.saved_list import keeping_saved_list
from moorings.gateway.serving import GatewayService
from moorings.health.activity import ActivityService
from moorings.health.monitor import Monitor
from moorings.health.notifier import HealthNotifier
from moorings.health.proof import ProofStore
from moorings.history.model import read_history_options
from moorings.history.store import History
from moorings.hub.doctor import Doctor
from moorings.hub.migration import migrate
from moorings.hub.snapshot import Publisher, Snapshot
from moorings.installs.environment import launcher_settings
from moorings.installs.node_download import NodeDownload
from moorings.sandbox.service import Sandboxes
from moorings.search.finder import Finder
from moorings.search.semantic.service import SemanticSearch
from moorings.secrets.redaction import Redactor
from moorings.secrets.store import SecretStore
from moorings.server_requests.service import ServerRequests
from moorings.settings.profile import ProfileSettings
from moorings.settings.store import SettingsStore
from moorings.settings.summary import SettingsChanged
from moorings.settings.variables import Variables
from moorings.settings.versions import VersionStore
from moorings.settings.watcher import watch
from moorings.sources.catalog.answers import StoredAnswers
from moorings.sources.catalog.installer import Installer
from moorings.sources.catalog.library import Catalog, load_catalog, read_folders
from moorings.sources.catalog.service import CatalogService
from moorings.sources.imports.importer import Importer
from moorings.sources.imports.snippets import Snippets
from moorings.sources.malware.results import OsvResults
from moorings.sources.malware.service import MalwareCheck
from moorings.sources.plugins.installed import InstalledPlugins
from moorings.sources.plugins.marketplaces.service import Marketplaces
from moorings.sources.plugins.marketplaces.store import MarketplaceStore
from moorings.sources.plugins.service import Plugins
from moorings.sources.restoring import Versions
from moorings.sources.sandboxing import Sandboxing
from moorings.sources.setups.exporter import Exporter
from moorings.sources.setups.importer import SetupImporter
from moorings.state.connectors import ConnectorStore
from moorings.state.database import Database
from moorings.tools.policies import Policies
from moorings.tools.registry import Registry
from moorings.tools.router import CallRecord, Router
from moorings.tools.trust.approvals import Approvals
from moorings.tools.trust.grants import Grants


class WindowOpener:
    def __init__(self) -> None:
        self.open_screen: Callable[[bool], Awaitable[bool]] | None = None  # the host sets this

    async def open_window(self, *, window: bool = True) -> bool:
        """Bring up the window, or only the tray icon. Return False where there is no screen."""
        return self.open_screen is not None and await self.open_screen(window)


class Hub:
    """`home`, `snapshot` and `subscribe` work from any thread; the services on the core's.

    With `hosting`, servers are kept running and checked. Without it, they start only when asked.
    """

    def __init__(self, home: Home, *, hosting: bool) -> None:
        self.home = home
        self.hosting = hosting
        self.events = EventBus()
        self.redactor = Redactor()
        self.window = WindowOpener()

    @property
    def snapshot(self) -> Snapshot:
        return self.publisher.snapshot

    def subscribe(self, listener: Callable[[Snapshot], object]) -> Callable[[], None]:
        """Call `listener` with each new snapshot. Return the function that stops that."""
        return self.events.subscribe(Snapshot, listener)

    async def open(self, stack: contextlib.AsyncExitStack, timing: Timing) -> None:
        """Build each part on those before it. The stack closes them in the opposite order."""
        home, hosting, events, redactor = self.home, self.hosting, self.events, self.redactor
        on_close, tasks = stack.push_async_callback, Tasks()
        stack.enter_context(own_log(home, redactor))
        raise_open_file_limit()
        catalog = await asyncio.to_thread(load_catalog)

        # What is stored
        database = Database(home)
        on_close(database.close)
        ids = ConnectorStore(database)
        await asyncio.to_thread(migrate, database, is_host=hosting)
        versions = VersionStore(home, lambda: redactor.secrets)
        environment, settings = HostEnvironment(), SettingsStore(home, versions)
        keyring = SecretStore(home, redactor, environment)
        variables = Variables(home, keyring, redactor, environment)
        self.secrets = SecretManager(keyring, variables, settings)
        plugins = InstalledPlugins(database, variables, self.secrets)
        history = History(home, redactor)
        on_close(history.close)
        events.subscribe(SettingsRead, lambda e: history.follow(read_history_options(e.settings)))
        usage = AppUsage(database, lambda: events.publish(Changed()))
        events.subscribe(CallRecord, lambda record: usage.called(record.call.caller.app))
        if hosting:
            await usage.load()
        accounts = Accounts(ids, keyring, variables, redactor)

        # Tools
        registry = Registry(ids, redactor)
        events.subscribe(
            ConnectionChanged,
            lambda e: registry.update(e.connection.settings, e.connection.listing),
        )
        self.semantic = SemanticSearch(home, environment, lambda: events.publish(Changed()))
        on_close(self.semantic.close)
        await self.semantic.load()
        finder = Finder(registry, self.semantic)
        on_close(finder.close)

        # Connections, and the path of a call
        open_window = self.window.open_window
        requests = ServerRequests(ids, settings, variables, redactor, open_window, events)
        await requests.usage.load()
        self.prompts = requests.prompt_queue
        sandboxes = Sandboxes(
            home, ids, environment, events, lambda: saved_port(home), launcher_settings
        )
        osv = OsvResults(
            database, settings, environment, lambda: plugins.servers.folders, sandboxes.private_home
        )
        await osv.load()
        installer = Installer(home, catalog, environment, osv.vet)
        services = Services(
            home=home,
            environment=environment,
            variables=variables,
            redactor=redactor,
            prepare=installer.prepare,
            hold_on=osv.hold_on,
            cache=ListingCache(home, redactor),
            gate=DiscoveryGate(timing.discovery_turn),
            timing=timing,
            accounts=accounts,
            answerer=requests,
            events=events,
            sandboxes=sandboxes,
        )
        pool = Pool(services, eager=hosting)
        on_close(pool.close)
        monitor = Monitor(catalog.checks_for, events, scheduled=hosting, store=ProofStore(ids))
        on_close(monitor.close)
        notifier = HealthNotifier(
            history, pool, monitor, events, lambda: open_window(window=False), hosting=hosting
        )
        on_close(notifier.close)
        await notifier.start()
        events.subscribe(SettingsChanged, lambda e: notifier.recorder.note(f"{e.summary}."))
        self.approvals = approvals = Approvals(Grants(ids), events)
        on_close(approvals.close)
        events.subscribe(ConnectionChanged, lambda event: approvals.recheck())
        policies = Policies(pool, registry)
        router = Router(
            pool,
            registry,
            redactor,
            approvals,
            policies,
            events,
            lambda caller: self.serving.skills(caller),
        )

        # The services
        views = ConnectorViews(
            settings,
            pool,
            registry,
            monitor,
            accounts,
            requests,
            self.secrets,
            catalog.describe,
            events,
        )
        self.connectors = connectors = ConnectorManager(
            settings=settings,
            secrets=self.secrets,
            plugins=plugins,
            services=services,
            pool=pool,
            registry=registry,
            monitor=monitor,
            policies=policies,
            ids=ids,
            in_place=(in_place := InPlaceNames(database)),
            history=history,
            approvals=approvals,
            views=views,
            delete_installs_except=installer.prune,
        )
        keeper = VersionKeeper(versions, connectors, events)
        on_close(keeper.close)
        self.versions = Versions(keeper, connectors)
        self.health = health = HealthChecks(pool, monitor, views, connectors)
        self.tools = tools = ConnectorTools(connectors, views, pool, registry, router)
        self.calls = ManualCalls(pool, views, router, variables, redactor, events)
        self.search = ToolSearch(
            settings, finder, self.semantic, policies, tools, views, events, hosting
        )
        self.accounts = SignIns(accounts, pool, views, health)
        self.sampling = Sampling(requests, settings, self.secrets, variables, redactor, views)
        self.history = ActivityService(home, settings, redactor, history, pool, monitor, notifier)
        sign_out = self.accounts.sign_out_of_all
        self.apps = apps = Apps(
            database,
            settings,
            variables,
            self.secrets,
            events,
            health.proofs,
            sign_out,
            in_place,
            lambda server: {e.tool: e.name for e in registry.of(server).tools},
        )
        self.profiles = AppProfiles(
            settings, tools, lambda: [e.id for e in plugins.servers.skills.owners]
        )
        self.catalog = CatalogService(
            home, catalog, installer, connectors, environment, tasks, StoredAnswers(ids)
        )
        self.malware = MalwareCheck(osv, connectors, events)
        self.sandbox = Sandboxing(connectors, self.catalog)
        self.marketplaces = Marketplaces(MarketplaceStore(database), plugins, environment, events)
        self.plugins = Plugins(plugins, connectors, environment, self.marketplaces)
        self.imports = Importer(
            settings,
            variables,
            self.secrets,
            apps,
            lambda: connectors.in_force.servers,
            lambda: self.offers.projects(),
        )
        self.exports = Exporter(home, connectors, self.plugins)
        self.setups = SetupImporter(home, connectors, self.plugins, variables, catalog)
        self.rules = IdleRules(
            connectors,
            catalog.default_rules,
            lambda: (e.id for plugin in plugins.servers.views.values() for e in plugin.skills),
            lambda: (each.app for each in usage.all()) if hosting else None,
        )
        self.snippets = Snippets(connectors)
        self.serving = GatewayService(
            connectors=connectors,
            pool=pool,
            registry=registry,
            policies=policies,
            router=router,
            search=self.search,
            plugins=plugins,
            usage=usage,
            redactor=redactor,
            events=events,
            tasks=tasks,
        )
        self.offers = AppAccess(home, self.serving, apps, tools, views)
        self.settings = ProfileSettings(
            home, settings, environment, lambda: self._reload(catalog), hosting
        )
        self.publisher = publisher = Publisher(events, self._take_snapshot)
        self.doctor = Doctor(
            home,
            database,
            hosting,
            environment,
            redactor,
            self.secrets,
            views,
            self.history,
            apps,
            publisher,
        )

        # The start
        on_close(tasks.close)
        stack.callback(publisher.close)
        if hosting:
            approvals.alert = lambda approval: open_window()
            events.subscribe(ConnectionChanged, lambda event: finder.follow())
            tasks.spawn(watch(home, self._files_changed), "watch the settings")
            tasks.spawn(self.malware.keep_checking(), "check for known malware")
        await self.settings.reload()
        publisher.flush()
        tasks.spawn(self._finish_starting(environment), "finish starting")
        if hosting:
            tasks.spawn(self._follow_slow_shell(environment, pool), "ask the login shell again")
        await stack.enter_async_context(keeping_saved_list(home, self.serving))

    async def _reload(self, catalog: Catalog) -> None:
        settings = await self.connectors.settings.load()
        await read_folders(catalog, self.home, settings.preferences.catalog_folders)
        await self.connectors.apply()

    async def _files_changed(self) -> None:
        if not await asyncio.to_thread(self.home.path.exists):
            return  # the host is about to end, and must not make the folder again
        follows_file = self.connectors.settings.current.auto_reload
        await (self.settings.reload() if follows_file else self.connectors.apply())

    async def _finish_starting(self, environment: HostEnvironment) -> None:
        """The login shell can be slow, so only what needs its variables waits for this."""
        try:
            await environment.load()
            await NodeDownload(self.home, environment).adopt()
        finally:
            environment.complete.set()
        if self.hosting:
            self.secrets.keyring = await self.secrets.store.state()
            await self.apps.refresh_launcher()
        await self.connectors.read_variables()
        if self.hosting:
            await self.versions.keeper.start()
            await self.plugins.finish_tidying()
        while self.hosting:
            await self.connectors.purge_expired()
            await asyncio.sleep(UNDO_SECONDS)

    async def _follow_slow_shell(self, environment: HostEnvironment, pool: Pool) -> None:
        await environment.complete.wait()
        if environment.shell_was_slow:
            await environment.wait_for_slow_shell()
            await NodeDownload(self.home, environment).adopt()
            await self.connectors.apply()
            pool.restart_failing()

    def _take_snapshot(self) -> Snapshot:
        settings, plugins = self.connectors.settings, self.plugins.installed
        versions = self.versions.keeper.versions
        return Snapshot(
            connectors=self.connectors.views.all(),
            answers=dict(self.catalog.answers.of.items()),
            settings_error=settings.error,
            settings_warnings=settings.current.warnings,
            has_good_settings=bool(settings.current.document),
            idle_rules=self.rules.problems,
            weak_guards=self.rules.with_slips,
            stale_rules=self.rules.stale,
            missing=self.versions.keeper.missing,
            version=versions.latest.id if versions.latest else 0,
            versions_trouble=versions.trouble,
            preferences=self.connectors.policies.preferences,
            semantic=self.semantic.status,
            keyring=self.secrets.keyring,
            secrets=self.secrets.known,
            secret_uses=self.secrets.uses,
            model=self.sampling.requests.model,
            prompts=self.prompts.prompts,
            plugins=self.plugins.views,
            marketplaces=self.marketplaces.views,
            malware=self.malware.reports,
            skill_tokens=plugins.servers.skills.tokens,
            skills=tuple(plugins.servers.skills.owners),
            plugins_error=plugins.error,
            apps=self.serving.usage.all(),
            app_statuses=self.apps.statuses,
            approvals=self.approvals.waiting(),
            grants=self.tools.router.grants_in_force(),
        )


@contextlib.asynccontextmanager
async def open_hub(
    home: Home, *, hosting: bool, timing: Timing | None = None
) -> AsyncIterator[Hub]:
    """Run the core. When the block ends, every server that it started has gone."""
    async with contextlib.AsyncExitStack() as stack:
        hub = Hub(home, hosting=hosting)
        await hub.open(stack, timing or Timing())
        yield hub
