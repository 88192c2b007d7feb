import gc
import os

import pytest
from hypothesis import HealthCheck, settings

from ashcore.programs import find_on_path
from tests.books import Book

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True, optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more worker than cores keeps them busy while a test waits for a server or a timeout."""
    return (yield) + 1


def pytest_collection_modifyitems(items):
    """Files that build real books go first, so that no core is left to finish one alone."""
    quick = ("analysis", "charts", "cli", "files", "games", "results", "story")
    items.sort(key=lambda item: (item.path.name != "test_book.py", item.path.parent.name in quick))


def pytest_collection_finish():
    """Keep the garbage collector from searching the imported libraries again and again."""
    gc.freeze()
    gc.set_threshold(20_000)


def _required(name):
    path = find_on_path(name)
    if path is None:
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop(f"{name} is not on PATH")
    return path


@pytest.fixture(scope="session")
def node():
    return _required("node")


@pytest.fixture(scope="session")
def chromium():
    return _required("chromium")


@pytest.fixture(scope="module")
def shared_browser(chromium):
    """It ends with its module, since no second Playwright can start in a process that has one."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        offline = "--host-resolver-rules=MAP * ^NOTFOUND, EXCLUDE 127.0.0.1"
        # Each new page would otherwise load the browser's own toolbar too, at twice its cost.
        bare = "--disable-features=InitialWebUI,PreloadTopChromeWebUI,WebUIOmniboxAimPopup,"
        bare += "WebUIOmniboxPopup,WebUIReloadButton,SpareRendererForSitePerProcess,RenderDocument"
        yield playwright.chromium.launch(executable_path=chromium, args=[offline, bare])


@pytest.fixture
def browser(shared_browser):
    """Each new page has a context of its own, so tests share no storage and no permissions."""
    yield shared_browser
    for context in shared_browser.contexts:
        context.close()


@pytest.fixture
def book(tmp_path):
    return Book(tmp_path / "book")
