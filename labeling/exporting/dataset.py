"""Export as a Hugging Face dataset: Parquet shards with embedded images, and a card."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from datasets import ClassLabel, Features, Image, Value

from labeling.exporting.copies import Copies, Copy

_ROW_GROUP_ROWS = 100
_ROW_GROUP_BYTES = 32 * 2**20
_ROW_GROUPS_A_SHARD = 10

_CARD = """\
---
task_categories:
- image-classification
tags:
- ec-fewshot
configs:
- config_name: default
  data_files:
  - split: train
    path: data/train-*.parquet
---

# Electronic components

{photos} photos in {classes} classes, exported from an ec-fewshot workspace. Photos are upright and
carry no metadata.

| Column | Holds |
|---|---|
| `image` | The photo |
| `label` | The class, as a `ClassLabel` |
| `class_name` | The class, as text |
| `id` | The SHA-256 of the original file |
| `origin` | `chosen` by a person, a guess that a person `confirmed`, or `imported` |

Labels by origin: {origins}.
"""


def write_dataset(copies: Copies, root: Path) -> None:
    features = Features(
        image=Image(),
        label=ClassLabel(names=copies.class_names),
        class_name=Value("string"),
        id=Value("string"),
        origin=Value("string"),
    )
    numbers = {name: number for number, name in enumerate(copies.class_names)}
    schema = features.arrow_schema
    (root / "data").mkdir()
    groups = _row_groups(copies)
    for shard, first in enumerate(groups):
        with pq.ParquetWriter(root / "data" / f"train-{shard:05}.parquet", schema) as writer:
            for group in chain([first], islice(groups, _ROW_GROUPS_A_SHARD - 1)):
                rows = [_row(copy, numbers[copy.label.name]) for copy in group]
                writer.write_table(pa.Table.from_pylist(rows, schema))

    origins = Counter(label.origin for label in copies.labels)
    card = _CARD.format(
        photos=len(copies.labels),
        classes=len(numbers),
        origins=", ".join(f"{count} {origin}" for origin, count in sorted(origins.items())),
    )
    (root / "README.md").write_text(card, encoding="utf-8")


def _row(copy: Copy, number: int) -> dict[str, object]:
    return {
        "image": {"bytes": copy.content, "path": copy.file_name},
        "label": number,
        "class_name": copy.label.name,
        "id": copy.label.item_id,
        "origin": copy.label.origin,
    }


def _row_groups(copies: Iterable[Copy]) -> Iterator[list[Copy]]:
    group: list[Copy] = []
    for copy in copies:
        group.append(copy)
        if len(group) == _ROW_GROUP_ROWS or sum(len(c.content) for c in group) > _ROW_GROUP_BYTES:
            yield group
            group = []
    if group:
        yield group
