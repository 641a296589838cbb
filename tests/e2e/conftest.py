import contextlib

import pytest
from harness import FIXTURES, Live, need, run, write
from html_page import Page
from testbed.chromium import chromium

SKIPPED = 77
outcomes = set()


def pytest_runtest_logreport(report):
    if report.when == "call" or report.outcome != "passed":
        outcomes.add(report.outcome)


def pytest_sessionfinish(session):
    """CTest knows only a whole file, so one in which anything was skipped says "skipped"."""
    if "skipped" in outcomes and session.exitstatus == 0:
        session.exitstatus = SKIPPED


@pytest.fixture
def simulate(tmp_path):
    with contextlib.ExitStack() as stack:
        started = []

        def start(net, host="cn001"):
            started.append(stack.enter_context(Live(net, tmp_path / f"fabric{len(started)}", host)))
            return started[-1]

        yield start


@pytest.fixture
def demo(simulate):
    """The demo's fabric with its LIDs, and no SM running."""
    live = simulate((FIXTURES / "demo.net").read_text())
    live.sweep(live.ids["mgmt1"], guid2lid=(FIXTURES / "demo.guid2lid").read_text())
    return live


@pytest.fixture(scope="module")
def browser():
    need("chromium", "chromedriver")
    pytest.importorskip("selenium")
    with chromium() as driver:
        yield driver


@pytest.fixture
def show(browser, tmp_path):
    def open_page(*arguments, status=0):
        return Page(
            browser,
            write(
                tmp_path / "report.html", run(*arguments, "--export", "html", status=status).stdout
            ),
        )

    yield open_page
    assert browser.get_log("browser") == []  # a script's error, or something that it tried to load
