"""Parquet shards with the images inside, as both a local dataset and the Hub's have them."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq
from datasets import ClassLabel, Features, Image, Value

from labeling.exporting.copies import copies
from labeling.store.catalog import Catalog

MOST_ROWS = 200
MOST_BYTES = 100 * 2**20
_ROW_GROUP = 50


class Row(NamedTuple):
    id: str
    label: int | None = None
    class_name: str | None = None
    origin: str | None = None


def features(class_names: Sequence[str] | None = None) -> Features:
    """Without names the label is a plain number, so that a new class outdates no shard."""
    return Features(
        image=Image(),
        id=Value("string"),
        label=ClassLabel(names=list(class_names)) if class_names else Value("int64"),
        class_name=Value("string"),
        origin=Value("string"),
    )


def split(catalog: Catalog, rows: Sequence[Row]) -> Iterator[list[Row]]:
    """Cut rows into shards that are small enough to rewrite for the sake of one label."""
    shard: list[Row] = []
    held = 0
    for row, size in zip(rows, catalog.sizes([row.id for row in rows]), strict=True):
        if shard and (len(shard) == MOST_ROWS or held + size > MOST_BYTES):
            yield shard
            shard, held = [], 0
        shard.append(row)
        held += size
    if shard:
        yield shard


def write_shard(file: Path, catalog: Catalog, rows: Sequence[Row], columns: Features) -> None:
    records = (
        {"image": {"bytes": copy.content, "path": copy.file_name}, **row._asdict()}
        for row, copy in zip(rows, copies(catalog.items([row.id for row in rows])), strict=True)
    )
    file.parent.mkdir(parents=True, exist_ok=True)
    with pq.ParquetWriter(file, schema := columns.arrow_schema) as writer:
        while group := list(islice(records, _ROW_GROUP)):
            writer.write_table(pa.Table.from_pylist(group, schema))
