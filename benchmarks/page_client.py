"""The real app in a process of its own, called over HTTP just as the page's scripts call it."""

import os
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx2

from tests.browser.driving import Server


@contextmanager
def served(workspace: Path) -> Iterator[Server]:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["EC_FEWSHOT_HOME"] = folder
        server = Server(Path(folder, "server.log"), workspace)
        try:
            yield server
        finally:
            server.kill()
        if "Traceback" in (log := server.log.read_text(encoding="utf-8")):
            raise SystemExit(log)


class PageClient:
    def __init__(self, link: str) -> None:
        self.http = httpx2.Client(base_url=link.partition("?")[0], timeout=600)
        self.http.get(link)  # trades the key for a cookie
        components = self.http.get("config").json()["components"]
        self._component = next(each["id"] for each in components if each["type"] == "html")
        self._seat = uuid.uuid4().hex

    def call(self, name: str, **arguments: object) -> Any:
        message = {
            "component_id": self._component,
            "fn_name": "call",
            "session_hash": self._seat,
            "data": {"name": name, "arguments": arguments},
        }
        reply = self.http.post("gradio_api/component_server/", json=message).json()
        if "value" not in reply:
            raise RuntimeError(f"{name}: {reply}")
        return reply["value"]

    def upload(self, file: Path) -> str:
        files = {"files": (file.name, file.read_bytes())}
        return self.http.post("gradio_api/upload", files=files).json()[0]

    def next_grid(self, keeping: list[str]) -> dict[str, Any]:
        wanted = {"size": 24, "queue": "hard", "like": None, "skipped": []}
        return self.call("next_grid", seat=self._seat, keeping=keeping, **wanted)

    def hold(self, item_ids: list[str]) -> None:
        self.call("hold", seat=self._seat, item_ids=item_ids)

    def save(self, grid: dict[str, Any], truth: dict[str, str]) -> None:
        answers = [{"item_id": id, "label": truth[id], "confirmed": False} for id in ids_in(grid)]
        self.call("save_answers", answers=answers, action_id=uuid.uuid4().hex, kind=grid["kind"])


def ids_in(grid: dict[str, Any]) -> list[str]:
    return [tile["item_id"] for tile in grid["tiles"]]
