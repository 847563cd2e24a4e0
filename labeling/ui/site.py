"""What one running app serves, and the single door through which the page calls it."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gradio as gr
from fastapi.encoders import jsonable_encoder

from ec_fewshot import UserError
from ec_fewshot.progress import Progress
from labeling.store.database import is_workspace
from labeling.ui.access import holds_key
from labeling.workspace import Workspace

_CHOICE_COOKIE = "ec_fewshot_workspace"
_Handler = Callable[..., Any]


@dataclass(frozen=True)
class Call:
    """What a handler knows about the request."""

    site: "Site"
    workspace: Workspace
    is_owner: bool
    progress: Progress

    def uploaded(self, path: str) -> Path:
        """Return a file that the browser uploaded. The browser may name no other."""
        file = Path(path).resolve()
        if not (file.is_relative_to(self.site.transfers) and file.is_file()):
            raise UserError("that upload is gone; choose the photo again")
        return file


HANDLERS: dict[str, tuple[_Handler, bool]] = {}
"""Name -> (handler, whether a visitor may call it)."""


def for_owner(handler: _Handler) -> _Handler:
    HANDLERS[handler.__name__] = (handler, False)
    return handler


def for_anyone(handler: _Handler) -> _Handler:
    HANDLERS[handler.__name__] = (handler, True)
    return handler


class Site:
    def __init__(
        self, workspace: Workspace, key: str, transfers: Path, own_folder: Path | None = None
    ) -> None:
        """With `own_folder`, `workspace` is the demo, and the owner may move on to that folder."""
        self._workspace = workspace
        self._key = key
        self.transfers = transfers.resolve()
        self.own_folder = own_folder
        self._own: Workspace | None = None
        self._jobs: dict[str, tuple[str, int, int]] = {}

    def own_workspace(self) -> Workspace:
        if self.own_folder is None:
            raise UserError("this is already your own workspace")
        self._own = self._own or Workspace(self.own_folder, create=True)
        return self._own

    def has_own(self) -> bool:
        return self.own_folder is not None and is_workspace(self.own_folder)

    def open_workspaces(self) -> list[Workspace]:
        return [self._own, self._workspace] if self._own else [self._workspace]

    def is_demo(self, workspace: Workspace) -> bool:
        return self.own_folder is not None and workspace is self._workspace

    def call(self, message: dict[str, Any], request: gr.Request) -> dict[str, Any]:
        """Run a handler. Failures are returned, since Gradio hands the page nothing for a raise."""
        job = str(message.get("job"))

        def progress(stage: str, done: int, total: int) -> None:
            self._jobs[job] = (stage, done, total)

        try:
            handler, is_public = HANDLERS[message["name"]]
            is_owner = holds_key(request.cookies, self._key)
            if not (is_owner or is_public):
                raise UserError("only the owner may do that; open the link that the server printed")
            wants_own = is_owner and request.cookies.get(_CHOICE_COOKIE) == "own"
            workspace = self.own_workspace() if wants_own and self.has_own() else self._workspace
            value = handler(Call(self, workspace, is_owner, progress), **message["arguments"])
            return {"value": jsonable_encoder(value)}
        except UserError as error:
            return {"error": str(error)}
        except OSError as error:
            return {"error": f"{error.strerror or error}; check the server's disk and try again"}
        except Exception:
            logging.getLogger(__name__).exception("A call from the page failed")
            return {"error": "something went wrong in the server; its terminal has the details"}
        finally:
            self._jobs.pop(job, None)

    def progress(self, job: str) -> tuple[str, int, int] | None:
        """Report on a running call to whoever knows its random id."""
        return self._jobs.get(job)
