from labeling import Answer
from labeling.demo import render_folders
from tests.samples import RESISTORS, answers_in


def test_the_first_grid_holds_the_look_alikes(workspace, resistor_photos, new_photos, tmp_path):
    workspace.add(render_folders(tmp_path / "more", range(3), RESISTORS))
    workspace.add(resistor_photos, unlabeled=True)
    batch = workspace.next_batch(size=8)

    truth = answers_in(resistor_photos) | answers_in(new_photos)
    assert {truth[question.item_id] for question in batch.questions} <= set(RESISTORS)
    assert batch.reason.count("Resistor") == 2
    assert sum(question.confidence for question in batch.questions) / 8 < 0.8


def test_the_queue_gets_through_the_pool_once(workspace, new_photos):
    truth, asked = answers_in(new_photos), []
    while questions := workspace.next_batch(size=10).questions:
        assert all(each.guess in (None, truth[each.item_id]) for each in questions)
        asked += [each.item_id for each in questions]
        workspace.label([Answer(each.item_id, truth[each.item_id]) for each in questions])
    assert sorted(asked) == sorted(truth)


def test_skipped_photos_do_not_come_back(workspace):
    first = [question.item_id for question in workspace.next_batch(size=10).questions]
    rest = [question.item_id for question in workspace.next_batch(100, skipped=first).questions]
    assert len(rest) == 14
    assert not set(first) & set(rest)


def test_with_no_labels_it_offers_one_kind_at_a_time(empty_workspace, new_photos):
    assert empty_workspace.next_batch().questions == []
    empty_workspace.add(new_photos, unlabeled=True)
    truth, kinds = answers_in(new_photos), []
    for _ in range(2):
        questions = empty_workspace.next_batch(size=3).questions
        [kind] = {truth[question.item_id] for question in questions}
        assert [question.guess for question in questions] == [None] * 3
        empty_workspace.label([Answer(question.item_id, kind) for question in questions])
        kinds.append(kind)
    assert kinds[0] != kinds[1]
