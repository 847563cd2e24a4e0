"""These share one server, so each leaves the labels as it found them or adds only its own."""

import csv
import json
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from labeling import Workspace
from labeling.demo import render
from labeling.ui import page as _  # noqa: F401  (registers the handlers)
from labeling.ui.site import HANDLERS
from tests.browser.driving import Server, choose, confirm_grid, open_tab, wait_for_grid

TRICKY = "=${6*7} {{1}} <img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def served(prepared_workspace, tmp_path_factory):
    root = tmp_path_factory.mktemp("served")
    workspace = Workspace(shutil.copytree(prepared_workspace.folder, root / "workspace"))
    workspace.models.trigger.enabled = False
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("EC_FEWSHOT_HOME", str(root / "home"))
        server = Server(root / "server.log", workspace.folder)
    yield server, workspace
    server.kill()


@pytest.fixture
def owner(page, served):
    page.goto(served[0].link)
    return page


def photo(tmp_path, part, seed, suffix="png"):
    render(part, seed).save(file := tmp_path / f"{part} {seed}.{suffix}")
    return file


def test_classify_teach_and_get_a_table(owner, tmp_path):
    view = open_tab(owner, "Classify")
    choose(view, "Choose photos", photo(tmp_path, "LED red", 300, "heic"))
    expect(view.locator("h2.label")).to_have_text("LED red")
    expect(view.locator(".neighbors figure")).to_have_count(5)

    choose(view, "Choose photos", photo(tmp_path, "Diode 1N4148", 0))
    expect(view.locator(".query")).to_contain_text("Diode")
    view.get_by_label("That's wrong").fill(TRICKY)
    owner.keyboard.press("Enter")
    expect(view).to_contain_text(f"Saved as {TRICKY}")
    expect(view.locator("h2.label")).to_have_text(TRICKY)

    (broken := tmp_path / "broken.jpg").write_text("not a photo")
    files = [photo(tmp_path, "Diode 1N4148", 1), broken, photo(tmp_path, "DIP-8 NE555", 300)]
    choose(view, "Choose photos", files)
    expect(view.locator("tbody tr")).to_have_count(2)
    expect(view).to_contain_text("Skipped broken.jpg: not a picture")
    with owner.expect_download() as download:
        view.get_by_role("button", name="Download CSV").click()
    rows = csv.DictReader(Path(download.value.path()).read_text("utf-8-sig").splitlines())
    assert [(row["file"], row["label"]) for row in rows] == [
        (files[0].name, f"'{TRICKY}"),
        (files[2].name, "DIP-8 NE555"),
    ]
    expect(open_tab(owner, "Parts").locator(".class strong", has_text="onerror")).to_have_text(
        TRICKY
    )


def test_paste_and_camera(owner, tmp_path):
    view = open_tab(owner, "Classify")
    expect(view.locator(".dropzone")).to_be_visible()
    owner.evaluate(
        """bytes => {
          const clipboardData = new DataTransfer();
          clipboardData.items.add(new File([new Uint8Array(bytes)], "image.png"));
          document.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
        }""",
        list(photo(tmp_path, "TO-220 LM7805", 300).read_bytes()),
    )
    expect(view.locator("h2.label")).to_have_text("TO-220 LM7805")

    view.get_by_role("button", name="Use the camera").click()
    view.get_by_role("button", name="Take the photo").click()
    expect(view.locator(".query")).to_contain_text("camera.jpg")
    expect(view.locator(".badge")).not_to_have_text("✓ Sure")


def test_compare(owner, tmp_path):
    view = open_tab(owner, "Compare")
    first, second = view.locator(".dropzone").first, view.locator(".dropzone").last
    choose(first, "Choose a photo", photo(tmp_path, "LED red", 300))
    choose(second, "Choose a photo", photo(tmp_path, "LED red", 301))
    expect(view.locator("h2")).to_contain_text("the same part")
    choose(second, "Choose a photo", photo(tmp_path, "DIP-8 NE555", 300))
    expect(view.locator("h2")).to_contain_text("different parts")


def test_label_by_keys_and_undo(owner, served):
    workspace, view = served[1], open_tab(owner, "Label")
    before, items = workspace.status().labeled, wait_for_grid(view)
    for key in ("s", "ArrowRight", "2"):
        owner.keyboard.press(key)
    chosen = view.locator(".tile.chosen").inner_text().removeprefix("✎ ")
    confirm_grid(view)
    expect(view).to_contain_text("Saved")
    assert items[1] in workspace.items_of(chosen)
    assert items[0] not in wait_for_grid(view)

    labeled = workspace.status().labeled
    view.locator(".tile").last.scroll_into_view_if_needed()
    owner.wait_for_timeout(600)
    owner.evaluate(
        """document.body.dispatchEvent(
          new KeyboardEvent("keydown", { key: "Enter", repeat: true, bubbles: true }))"""
    )
    view.get_by_role("button", name="Undo last save").click()
    expect(view).to_contain_text("Took the last save back")
    assert before == workspace.status().labeled < labeled


def test_enter_does_not_confirm_tiles_that_were_never_on_screen(owner, served):
    owner.set_viewport_size({"width": 720, "height": 520})
    before, view = served[1].status().labeled, open_tab(owner, "Label")
    items = wait_for_grid(view)
    expect(view.get_by_role("button", name="more")).to_be_visible()
    owner.wait_for_timeout(600)
    owner.keyboard.press("Enter")
    owner.keyboard.press("Enter")
    assert wait_for_grid(view) == items
    assert served[1].status().labeled == before


def test_confirming_takes_neither_a_stray_enter_nor_drops_a_typed_class(owner, served):
    before, view = served[1].status().labeled, open_tab(owner, "Label")
    wait_for_grid(view)
    view.locator(".tile").last.scroll_into_view_if_needed()
    owner.wait_for_timeout(600)
    view.get_by_label("Other or new class").fill("typed")
    view.get_by_role("button", name="Confirm").click()
    expect(view.locator(".tile.chosen")).to_have_text("✎ typed")
    owner.get_by_role("tab", name="Parts").press("Enter")
    expect(owner.locator("#parts-view")).to_be_visible()
    assert served[1].status().labeled == before


def test_a_photo_can_be_moved_to_another_class(owner, served, tmp_path):
    workspace = served[1]
    workspace.teach(photo(tmp_path, "Inductor 100 µH", 0), "misfiled")
    view = open_tab(owner, "Parts")
    view.get_by_role("button", name="misfiled").click()
    view.locator(".tile").click()
    view.get_by_label("Move the selected to").fill("inductor")
    owner.keyboard.press("Enter")
    expect(view).to_contain_text("moved 1 photo to inductor")
    expect(view.get_by_label("Class of the new photos")).to_have_value("")
    assert (workspace.items_of("misfiled"), len(workspace.items_of("inductor"))) == ([], 1)


def call(page, address, name, **arguments):
    components = page.request.get(f"{address}config").json()["components"]
    body = {
        "component_id": next(each["id"] for each in components if each["type"] == "html"),
        "fn_name": "call",
        "session_hash": "test",
        "data": {"name": name, "arguments": arguments},
    }
    return page.request.post(f"{address}gradio_api/component_server/", data=body).json()


def test_a_visitor_can_classify_but_not_write_or_see_photos(page, served, tmp_path):
    server, workspace = served
    page.goto(f"{server.address}?key=wrong")
    expect(page.locator(".banner")).to_contain_text("You are a visitor")
    view = open_tab(page, "Classify")
    choose(view, "Choose photos", photo(tmp_path, "LED red", 300))
    expect(view.locator("h2.label")).to_have_text("LED red")
    expect(view.locator(".neighbors, .teach")).to_have_count(0)
    expect(open_tab(page, "Parts")).to_contain_text("Only for the owner")

    public = {"overview", "classify_photo", "classify_photos", "sample_photo", "preview", "compare"}
    for name in HANDLERS.keys() - public:
        assert "only the owner" in call(page, server.address, name)["error"], name
    assert str(workspace.folder) not in json.dumps(call(page, server.address, "overview"))


def test_only_uploads_can_be_named_as_photos(owner, served):
    server, workspace = served
    original = next(workspace.folder.glob("photos/*/*"))
    reply = call(owner, server.address, "preview", photo={"path": str(original), "name": "x"})
    assert "upload is gone" in reply["error"]
    assert owner.request.get(f"{server.address}gradio_api/file={original}").status == 403
