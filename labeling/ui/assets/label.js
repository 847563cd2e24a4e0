const SAVE_TIMEOUT_MS = 45000;
const LOOK_MS = 500; // a doubled Enter must not confirm the grid that just appeared
const CHOICES = 5;

const status = notice();
const saving = notice();
const heading = el("h2.grow");
const grid = el(".groups");
const choices = el(".row.choices");
const confirmButton = button("", () => confirmGrid(), "primary");
const undoButton = button("Undo last save", () => undoSave());
const nameForm = classForm("Other or new class", "Set", (name) => assign(name));
const nameField = nameForm.querySelector("input");
const toolbar = el(".toolbar", { hidden: true },
  el(".row", choices, nameForm, button("Skip", () => assign(null))),
  el(".row", el("small.muted.grow.keys",
    "Click or Space selects · arrows move · 1–5 pick a class · / types one · A selects all · S skips · Z zooms"),
    confirmButton));

let tiles = [];
let cursor = 0;
let skipped = [];
let isBusy = false;
let paintedAt = 0;
let actionId = null;
const savedActions = [];

const selected = () => tiles.filter((tile) => tile.isSelected);
const targets = () => (selected().length > 0 ? selected() : tiles.slice(cursor, cursor + 1));
const offered = () => [...new Set(targets().flatMap((tile) => tile.choices))].slice(0, CHOICES);

const watcher = new IntersectionObserver((entries) => {
  for (const { target, intersectionRatio } of entries) {
    if (intersectionRatio >= 0.6) target.dataset.seen = "yes";
  }
  drawConfirmButton();
}, { threshold: 0.6, rootMargin: "0px 0px -90px 0px" }); // the toolbar covers the bottom

async function load() {
  const batch = await status.call("Finding the hard ones", "next_grid", { skipped });
  const references = new Map(batch.references);
  tiles = batch.tiles.map((tile) => ({ ...tile, label: tile.guess, isChosen: false, isSelected: false }));
  const guesses = [...new Set(tiles.map((tile) => tile.guess))].sort((a, b) => (a === null) - (b === null));
  tiles = guesses.flatMap((guess) => tiles.filter((tile) => tile.guess === guess));
  cursor = 0;
  actionId = null;
  watcher.disconnect();
  fill(heading, tiles.length > 0 && batch.reason);
  fill(grid, guesses.map((guess) => el("section.card.group",
    el(".row", el("h3.grow", guess ?? "No guess"),
      guess && el(".references", { title: "Labeled examples" }, references.get(guess).map((url) => picture(url, "Example")))),
    el(".tiles", tiles.filter((tile) => tile.guess === guess).map(tileNode)))));
  if (tiles.length === 0) fill(grid, nothingLeft());
  paintedAt = performance.now();
  call("anticipate", { item_ids: tiles.map((tile) => tile.item_id) }).catch(() => {}); // only saves time
  tiles[0]?.node.focus({ preventScroll: true });
  draw();
}

function nothingLeft() {
  const again = button("Show the skipped ones", () => exclusively(() => ((skipped = []), load())));
  return emptyState("No photos are waiting",
    "Add photos without a class, and the ones that the model is least sure of come up here.",
    addPhotosButton(), skipped.length > 0 && again);
}

function tileNode(tile) {
  tile.caption = el("span.caption");
  tile.node = el("button.tile", { type: "button", "data-item": tile.item_id }, picture(tile.url), tile.caption);
  tile.node.onclick = ({ shiftKey }) => {
    const index = tiles.indexOf(tile);
    const range = tiles.slice(Math.min(cursor, index), Math.max(cursor, index) + 1);
    if (shiftKey) range.forEach((each) => (each.isSelected = true));
    else tile.isSelected = !tile.isSelected;
    cursor = index;
    draw();
  };
  tile.node.onfocus = () => tile.node.matches(":focus-visible") && moveTo(tiles.indexOf(tile));
  tile.node.ondblclick = () => zoom(tile);
  watcher.observe(tile.node);
  return tile.node;
}

function caption({ label, isChosen, guess, confidence, choices: [, rival] }) {
  if (label === null) return isChosen ? "Skipped" : "No label";
  if (isChosen) return el("strong", `✎ ${label}`);
  return [el("strong", percent(confidence)), guess && rival && el("span.muted", ` · or ${rival}?`)];
}

function draw() {
  tiles.forEach((tile, index) => {
    tile.node.ariaPressed = tile.isSelected;
    tile.node.classList.toggle("cursor", index === cursor);
    tile.node.classList.toggle("chosen", tile.isChosen && tile.label !== null);
    tile.node.classList.toggle("passed", tile.isChosen && tile.label === null);
    tile.node.title = fill(tile.caption, caption(tile)).textContent;
  });
  fill(choices, el("span", targets().length > 1 ? `These ${targets().length} are` : "This one is"),
    offered().map((name, index) => button([el("kbd", index + 1), name], () => assign(name))));
  drawConfirmButton();
  toolbar.hidden = tiles.length === 0;
  confirmButton.disabled = isBusy;
  undoButton.disabled = isBusy || savedActions.length === 0;
  grid.ariaBusy = isBusy;
}

function drawConfirmButton() {
  const answered = tiles.filter((tile) => tile.label !== null).length;
  const unseen = tiles.filter((tile) => !tile.node.dataset.seen).length;
  const ready = answered > 0 ? `Confirm ${count(answered, "label")}` : "Skip these";
  fill(confirmButton, unseen > 0 ? `See ${unseen} more` : ready, el("kbd", "Enter"));
}

function assign(label) {
  if (isBusy) return;
  for (const tile of targets()) Object.assign(tile, { label, isChosen: true, isSelected: false });
  actionId = null; // the answers changed, so this is no longer a resend
  tiles[cursor].node.focus({ preventScroll: true });
  draw();
}

function moveTo(index) {
  cursor = Math.max(0, Math.min(tiles.length - 1, index));
  tiles[cursor].node.focus();
  draw();
}

function moveByRow(direction) {
  const from = tiles[cursor].node.getBoundingClientRect();
  const costs = tiles.map(({ node }) => {
    const to = node.getBoundingClientRect();
    const rise = direction * (to.top - from.top);
    return rise > from.height / 2 ? 3 * rise + Math.abs(to.left - from.left) : Infinity;
  });
  if (Math.min(...costs) < Infinity) moveTo(costs.indexOf(Math.min(...costs)));
}

const exclusively = status.guard(async (work) => {
  if (isBusy) return;
  isBusy = true;
  draw();
  try {
    await work();
  } finally {
    isBusy = false;
    draw();
  }
});

function confirmGrid() {
  if (tiles.length === 0 || performance.now() - paintedAt < LOOK_MS) return;
  if (nameField.value.trim()) return nameForm.requestSubmit(); // a correction that was typed but not set
  const unseen = tiles.find((tile) => !tile.node.dataset.seen);
  if (unseen) {
    paintedAt = performance.now();
    return unseen.node.scrollIntoView({ block: "center" });
  }
  exclusively(async () => {
    const answers = tiles.filter((tile) => tile.label !== null)
      .map(({ item_id, label, isChosen }) => ({ item_id, label, confirmed: !isChosen }));
    if (answers.length > 0 && !(await save(answers))) return;
    skipped.push(...tiles.filter((tile) => tile.label === null).map((tile) => tile.item_id));
    tiles = [];
    await load();
    root.scrollIntoView();
  });
}

async function save(answers) {
  actionId ??= randomId();
  saving.working("Saving");
  const timeout = pause(SAVE_TIMEOUT_MS).then(() => Promise.reject(new Error(NO_ANSWER)));
  try {
    savedActions.push(await Promise.race([call("save_answers", { answers, action_id: actionId }), timeout]));
  } catch (error) {
    saving.failed(error, "Not saved. Your answers are still here:");
    saving.node.scrollIntoView({ block: "nearest" });
    return false;
  }
  saving.done(`Saved ${count(answers.length, "label")}.`);
  announceChange();
  return true;
}

const undoSave = () => exclusively(async () => {
  await call("undo", { action_id: savedActions.at(-1) });
  savedActions.pop();
  saving.done("Took the last save back.");
  announceChange();
  await load();
});

const zoom = status.guard(async ({ item_id }) => showDialog(picture(await call("zoom", { item_id }), "The photo, larger")));

const KEYS = {
  Enter: confirmGrid,
  ArrowLeft: () => moveTo(cursor - 1),
  ArrowRight: () => moveTo(cursor + 1),
  ArrowUp: () => moveByRow(-1),
  ArrowDown: () => moveByRow(1),
  " ": () => tiles[cursor].node.click(),
  Escape: () => tiles.forEach((tile) => (tile.isSelected = false)),
  "/": () => nameField.focus(),
  a: () => tiles.forEach((tile) => (tile.isSelected = true)),
  s: () => assign(null),
  z: () => zoom(tiles[cursor]),
};

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const isTyping = target.matches("input") || root.querySelector("dialog");
  const pressesButton = ["Enter", " "].includes(key) && target.matches("a, button:not(.tile, [aria-selected=true])");
  if (!isShown() || tiles.length === 0 || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  if (key === "Enter" && event.repeat) return event.preventDefault();
  const choice = /^[1-9]$/.test(key) && offered()[key - 1];
  const action = choice ? () => assign(choice) : KEYS[key.length === 1 ? key.toLowerCase() : key];
  if (!action || pressesButton) return;
  event.preventDefault();
  action();
  draw();
});
// Else the space bar would click the focused tile a second time.
grid.addEventListener("keyup", (event) => event.key === " " && event.target.matches(".tile") && event.preventDefault());

// Answers that are not yet saved outlast a look at another tab.
const hasUnsaved = () => tiles.some((tile) => tile.isChosen);
window.addEventListener("beforeunload", (event) => hasUnsaved() && event.preventDefault());
forOwner([el(".row", heading, saving.node, undoButton), status.node, grid, toolbar],
  () => hasUnsaved() || exclusively(load), status);
