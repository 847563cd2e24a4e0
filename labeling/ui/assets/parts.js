const status = notice();
const knownClasses = el("datalist", { id: `classes-${randomId()}` });
const target = textField("Class of the new photos", { placeholder: "Type a class, or leave empty to label later", list: knownClasses.id });
const ignoreFolders = el("input", { type: "checkbox" });
const areTrays = el("input", { type: "checkbox" });
const search = textField("Search the classes", { oninput: () => filterClasses() });
const shelf = el(".stack");
let openClass = null;

const add = status.guard(async (picked) => {
  const label = target.value.trim() || null;
  const folders = new Set(picked.map(({ name }) => name.replace(/[^/]*$/, "")));
  if (label && folders.size > 1 && !confirm(`Put the photos of all these folders in the one class ${label}?`)) return;
  const { photos, failed } = await uploadAll(picked, status);
  const { summary, skipped } = await status.call("Adding", "add_photos",
    { photos, label, unlabeled: label === null && ignoreFolders.checked, tray: areTrays.checked });
  // Or the next photos would land in this class unnoticed.
  target.value = "";
  await changed(openClass);
  status.done(`Saved${label ? ` to ${label}` : ""}: ${summary}`, skippedList({ ...failed, ...skipped }));
}, "Not saved:");

const addClass = status.guard(async (name) => {
  await call("add_class", { name });
  await changed();
  target.value = name;
  status.done(`Saved the class ${name}. Now add photos of it.`);
}, "Not saved:");

const adding = el(".card.stack",
  el(".row", el("h2", "Add photos"), el("span.field", target, knownClasses), el("label.row", ignoreFolders, "Ignore their labels"),
    el("label.row", areTrays, "Trays: find the parts in each photo")),
  picker({ prompt: "Drop photos, class folders or zip files; or a table or a file of labels or boxes, together with its photos.", several: true, folders: true, onPick: add }));

/** Show the workspace as it is now: one class, or else all of them. */
async function changed(name = null) {
  announceChange();
  await updateOverview();
  await (name === "" || classNames().includes(name) ? showClass(name) : showClasses());
}

const subpage = (title, view) => status.guard(async () =>
  fill(shelf, el(".row", button("← All classes", status.guard(() => changed())), el("h2", title)), await view()));
const showBoxes = (item_id) => subpage("Boxes", () => boxEditor(item_id, status, () => (announceChange(), showTrays())))();
const showTrays = subpage("Trays", () => traysView(status, showBoxes));
const showMap = subpage("Map", () => mapView(status));
const showDuplicates = subpage("Near-duplicates", async () => {
  const { count: total, groups } = await status.call("Comparing", "near_duplicates");
  return [
    el("p.muted", total === 0 ? "No labeled photo nearly equals another." : `${count(total, "group")}. Training and its checks keep each on one side.`),
    groups.map(([name, size, photos]) => el(".card.stack", el("h3", `${name}: ${count(size, "photo")}`),
      el(".tiles", photos.map(([id, url]) => el("button.tile", { onclick: status.guard(() => showOriginal(id)) }, picture(url, name)))))),
  ];
});
const showChanges = subpage("Your recent changes", () => changesView(status, () => (announceChange(), showChanges())));

function showClasses() {
  const { classes, unlabeled, conflicts, set_aside } = overview.status;
  if (openClass !== null) target.value = ""; // it was filled for the open class only
  openClass = null;
  adding.hidden = !may("add");
  const names = classNames();
  fill(knownClasses, names.map((value) => el("option", { value })));
  fill(shelf,
    el(".row", el("h2", count(names.length, "class", "classes")), el("span.field", search), el("span.grow"),
      unlabeled + conflicts > 0 && may("label") && button(`Label ${count(unlabeled + conflicts, "waiting photo")}`, () => goToTab("Label")),
      may("label", "review") && [button("Trays", showTrays), button("Map", showMap), button("Near-duplicates", showDuplicates)], button("Recent changes", showChanges),
      may("add") && textForm("New class name", "Add class", addClass)),
    names.length === 0 && el("p.muted", "Type a class name above and add two photos of that part. Repeat for each kind."),
    el(".classes", names.map((name) => classCard(name, classes[name])), set_aside > 0 && classCard("", set_aside)));
  filterClasses();
}

function filterClasses() {
  const words = search.value.toLowerCase().split(/\s+/);
  for (const card of shelf.querySelectorAll(".class")) {
    card.hidden = !words.every((word) => card.querySelector("strong").textContent.toLowerCase().includes(word));
  }
}

function classCard(name, size) {
  const strip = el(".strip");
  const card = el("button.card.class", { type: "button", onclick: status.guard(() => showClass(name)) },
    strip, el("strong", name || "✕ Set aside"), el("span.muted", count(size, "photo")));
  const observer = onShown(status.guard(async () => {
    observer.disconnect();
    const photos = await call("class_photos", { name, limit: 3, offset: 0, state: name ? "labeled" : "aside" });
    fill(strip, photos.map(([, url]) => picture(url)));
  }), card);
  return card;
}

async function showClass(name) {
  fill(shelf, await classView(name, status, { onBack: status.guard(() => changed()), onChange: changed, onBoxes: showBoxes }));
  target.value = openClass = name;
}

onPaste((picked) => may("add") && add(picked));
forThoseWho(["label", "add", "review"], [adding, status.node, shelf], showClasses, status);
