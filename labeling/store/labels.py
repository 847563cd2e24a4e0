"""The append-only label log. What currently holds is derived from it, in schema.sql's views."""

import json
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from ec_fewshot import UserError
from ec_fewshot.photos import content_id
from labeling.store.classes import class_id
from labeling.store.database import Database, new_id, now

OWNER = "owner"
Origin = Literal["chosen", "confirmed", "imported", "model"]


@dataclass(frozen=True)
class Answer:
    item_id: str
    label: str
    origin: Origin = "chosen"

    def __post_init__(self) -> None:
        if self.origin not in get_args(Origin):
            raise UserError(f"an answer's origin is one of: {', '.join(get_args(Origin))}")


@dataclass(frozen=True)
class Label:
    """What people currently say an item is."""

    item_id: str
    class_id: str
    name: str
    origin: Origin


@dataclass(frozen=True)
class Revision:
    """Changes whenever the log does."""

    last_action: int
    last_event: int


class LabelLog:
    def __init__(self, database: Database) -> None:
        self._database = database

    def record(
        self, answers: Sequence[Answer], author: str = OWNER, action_id: str | None = None
    ) -> str:
        """Save answers as one action, and return its id.

        An `action_id` that is already in the log is not saved again, so a page may safely resend.
        """
        action_id = action_id or new_id()
        with self._database.transaction() as connection:
            if _begin_action(connection, action_id, author):
                for answer in answers:
                    _append(connection, new_id(), action_id, answer, _replaced(connection, answer))
        return action_id

    def record_import(self, connection: sqlite3.Connection, action_id: str, answer: Answer) -> None:
        """Save a label from a folder. It replaces nothing, so a different one makes a conflict.

        Its id follows from its content: importing a folder again never revives a corrected label.
        """
        label = class_id(connection, answer.label)
        id = content_id(f"{answer.item_id} {label}".encode())[:32]
        known = connection.execute("SELECT 1 FROM events WHERE id = ?", (id,)).fetchone()
        if not known and label not in _standing_classes(connection, answer.item_id):
            _begin_action(connection, action_id, OWNER)
            _append(connection, id, action_id, answer, [])

    def undo(self, action_id: str, author: str = OWNER) -> None:
        """Void one of the author's own actions. What it had replaced stands again."""
        with self._database.transaction() as connection:
            query = "SELECT 1 FROM actions WHERE id = ? AND author = ? AND undoes IS NULL"
            if not connection.execute(query, (action_id, author)).fetchone():
                raise UserError("there is no such action of yours to undo")
            _begin_action(connection, new_id(), author, undoes=action_id)

    def current(self) -> list[Label]:
        """Return people's labels, oldest first, without those in conflict."""
        rows = self._database.rows(
            "SELECT item_id, class_id, name, origin FROM labels "
            "JOIN classes ON classes.id = class_id ORDER BY position"
        )
        return [Label(*row) for row in rows]

    def of_class(self, name: str, limit: int, offset: int = 0) -> list[str]:
        """Return the ids of a class's items, newest first."""
        return self._database.column(
            "SELECT item_id FROM labels WHERE item_id IN "
            "(SELECT item_id FROM events JOIN classes ON classes.id = class_id WHERE name = ?1) "
            "AND class_id IN (SELECT id FROM classes WHERE name = ?1) "
            "ORDER BY position DESC LIMIT ?2 OFFSET ?3",
            name,
            limit,
            offset,
        )

    def conflicts(self) -> dict[str, list[str]]:
        """Return, for each item whose answers disagree, the classes that they name."""
        rows = self._database.rows(
            "SELECT item_id, json_group_array(DISTINCT name) FROM standing_answers "
            "JOIN classes ON classes.id = class_id "
            "WHERE item_id IN (SELECT item_id FROM conflicts) GROUP BY item_id"
        )
        return {item: sorted(json.loads(names)) for item, names in rows}

    def unlabeled(self, limit: int = -1, without: Sequence[str] = ()) -> list[str]:
        """Return items that no person has answered for. Ids are hashes, so the order is random."""
        return self._database.column(
            f"SELECT id {_UNLABELED} AND id NOT IN (SELECT value FROM json_each(?)) "
            "ORDER BY id LIMIT ?",
            json.dumps(list(without)),
            limit,
        )

    def unlabeled_count(self) -> int:
        return self._database.column(f"SELECT count(*) {_UNLABELED}")[0]

    def count_around(self, position: int) -> tuple[int, int]:
        """Return how many current labels came up to this event, and how many after it."""
        query = "SELECT count(*), coalesce(sum(position > ?), 0) FROM labels"
        [(total, newer)] = self._database.rows(query, position)
        return total - newer, newer

    def revision(self) -> Revision:
        query = "SELECT (SELECT max(rowid) FROM actions), (SELECT max(rowid) FROM events)"
        [(action, event)] = self._database.rows(query)
        return Revision(action or 0, event or 0)


_UNLABELED = "FROM items WHERE id NOT IN (SELECT item_id FROM standing_answers)"


def _begin_action(
    connection: sqlite3.Connection, id: str, author: str, undoes: str | None = None
) -> bool:
    query = "INSERT OR IGNORE INTO actions VALUES (?, ?, ?, ?)"
    return bool(connection.execute(query, (id, author, now(), undoes)).rowcount)


def _replaced(connection: sqlite3.Connection, answer: Answer) -> list[str]:
    """Only a choice replaces: a guess confirmed in a stale grid must not bury someone's label.

    It replaces every earlier event, so that undoing one in between revives none of them.
    """
    if answer.origin != "chosen":
        return []
    query = "SELECT id FROM events WHERE item_id = ?"
    return [id for (id,) in connection.execute(query, (answer.item_id,))]


def _standing_classes(connection: sqlite3.Connection, item_id: str) -> set[str]:
    query = "SELECT class_id FROM standing_answers WHERE item_id = ?"
    return {id for (id,) in connection.execute(query, (item_id,))}


def _append(
    connection: sqlite3.Connection, id: str, action_id: str, answer: Answer, replaced: list[str]
) -> None:
    if not connection.execute("SELECT 1 FROM items WHERE id = ?", (answer.item_id,)).fetchone():
        raise UserError("that photo is not in this workspace; reload the page")
    connection.execute(
        "INSERT INTO events VALUES (?, ?, ?, ?, ?)",
        (id, action_id, answer.item_id, class_id(connection, answer.label), answer.origin),
    )
    connection.executemany(
        "INSERT INTO supersessions VALUES (?, ?)", [(old, id) for old in replaced]
    )
