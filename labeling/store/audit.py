"""The open auto-accept check: guesses that are fixed before a person sees a sample of them."""

from collections.abc import Sequence
from dataclasses import dataclass

from ec_fewshot import UserError
from labeling.store import actions
from labeling.store.database import Database, new_id
from labeling.store.labels import Answer, append_answers
from labeling.store.settings import Settings

_RATE = "auto_accept_error_rate"
# A guess that was seen and confirmed drops out, as does one that the model has logged.
_ROWS = (
    "SELECT item_id, class_names.name, audit.class_id, state IS NOT NULL, "
    "state IS 'labeled' AND states.name IS class_names.name FROM audit "
    "JOIN class_names ON class_names.id = audit.class_id LEFT JOIN states USING (item_id) "
    "WHERE state IS NULL OR state = 'conflict' OR origin IS NULL "
    "OR origin NOT IN ('confirmed', 'model') ORDER BY audit.position"
)


@dataclass(frozen=True)
class Guess:
    item_id: str
    label: str | None
    """None if its class has been deleted."""
    class_id: str
    is_answered: bool
    is_right: bool


class Audit:
    def __init__(self, database: Database, settings: Settings) -> None:
        self._database = database
        self._settings = settings

    def open(self, guesses: Sequence[tuple[str, str]], error_rate: float) -> None:
        """Take (item id, class id) pairs, in random order."""
        with self._database.transaction() as connection:
            if connection.execute("SELECT 1 FROM audit").fetchone():
                raise UserError("an auto-accept check is open already; finish or discard it")
            connection.executemany("INSERT INTO audit VALUES (NULL, ?, ?)", guesses)
            connection.execute("REPLACE INTO settings VALUES (?, ?)", (_RATE, str(error_rate)))

    def error_rate(self) -> float:
        return self._settings.get(_RATE, 0.0)

    def guesses(self) -> list[Guess]:
        return [Guess(*row) for row in self._database.rows(_ROWS)]

    def accept(self) -> str:
        """Log the unanswered guesses as the model's, in one action, and return its id."""
        action_id = new_id()
        with self._database.transaction() as connection:
            answers = [
                Answer(guess.item_id, guess.label, "model", guess.class_id)
                for guess in (Guess(*row) for row in connection.execute(_ROWS))
                if guess.label and not guess.is_answered
            ]
            actions.begin(connection, action_id, actions.OWNER, "accept")
            append_answers(connection, action_id, answers, "accept")
            connection.execute("DELETE FROM audit")
        return action_id

    def discard(self) -> None:
        with self._database.transaction() as connection:
            connection.execute("DELETE FROM audit")
