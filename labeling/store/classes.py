"""Classes. Labels point at a class's permanent id; its name is only an attribute."""

import sqlite3
import unicodedata

from ec_fewshot import UserError
from ec_fewshot.folders import clean_name
from labeling.store.database import Database, new_id, now

MAX_NAME_LENGTH = 200


class Classes:
    def __init__(self, database: Database) -> None:
        self._database = database

    def create(self, name: str) -> None:
        with self._database.transaction() as connection:
            class_id(connection, name)

    def counts(self) -> dict[str, int]:
        """Return each class's number of labeled items, by name."""
        rows = self._database.rows(
            "SELECT name, coalesce(size, 0) FROM classes LEFT JOIN "
            "(SELECT class_id, count(*) AS size FROM labels GROUP BY class_id) ON class_id = id"
        )
        return dict(sorted(rows, key=lambda row: (row[0].casefold(), row[0])))


def checked_name(name: str) -> str:
    name = clean_name(name)
    if not name:
        raise UserError("a class needs a name; type one")
    if len(name) > MAX_NAME_LENGTH:
        raise UserError(f"a class name has at most {MAX_NAME_LENGTH} characters; shorten it")
    if any(unicodedata.category(character) == "Cc" for character in name):
        raise UserError(f"the class name {name!r} has a tab or control character; remove it")
    return name


def class_id(connection: sqlite3.Connection, name: str) -> str:
    """Return the id of the class of exactly this name, which is made if it is new."""
    name = checked_name(name)
    if found := connection.execute("SELECT id FROM classes WHERE name = ?", (name,)).fetchone():
        return found[0]
    id = new_id()
    connection.execute("INSERT INTO classes VALUES (?, ?, ?)", (id, name, now()))
    return id
