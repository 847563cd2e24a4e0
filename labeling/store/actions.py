"""Actions: each save with its author, and taking one back."""

import sqlite3
from dataclasses import dataclass
from typing import Literal

from ec_fewshot import UserError
from labeling.store import states
from labeling.store.database import Database, new_id, now

OWNER = "owner"
LabelKind = Literal["label", "desk", "second", "review", "accept"]
"""`label` and `review` correct what was said before. `desk` and `second` stand beside it."""
Kind = LabelKind | Literal["import", "boxes", "rename", "merge", "delete", "undo"]


@dataclass(frozen=True)
class Action:
    id: str
    kind: Kind
    at: str
    is_undone: bool
    labels: int
    names: list[str]
    """The classes that it gave; or for a change to a class, the old name and any new one."""


def begin(
    connection: sqlite3.Connection, id: str, author: str, kind: Kind, undoes: str | None = None
) -> bool:
    """Enter an action, and return False if it is already in the log."""
    query = "INSERT OR IGNORE INTO actions VALUES (?, ?, ?, ?, ?)"
    return bool(connection.execute(query, (id, author, now(), undoes, kind)).rowcount)


def refresh_states(connection: sqlite3.Connection, action_id: str) -> None:
    touched = connection.execute(
        "SELECT item_id FROM events WHERE action_id = ?1 UNION SELECT item_id FROM events "
        "WHERE class_id IN (SELECT class_id FROM class_edits WHERE action_id = ?1)",
        (action_id,),
    )
    states.refresh(connection, [id for (id,) in touched])


class Actions:
    def __init__(self, database: Database) -> None:
        self._database = database

    def undo(self, action_id: str, author: str = OWNER) -> None:
        """Void one of the author's own actions. What it had replaced stands again."""
        self._set_live(action_id, author, False)

    def redo(self, action_id: str, author: str = OWNER) -> None:
        self._set_live(action_id, author, True)

    def kind(self, action_id: str) -> Kind | None:
        return next(
            iter(self._database.column("SELECT kind FROM actions WHERE id = ?", action_id)), None
        )

    def recent(self, author: str = OWNER, limit: int = 20) -> list[Action]:
        rows = self._database.rows(
            "SELECT id, kind, at, NOT EXISTS (SELECT 1 FROM live_actions WHERE id = actions.id), "
            "(SELECT count(*) FROM events WHERE action_id = actions.id) FROM actions "
            "WHERE author = ? AND undoes IS NULL AND kind NOT IN ('import', 'boxes') "
            "ORDER BY rowid DESC LIMIT ?",
            author,
            limit,
        )
        return [
            Action(id, kind, at, bool(undone), labels, self._names(id, labels))
            for id, kind, at, undone, labels in rows
        ]

    def revision(self) -> tuple[int, int, int]:
        """Changes whenever the log does. The first number is the position of its last event."""
        return self._database.rows(
            "SELECT (SELECT coalesce(max(rowid), 0) FROM events), "
            "(SELECT coalesce(max(rowid), 0) FROM actions), (SELECT count(*) FROM erasures)"
        )[0]

    def _names(self, action_id: str, labels: int) -> list[str]:
        if labels:
            return self._database.column(
                "SELECT DISTINCT coalesce(class_names.name, classes.name) FROM events "
                "JOIN classes ON classes.id = class_id "
                "JOIN class_names ON class_names.id = class_id WHERE action_id = ?",
                action_id,
            )
        rows = self._database.rows(
            "SELECT coalesce((SELECT name FROM live_edits WHERE class_id = edit.class_id "
            "AND serial < edit.serial ORDER BY serial DESC), classes.name), edit.name "
            "FROM class_edits AS edit JOIN classes ON id = class_id WHERE action_id = ? LIMIT 1",
            action_id,
        )
        return [name for row in rows for name in row if name]

    def _set_live(self, action_id: str, author: str, live: bool) -> None:
        with self._database.transaction() as connection:
            query = "SELECT kind FROM actions WHERE id = ? AND author = ? AND undoes IS NULL"
            if not (found := connection.execute(query, (action_id, author)).fetchone()):
                raise UserError("there is no such action of yours")
            query = "SELECT id FROM live_actions WHERE undoes = ?"
            undos = [id for (id,) in connection.execute(query, (action_id,))]
            if live != bool(undos):
                return  # it is so already: the request came twice
            _require_last_edit(connection, action_id)
            before = _class_names(connection)
            for undone in undos or [action_id]:
                begin(connection, new_id(), author, "undo", undone)
            if not (live and found[0] == "merge"):
                _require_no_merge(connection, before)
            refresh_states(connection, action_id)


def _class_names(connection: sqlite3.Connection) -> dict[str, str | None]:
    return dict(connection.execute("SELECT id, name FROM class_names"))


def _require_last_edit(connection: sqlite3.Connection, action_id: str) -> None:
    query = (
        "SELECT 1 FROM class_edits AS edit JOIN live_edits AS later "
        "ON later.class_id = edit.class_id OR (edit.name = later.name AND later.kind = 'merge' "
        "AND (SELECT kind FROM actions WHERE id = edit.action_id) = 'rename') "
        "WHERE edit.action_id = ? AND later.serial > edit.serial"
    )
    if connection.execute(query, (action_id,)).fetchone():
        raise UserError("that class has been changed again since; undo that change first")


def _require_no_merge(connection: sqlite3.Connection, before: dict[str, str | None]) -> None:
    """A name that comes back may have gone to another class meanwhile. An empty one may join it."""
    after, used = _class_names(connection), "SELECT 1 FROM live_events WHERE class_id = ?"
    returned = {name for id, name in after.items() if name and name != before[id]}
    for id, name in after.items():
        if name in returned and name == before[id] and connection.execute(used, [id]).fetchone():
            raise UserError(f"another class is called {name} now; rename that one first")
