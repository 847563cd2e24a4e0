const PAGE = 60;
const status = notice();
const target = classField("Class of the new photos", "Type a class, or leave empty to label later");
const ignoreFolders = el("input", { type: "checkbox" });
const shelf = el(".stack");
let isClassOpen = false;

const add = status.guard(async (picked) => {
  const label = target.input.value.trim() || null;
  const folders = new Set(picked.map(({ name }) => name.replace(/[^/]*$/, "")));
  if (label && folders.size > 1 && !confirm(`Put the photos of all these folders in the one class ${label}?`)) return;
  const { photos, failed } = await uploadAll(picked, status);
  const { summary, skipped } = await status.call("Adding", "add_photos",
    { photos, label, unlabeled: label === null && ignoreFolders.checked });
  // Or the next photos would land in this class unnoticed.
  target.input.value = "";
  status.done(`Saved${label ? ` to ${label}` : ""}: ${summary}`, skippedList({ ...failed, ...skipped }));
  await changed();
}, "Not saved:");

const addClass = status.guard(async (name) => {
  await call("add_class", { name });
  await changed();
  target.input.value = name;
  status.done(`Saved the class ${name}. Now add photos of it.`);
}, "Not saved:");

async function changed() {
  announceChange();
  showClasses((await call("overview")).status);
}

function showClasses({ classes, unlabeled, conflicts }) {
  if (isClassOpen) target.input.value = ""; // it was filled for the open class only
  isClassOpen = false;
  const names = Object.keys(classes).sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
  const waiting = unlabeled + conflicts;
  fill(shelf,
    el(".row", el("h2.grow", count(names.length, "class", "classes")),
      waiting > 0 && button(`Label ${count(waiting, "waiting photo")}`, () => goToTab("Label")),
      classForm("New class name", "Add class", addClass)),
    names.length === 0 && el("p.muted", "Type a class name above and add two photos of that part. Repeat for each kind."),
    el(".classes", names.map((name) => classCard(name, classes[name]))));
}

function classCard(name, size) {
  const strip = el(".strip");
  const card = el("button.card.class", { type: "button", onclick: status.guard(() => showClass(name, size)) },
    strip, el("strong", name), el("span.muted", count(size, "photo")));
  const observer = onShown(status.guard(async () => {
    observer.disconnect();
    fill(strip, (await call("class_photos", { name, limit: 3, offset: 0 })).map(([, url]) => picture(url)));
  }), card);
  return card;
}

async function showClass(name, size) {
  const photos = el(".tiles");
  const more = button("Show more", status.guard(loadMore));
  async function loadMore() {
    more.hidden = true;
    const page = await call("class_photos", { name, limit: PAGE, offset: photos.children.length });
    photos.append(...page.map(([id, url]) => {
      const tile = el("button.tile", { type: "button", "data-item": id, ariaPressed: false }, picture(url, name));
      tile.onclick = () => (tile.ariaPressed = tile.ariaPressed !== "true");
      return tile;
    }));
    more.hidden = photos.children.length >= size;
  }
  const move = status.guard(async (label) => {
    const answers = [...photos.querySelectorAll("[aria-pressed=true]")]
      .map((tile) => ({ item_id: tile.dataset.item, label, confirmed: false }));
    if (answers.length === 0) throw new Error("no photo is selected; click the ones to move");
    await call("save_answers", { answers, action_id: randomId() });
    status.done(`Saved: moved ${count(answers.length, "photo")} to ${label}.`);
    await changed();
  }, "Not saved:");
  target.input.value = name;
  isClassOpen = true;
  const back = button("← All classes", status.guard(changed));
  fill(shelf,
    el(".row", back, el("h2.grow", `${name}: ${count(size, "photo")}`),
      size > 0 && classForm("Move the selected to…", "Move", move)),
    photos, el(".row", more));
  await loadMore();
}

onPaste(add);
forOwner([
  el(".card.stack",
    el("h2", "Add photos"),
    el(".row", target.node, el("label.row", ignoreFolders, "Ignore folder names")),
    picker({
      prompt: "Drop or paste photos. In a folder, each subfolder becomes a class.",
      several: true, folders: true, onPick: add,
    })),
  status.node, shelf,
], showClasses, status);
