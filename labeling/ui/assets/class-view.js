// One class's photos, with what can be done to them and to the class. The class "" is what was set aside.

const PAGE = 60;

async function classView(name, status, { onBack, onChange, onBoxes }) {
  const { accepted, class_ids } = await call("class_details", { name });
  const classIds = new Map(class_ids);
  const size = name ? overview.status.classes[name] : overview.status.set_aside;
  const shelves = el(".stack");
  const chosen = () => [...shelves.querySelectorAll("[aria-pressed=true]")].map((tile) => tile.dataset.item);
  const onChosen = (work) => status.guard(async (...args) => {
    if (chosen().length === 0) throw new Error("no photo is selected; click some first");
    await work(chosen(), ...args);
  }, "Not done:");

  async function shelf(state, total) {
    const photos = el(".tiles");
    const more = button("Show more", status.guard(loadMore));
    let last = 0;
    async function loadMore() {
      more.hidden = true;
      for (const [id, url] of await call("class_photos", { name, state, limit: PAGE, offset: photos.children.length })) {
        const index = photos.children.length;
        const tile = el("button.tile", { type: "button", "data-item": id, ariaPressed: false }, picture(url, name));
        tile.onclick = ({ shiftKey }) => {
          const range = [...photos.children].slice(Math.min(last, index), Math.max(last, index) + 1);
          if (shiftKey) range.forEach((each) => (each.ariaPressed = true));
          else tile.ariaPressed = tile.ariaPressed !== "true";
          last = index;
        };
        tile.ondblclick = status.guard(() => showOriginal(id));
        photos.append(tile);
      }
      more.hidden = photos.children.length >= total;
    }
    await loadMore();
    return [photos, el(".row", more)];
  }

  /** Run a change that can be undone, and show the class that it leads to. */
  async function change(handler, args, message, next) {
    const reply = await call(handler, args);
    if (handler === "save_answers" && reply > 0) throw new Error("that class has been deleted; choose another");
    const action_id = args.action_id ?? reply;
    await onChange(next);
    showSaved(status, `Saved: ${message}`, action_id, () => onChange());
  }

  const relabel = onChosen((ids, label) => change("save_answers", {
    answers: ids.map((item_id) => ({ item_id, label, class_id: classIds.get(label), confirmed: false })),
    action_id: randomId(), kind: "review",
  }, label ? `moved ${count(ids.length, "photo")} to ${label}.` : `set ${count(ids.length, "photo")} aside.`, name));

  const erase = onChosen(async (item_ids) => {
    if (!confirm(`Erase ${count(item_ids.length, "photo")} for good? A part of a tray takes the whole photo with it. This cannot be undone.`)) return;
    await call("erase_photos", { item_ids });
    await onChange(name);
    status.done(`Erased ${count(item_ids.length, "photo")}.`);
  });

  const edit = (...args) => status.guard(() => change(...args), "Not saved:")();
  fill(shelves, await shelf(name ? "labeled" : "aside", size),
    accepted > 0 && [el("h3", `Auto-accepted: ${count(accepted, "guess", "guesses")} of the model`), await shelf("accepted", accepted)]);
  return [
    el(".row", button("← All classes", onBack), el("h2.grow", `${name || "Set aside"}: ${count(size, "photo")}`)),
    name && may("own") && el(".row.tools",
      textForm("New name", "Rename", (new_name) => edit("rename_class", { name, new_name }, `renamed ${name} to ${new_name}.`, new_name)),
      classPicker("Merge into…", "Merge", (into) => edit("merge_class", { name, into }, `merged ${name} into ${into}.`, into), { canCreate: false }),
      button("Delete the class", () => edit("delete_class", { name }, `deleted ${name}. Its photos wait for a label.`))),
    size + accepted > 0 && el(".row.tools",
      may("review") && [classPicker("Move the selected to…", "Move", relabel), name && button("Set aside", () => relabel(null))],
      may("label") && [button("Zoom", onChosen(([id]) => showOriginal(id))), button("Its boxes", onChosen(([id]) => onBoxes(id))),
        button("More like it", onChosen(([id]) => askForLike(id)))],
      may("own") && button("Erase for good", erase)),
    shelves,
  ];
}

function askForLike(item_id) {
  window.ecfLike = item_id;
  goToTab("Label");
}
