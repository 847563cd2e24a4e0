"""What one running app serves, and the single door through which the page calls it."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fastapi.encoders import jsonable_encoder
from starlette.requests import Request

from ec_fewshot import UserError
from ec_fewshot.progress import Progress
from labeling.store.database import is_workspace
from labeling.store.people import Person
from labeling.ui.access import OWN, VISITOR, Identify
from labeling.workspace import Workspace

_CHOICE_COOKIE = "ec_fewshot_workspace"
_Handler = Callable[..., Any]


@dataclass(frozen=True)
class Call:
    """What a handler knows about the request."""

    site: "Site"
    workspace: Workspace
    person: Person
    progress: Progress

    def require(self, *any_of: str) -> None:
        if any_of and self.person.rights.isdisjoint(any_of):
            if any_of == (OWN,):
                raise UserError("only the owner may do that")
            raise UserError(f"you lack the right to {any_of[0]}; ask the owner for it")

    def uploaded(self, path: str) -> Path:
        """Return a file that the browser uploaded. The browser may name no other."""
        file = Path(path).resolve()
        if not (file.is_relative_to(self.site.transfers) and file.is_file()):
            raise UserError("that upload is gone; choose the photo again")
        return file


HANDLERS: dict[str, tuple[_Handler, tuple[str, ...]]] = {}
"""Name -> (handler, the rights of which a caller needs one)."""


def needs(*any_of: str) -> Callable[[_Handler], _Handler]:
    def register(handler: _Handler) -> _Handler:
        HANDLERS[handler.__name__] = (handler, any_of)
        return handler

    return register


for_owner, for_anyone = needs(OWN), needs()


class Site:
    def __init__(
        self,
        workspace: Workspace,
        identify: Identify,
        transfers: Path,
        own_folder: Path | None = None,
    ) -> None:
        """With `own_folder`, `workspace` is the demo, and the owner may move on to that folder."""
        self._workspace = workspace
        self._identify = identify
        self.transfers = transfers.resolve()
        self.own_folder = own_folder
        self.address_for_others: str | None = None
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

    def call(self, message: dict[str, Any], request: Request) -> dict[str, Any]:
        """Run a handler. Failures are returned, since Gradio hands the page nothing for a raise."""
        job = str(message.get("job"))

        def progress(stage: str, done: int, total: int) -> None:
            self._jobs[job] = (stage, done, total)

        try:
            handler, rights = HANDLERS[message["name"]]
            call = Call(self, *self._enter(request), progress)
            call.require(*rights)
            value = handler(call, **message["arguments"])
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

    def _enter(self, request: Request) -> tuple[Workspace, Person]:
        """Return who is calling, and which workspace they are in."""
        person = self._identify(request, self._workspace)
        if self.has_own():
            there = self._identify(request, self.own_workspace())
            chose_it = OWN in there.rights and request.cookies.get(_CHOICE_COOKIE) == "own"
            if chose_it or (person is VISITOR and there is not VISITOR):
                return self.own_workspace(), there
        return self._workspace, person
