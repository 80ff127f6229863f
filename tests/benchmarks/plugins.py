"""How a search of marketplaces grows with their plugins, and whether the window stalls."""

import asyncio
import itertools
import json
import random
import re
import statistics
import time
from pathlib import Path
from unittest.mock import Mock

from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget
from qasync import QEventLoop

from moorings.hub.hub import open_hub
from moorings.hub.thread import CoreThread
from moorings.ui.plugins.page import PluginsPage
from moorings.ui.widgets.row_view import RowView
from moorings.ui.window import MainWindow
from tests.benchmarks.support import scratch_home
from tests.benchmarks.targets import Result

QUERIES = ("database", "search files", "sign in", "git", "health check", "nothingatall")
ROUNDS = 15
KEY_SECONDS = 0.12
MOST_STALL_MS = 100  # what people still take for an answer at once


def write_index(folder, count):
    """Words of the manual, as often as it uses them, in descriptions as long as real ones."""
    pages = sorted(Path(__file__).parents[2].glob("docs/**/*.md"))
    words = re.findall(r"[a-z]{2,}", " ".join(page.read_text("utf-8") for page in pages).lower())
    rare, pick = sorted(set(words)), random.Random(count)
    plugins = [
        {
            "name": "-".join([*pick.choices(rare, k=2), str(number)]),
            "description": " ".join(pick.choices(words, k=45)),
            "author": {"name": pick.choice(rare)},
            "category": pick.choice(rare[:25]),
            "source": {"source": "github", "repo": f"owner/p{number}", "sha": f"{number:040x}"},
        }
        for number in range(count)
    ]
    file = folder / f"index-{count}.json"
    file.write_text(json.dumps({"name": f"of-{count}", "plugins": plugins}))
    return str(file)


async def search_ms(count):
    """Every key of each query. The first figure is a whole search, the second only its index."""
    typed = [query[:end] for query in QUERIES for end in range(1, len(query) + 1)]
    whole, bare = [], []
    with scratch_home() as home:
        async with open_hub(home, hosting=False) as hub:
            await hub.marketplaces.add(write_index(home.path, count))
            assert len(await hub.marketplaces.search()) == count
            for _ in range(ROUNDS):
                began = time.perf_counter()
                for text in typed:
                    await hub.marketplaces.search(text)
                between = time.perf_counter()
                for text in typed:
                    hub.marketplaces.store.saved.finder.find(text)
                whole.append(between - began)
                bare.append(time.perf_counter() - between)
    return [statistics.median(each) / len(typed) * 1000 for each in (whole, bare)]


async def longest_gap_ms(work):
    ticks = [time.perf_counter()]
    timer = QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.start()
    await work
    timer.stop()
    return max(after - before for before, after in itertools.pairwise(ticks)) * 1000


async def browse(window, index):
    """Add the marketplace, list all of it, and type each query."""
    await window.client.do(lambda hub: hub.marketplaces.add(index))
    window.page.browse()
    lists = {each.accessibleName(): each for each in window.page.findChildren(RowView)}
    view, field = lists["Plugins to install"], window.focusWidget()
    async with asyncio.timeout(60):
        while len(view.rows) != 3000:
            await asyncio.sleep(0.05)
    for query in QUERIES:
        for key in query:
            QTest.keyClicks(field, key)
            await asyncio.sleep(KEY_SECONDS)
        await asyncio.sleep(0.5)
        assert len(view.rows) < 3000
        field.clear()
        await asyncio.sleep(0.5)


async def stalls(app, core, index):
    empty = QWidget()
    empty.show()
    floor = await longest_gap_ms(asyncio.sleep(10))
    empty.hide()
    window = MainWindow(app, core, Mock())
    window.resize(1280, 800)
    window.show()
    try:
        await window.client.ask(lambda hub: hub.marketplaces.report())
        window.open_page(PluginsPage)
        await asyncio.sleep(3)
        return await longest_gap_ms(browse(window, index)), floor
    finally:
        await window.shut_down()


def measure():
    few, many = (asyncio.run(search_ms(count)) for count in (300, 3000))
    with scratch_home() as home:
        core, app = CoreThread(home), QApplication([])
        core.start()
        try:
            with QEventLoop(app) as loop:
                ours, floor = loop.run_until_complete(
                    stalls(app, core, write_index(home.path, 3000))
                )
        finally:
            core.stop()
    print(f"An empty window's longest stall meanwhile: {floor:.0f} ms")
    return [
        Result("3,000 plugins: a search", many[0], "ms", "300 plugins", few[0], at_most=10),
        Result("The same, in its index alone", many[1], "ms", "300 plugins", few[1], at_most=10),
        Result("3,000 plugins: the longest stall", ours, "ms", at_most=MOST_STALL_MS),
    ]
