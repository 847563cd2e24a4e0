import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser import chromium
from tests.browser.driving import Server

expect.set_options(timeout=90_000)
FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--use-fake-device-for-media-stream",
    "--use-fake-ui-for-media-stream",
]


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium.find(), args=FLAGS)


@pytest.fixture
def page(browser):
    """Fails the test if the page throws, or asks anything of another host."""
    context = browser.new_context(viewport={"width": 1366, "height": 900})
    context.set_default_timeout(90_000)
    page, faults = context.new_page(), []
    local = ("http://127.0.0.1:", "data:", "blob:")
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("request", lambda sent: sent.url.startswith(local) or faults.append(sent.url))
    yield page
    context.close()
    assert faults == []


@pytest.fixture
def serve(tmp_path):
    servers = []

    def start(*arguments):
        servers.append(Server(tmp_path / f"server-{len(servers)}.log", *arguments))
        return servers[-1]

    yield start
    for server in servers:
        server.kill()
        assert "Traceback" not in server.log.read_text(encoding="utf-8")
