import shutil
import sqlite3
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from ec_fewshot import UserError
from ec_fewshot.photos import photo_id
from labeling import Answer, Workspace
from labeling.demo import render
from tests.samples import DISTINCT, answers_in, noise_photo


class LabelLogMachine(RuleBasedStateMachine):
    """The simple model: an item's label is that of the last action that was not undone."""

    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        files = [noise_photo(self.folder / f"{seed}.png", seed) for seed in range(3)]
        self.ids = [photo_id(file) for file in files]
        self.workspace = Workspace(self.folder / "workspace", create=True)
        self.workspace.add(*files)
        self.actions = {}

    def teardown(self):
        shutil.rmtree(self.folder)

    @rule(labels=st.dictionaries(st.integers(0, 2), st.sampled_from("aAb"), min_size=1))
    def label(self, labels):
        answers = {self.ids[number]: name for number, name in labels.items()}
        self.actions[self.workspace.label([Answer(*pair) for pair in answers.items()])] = answers

    @rule(item=st.integers(0, 2), name=st.sampled_from("aAb"))
    def guess(self, item, name):
        self.workspace.label([Answer(self.ids[item], name, "model")])

    @precondition(lambda self: self.actions)
    @rule(data=st.data())
    def undo(self, data):
        action = list(self.actions)[data.draw(st.integers(0, len(self.actions) - 1))]
        self.workspace.undo(action)
        del self.actions[action]

    @rule()
    def reopen(self):
        self.workspace = Workspace(self.workspace.folder)

    @invariant()
    def agrees_with_the_model(self):
        expected = {id: name for answers in self.actions.values() for id, name in answers.items()}
        assert {id: name for name in "aAb" for id in self.workspace.items_of(name)} == expected
        status = self.workspace.status()
        assert (status.labeled, status.unlabeled + status.auto_accepted) == (
            len(expected),
            3 - len(expected),
        )


TestLabelLog = LabelLogMachine.TestCase
TestLabelLog.settings = settings(max_examples=15, stateful_step_count=15)


def test_a_save_is_all_or_nothing(workspace, new_photos):
    known = next(iter(answers_in(new_photos)))
    with pytest.raises(UserError, match="not in this workspace"):
        workspace.label([Answer(known, "new class"), Answer("no such item", "new class")])
    assert workspace.status().classes == dict.fromkeys(DISTINCT, 3)


def test_resending_a_save_does_not_repeat_it(workspace, new_photos):
    item = next(iter(answers_in(new_photos)))
    workspace.label([Answer(item, "first")], action_id="sent twice")
    workspace.label([Answer(item, "second")])
    workspace.label([Answer(item, "first")], action_id="sent twice")
    assert workspace.items_of("second") == [item]


@pytest.mark.parametrize("change", ["DELETE FROM events", "UPDATE events SET origin = 'chosen'"])
def test_the_log_cannot_be_rewritten(workspace, change):
    with (
        closing(sqlite3.connect(workspace.folder / "workspace.sqlite")) as database,
        pytest.raises(sqlite3.IntegrityError, match="append-only"),
    ):
        database.execute(change)


def test_many_writers_lose_nothing(workspace, new_photos):
    answers = [Answer(*pair) for pair in answers_in(new_photos).items()]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda answer: Workspace(workspace.folder).label([answer]), answers))
    assert workspace.status().classes == dict.fromkeys(DISTINCT, 9)


def test_a_label_counts_at_once_also_from_another_handle(workspace, tmp_path):
    query = render("Diode 1N4148", 1)
    assert workspace.classifier().predict(query)[0].label != "diode"
    render("Diode 1N4148", 0).save(tmp_path / "diode.png")
    action = Workspace(workspace.folder).teach(tmp_path / "diode.png", "diode")
    assert workspace.classifier().predict(query)[0].label == "diode"
    workspace.undo(action)
    assert workspace.classifier().classes == DISTINCT


def test_it_answers_as_the_library_does(workspace, classifier):
    query = render("LED orange", 0)
    [ours], [theirs] = workspace.classifier().predict(query), classifier.predict(query)
    assert ours.probabilities == pytest.approx(theirs.probabilities, abs=0.03)


@pytest.mark.parametrize("harm", ["deleted", "damaged"])
def test_moving_it_and_losing_its_caches_loses_nothing(workspace, tmp_path, harm):
    query, items = render("LED red", 7), workspace.items_of("LED red")
    before, thumbnails = workspace.classifier().predict(query)[0], workspace.thumbnails(items)
    moved = workspace.folder.rename(tmp_path / "moved")
    if harm == "deleted":
        shutil.rmtree(moved / "cache")
    for cache in moved.glob("cache/*"):
        cache.write_bytes(b"garbage" * 1000)

    reopened = Workspace(moved)
    after = reopened.classifier().predict(query)[0]
    assert after.probabilities == pytest.approx(before.probabilities, abs=0.02)
    assert reopened.thumbnails(items) == thumbnails


def test_a_newer_format_is_refused(workspace):
    with closing(sqlite3.connect(workspace.folder / "workspace.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(UserError, match="newer ec-fewshot"):
        Workspace(workspace.folder)


def test_a_folder_of_photos_is_not_turned_into_a_workspace(taught_photos):
    with pytest.raises(UserError, match="holds other files"):
        Workspace(taught_photos, create=True)


def test_a_guess_confirmed_in_a_stale_grid_buries_no_label(workspace):
    item = workspace.items_of("LED red")[0]
    workspace.label([Answer(item, "DIP-8 NE555", "confirmed")])
    [question] = workspace.next_batch(queue="disputed").questions
    assert (question.item_id, question.choices) == (item, ("DIP-8 NE555", "LED red"))


def test_an_answer_of_unknown_origin_does_not_pass_for_a_persons():
    with pytest.raises(UserError, match="origin"):
        Answer("item", "LED red", "guess")
