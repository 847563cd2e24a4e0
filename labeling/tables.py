"""CSV that a spreadsheet opens without running anyone's text as a formula."""

import csv
import re
from collections.abc import Iterable, Sequence
from typing import TextIO

from ec_fewshot import Prediction
from ec_fewshot.folders import readable

PREDICTION_COLUMNS = ("file", "label", "confidence", "status")
FILE_ENCODING = "utf-8-sig"
"""Without the byte-order mark, Excel garbles Ω and µ."""
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
"""With the marks that it has been given already, so that each can be taken off again."""


def prediction_row(file: str, prediction: Prediction) -> tuple[str, str | None, float, str]:
    return readable(file), prediction.label, round(prediction.confidence, 4), prediction.status


def write_csv(stream: TextIO, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> int:
    """Write the rows as they come, and return how many there were."""
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(columns)
    count = 0
    for row in rows:
        writer.writerow(map(_as_text, row))
        count += 1
    return count


def as_typed(cell: str) -> str:
    """Undo what `write_csv` did to a cell."""
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
