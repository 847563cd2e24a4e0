"""Starting the real app, and doing in the page what a person would."""

import os
import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import expect

from tests.samples import wait_for

APP = Path(__file__).parents[2] / "app.py"


class Server:
    def __init__(self, log, *arguments, app=APP):
        self.log = log
        with log.open("wb") as output:
            self._process = subprocess.Popen(
                [sys.executable, app, *map(str, arguments), "--no-browser"],
                env=os.environ | {"TMPDIR": str(log.parent)},
                stdout=output,
                stderr=output,
            )
        self.link = wait_for(self._printed_link)
        self.port = urlsplit(self.link).port
        self.address = self.link.partition("?")[0]

    def kill(self):
        self._process.kill()
        self._process.wait()

    def stop(self):
        """Ask it to stop, and return its exit code."""
        self._process.terminate()
        return self._process.wait()

    def _printed_link(self):
        text = self.log.read_text(encoding="utf-8", errors="replace")
        assert self._process.poll() is None, text
        return (found := re.search(r"Open (http\S+)\n", text)) and found[1]


def open_tab(page, title):
    page.get_by_role("tab", name=title, exact=True).click()
    return page.locator(f"#{title.lower()}-view")


def choose(view, button, files):
    with view.page.expect_file_chooser() as chooser:
        view.get_by_role("button", name=button).first.click()
    chooser.value.set_files(files)


def wait_for_grid(view):
    expect(view.locator(".stage[aria-busy=false] .tile").first).to_be_visible()
    return view.locator(".tile").evaluate_all("tiles => tiles.map(tile => tile.dataset.item)")


def shown_label(tile):
    return tile.evaluate("tile => tile.querySelector('strong')?.textContent")


def correct_grid(view, truth):
    """Give each tile whose guess is wrong its true class. Returns the grid's item ids."""
    items = wait_for_grid(view)
    for item in items:
        tile = view.locator(f"[data-item='{item}']")
        if shown_label(tile) != truth[item]:
            tile.click()
            view.page.keyboard.press("/")
            view.page.keyboard.insert_text(truth[item])
            view.page.keyboard.press("Enter")
    return items


def confirm_grid(view):
    """Press Enter until every tile has been on screen and the save has gone out."""
    first = view.locator(".tile").first.get_attribute("data-item")
    pending = view.locator(f".stage[aria-busy=false] [data-item='{first}']")
    for _ in range(10):
        view.page.wait_for_timeout(600)
        if not pending.count():
            return
        view.page.keyboard.press("Enter")
