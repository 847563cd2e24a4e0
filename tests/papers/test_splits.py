import random
import shutil
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ec_fewshot import UserError
from ec_fewshot.papers.cheng_trial import draw_pairs
from ec_fewshot.papers.splits import PhotoSet
from tests.samples import noise_photo


def fill(folder, sizes, first_seed=0):
    seeds = iter(range(first_seed, first_seed + 1000))
    for name, size in sizes.items():
        for number in range(size):
            noise_photo(folder / name / f"{number}.png", next(seeds))
    return folder


def counts(part):
    return dict(Counter(example.label for example in part))


def ids(part):
    return {example.id for example in part}


def test_atik_balances_the_classes_and_divides_them_70_15_15(tmp_path):
    split = PhotoSet(fill(tmp_path, {"a": 20, "b": 33})).balanced(0)
    assert counts(split.train) == {"a": 14, "b": 14}
    assert counts(split.validation) == counts(split.test) == {"a": 3, "b": 3}
    assert len(ids(split.train + split.validation + split.test)) == 40


def test_cheng_tests_on_all_that_was_not_drawn_and_draws_by_the_protocol(tmp_path):
    split = PhotoSet(fill(tmp_path, {"a": 12, "b": 6})).few_shot(5, 3)
    assert counts(split.test) == {"a": 7, "b": 1}
    assert ids(split.train).isdisjoint(ids(split.test))
    drawn = random.Random("3/a").sample(sorted(f"{n}.png" for n in range(12)), 5)
    assert [example.file.name for example in split.train[:5]] == drawn


@pytest.mark.parametrize("name", ["test", "valid"])
def test_a_test_folder_is_the_test_set_and_a_copy_of_its_photo_never_trains(tmp_path, name):
    fill(tmp_path / "train", {"a": 7, "b": 7})
    fill(tmp_path / name, {"a": 2, "b": 3}, first_seed=100)
    shutil.copy(tmp_path / name / "a/0.png", tmp_path / "train/a/copy.png")
    photos = PhotoSet(tmp_path)
    for split in (photos.few_shot(7, 0), photos.balanced(0)):
        assert counts(split.test) == {"a": 2, "b": 3}
        assert counts(split.train + split.validation) == {"a": 7, "b": 7}
        assert ids(split.test).isdisjoint(ids(split.train + split.validation))


def test_a_test_folder_of_one_class_is_refused_before_any_training(tmp_path):
    fill(tmp_path / "train", {"a": 3, "b": 3})
    fill(tmp_path / "test", {"a": 2}, first_seed=100)
    with pytest.raises(UserError, match="all of one class"):
        PhotoSet(tmp_path)


def test_a_class_called_test_is_a_class(tmp_path):
    split = PhotoSet(fill(tmp_path, {"test": 3, "b": 3})).few_shot(2, 0)
    assert counts(split.test) == {"b": 1, "test": 1}


def test_broken_and_disputed_photos_are_named_and_left_out(tmp_path):
    fill(tmp_path, {"a": 4, "b": 3})
    (tmp_path / "a/broken.jpg").write_bytes(b"no picture")
    shutil.copy(tmp_path / "a/0.png", tmp_path / "b/same.png")
    skipped = []
    split = PhotoSet(tmp_path, on_skip=skipped.append).few_shot(2, 0)
    assert counts(split.train + split.test) == {"a": 3, "b": 3}
    assert [error.cause[:13] for error in skipped] == ["not a picture", "it is filed u"]


def test_too_few_photos_name_the_class(tmp_path):
    photos = PhotoSet(fill(tmp_path, {"a": 9, "b": 3}))
    with pytest.raises(UserError, match="class b has 3 photos to draw from; give it 4 for 3 shots"):
        photos.few_shot(3, 0)
    with pytest.raises(UserError, match="class b has 3"):
        photos.balanced(0)


@given(st.integers(2, 6), st.integers(2, 6), st.integers(0, 99))
def test_an_epoch_leads_with_each_photo_once_and_half_its_pairs_are_same(classes, shots, seed):
    labels = np.repeat(np.arange(classes), shots)
    firsts, partners = draw_pairs(labels, np.random.default_rng(seed)).T
    assert sorted(firsts) == list(range(len(labels)))
    assert (firsts != partners).all()
    assert (labels[firsts] == labels[partners]).sum() == (len(labels) + 1) // 2
