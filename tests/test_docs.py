import re
import shutil
from pathlib import Path

import pytest

from labeling.demo import render

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_python_examples_run(page, taught_photos, new_photos, tmp_path, monkeypatch, capsys):
    shutil.copytree(taught_photos, tmp_path / "photos")
    shutil.copytree(new_photos / "LED red", tmp_path / "heap")
    for seed, name in enumerate(["new.jpg", "other.jpg"], 500):
        render("LED red", seed).save(tmp_path / name)
    monkeypatch.chdir(tmp_path)
    for example in re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL):
        exec(example, {})
    assert capsys.readouterr().out.startswith("LED red")
