"""Boxes in photos. An item never changes, so moving a box replaces it with a new one."""

import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass

from ec_fewshot.photos import Box, content_id
from labeling.store import actions
from labeling.store.classes import REPLACED
from labeling.store.database import Database, new_id
from labeling.store.labels import Answer, append_answers

_IN_USE = "coalesce(state, '') NOT IN ('replaced', 'erased')"


@dataclass(frozen=True)
class Boxed:
    box: Box
    label: str | None = None
    item_id: str | None = None
    state: str | None = None


def add_box(connection: sqlite3.Connection, photo_id: str, box: Box, salt: str = "") -> str:
    """The same box has the same id, so that importing it again adds nothing."""
    id = content_id(f"{photo_id} {list(box)}{salt}".encode())
    connection.execute(
        "INSERT OR IGNORE INTO items VALUES (?, ?, ?, ?, ?, ?)", (id, photo_id, *box)
    )
    return id


def mark_as_boxed(connection: sqlite3.Connection, photo_id: str) -> None:
    connection.execute("INSERT OR IGNORE INTO boxed_photos VALUES (?)", (photo_id,))


def retire_whole(connection: sqlite3.Connection, photo_id: str, author: str) -> None:
    """A photo that came in as one part stops being one when it gets boxes."""
    query = f"SELECT 1 FROM items LEFT JOIN states ON item_id = id WHERE id = ? AND {_IN_USE}"
    if connection.execute(query, (photo_id,)).fetchone():
        _log(connection, [Answer(photo_id, None, class_id=REPLACED)], author)


class Boxes:
    def __init__(self, database: Database) -> None:
        self._database = database

    def of(self, photo_id: str) -> list[Boxed]:
        """Return a photo's boxes, but for those that are not a part."""
        rows = self._database.rows(
            "SELECT x0, y0, x1, y1, iif(state = 'conflict', NULL, name), id, state FROM items "
            "LEFT JOIN states ON item_id = id WHERE photo_id = ? AND x0 IS NOT NULL "
            f"AND {_IN_USE} AND state IS NOT 'aside' ORDER BY y0, x0",
            photo_id,
        )
        return [Boxed(Box(*row[:4]), *row[4:]) for row in rows]

    def is_tray(self, photo_id: str) -> bool:
        query = (
            "SELECT 1 FROM items WHERE photo_id = ?1 AND x0 IS NOT NULL "
            "UNION ALL SELECT 1 FROM boxed_photos WHERE photo_id = ?1 LIMIT 1"
        )
        return bool(self._database.rows(query, photo_id))

    def trays(self, only_boxed_by_people: bool = False) -> list[str]:
        """Return the photos that have boxes, newest first."""
        return self._database.column(
            "SELECT id FROM photos WHERE id NOT IN erasures AND (id IN boxed_photos OR NOT ? "
            "AND id IN (SELECT photo_id FROM items WHERE x0 IS NOT NULL)) ORDER BY rowid DESC",
            only_boxed_by_people,
        )

    def edit(
        self, photo_id: str, wanted: Sequence[Boxed], removed: Sequence[str], author: str
    ) -> None:
        """Save a person's word on a photo's boxes. Those `removed` are not parts."""
        before = {each.item_id: each for each in self.of(photo_id)}
        answers = [Answer(id, None) for id in removed if id in before]
        with self._database.transaction() as connection:
            for each in wanted:
                old, id = before.get(each.item_id), each.item_id
                if each.item_id and not old:
                    continue  # someone else has changed it meanwhile
                if not (old and id) or old.box != each.box:
                    answers += [Answer(id, None, class_id=REPLACED)] if id else []
                    id = add_box(connection, photo_id, each.box, new_id())
                if each.label and (id != each.item_id or (old and each.label != old.label)):
                    is_guess = old and old.state == "accepted" and each.label == old.label
                    answers.append(Answer(id, each.label, "model" if is_guess else "chosen"))
            _log(connection, answers, author)
            retire_whole(connection, photo_id, author)
            mark_as_boxed(connection, photo_id)


def _log(connection: sqlite3.Connection, answers: Sequence[Answer], author: str) -> None:
    actions.begin(connection, action_id := new_id(), author, "boxes")
    append_answers(connection, action_id, answers, "review")
