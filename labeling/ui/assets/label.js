const LOOK_MS = 500; // a doubled Enter must not confirm the grid that just appeared
const HOLD_MS = 10000;
const QUEUES = {
  hard: "Hard look-alikes", confident: "Confirm the confident", new: "Possibly new parts", like: "More like one photo",
  suspect: "Possibly wrong labels", disputed: "Disagreements", audit: "Auto-accept",
};

let seat = randomId();
const skipped = new Set();
const steps = { done: [], undone: [] }; // each is {undo, redo}, with the `grid` that it edits, if any
let queue = "hard";
let like = null;
let grid = null;
let upcoming = null; // a promise of the grid after this one
let asking = Promise.resolve();
let recentClasses = [];
let isBusy = false;
let paintedAt = 0;

const status = notice();
const saving = notice();
const heading = el("h2.grow.reason");
const stage = el(".stage");
const left = el("span.row.left");
const choices = el(".row.choices");
const queues = el("select", { ariaLabel: "Queue", onchange: () => switchTo(queues.value) });
const confirmButton = button("", () => confirmGrid(), "primary");
const undoButton = button("Undo", () => step("undo"));
const redoButton = button("Redo", () => step("redo"));
const nameForm = classPicker("Find or make a class", "Set", (name) => answer(name));
const nameField = nameForm.querySelector("input");
const keyed = (text, key, onclick) => button([text, el("kbd", key)], onclick);
const toolbar = el(".toolbar", { hidden: true }, choices, el(".row", nameForm,
  keyed("Not a part", "X", () => answer(SET_ASIDE)), keyed("Skip", "S", () => answer(SKIP)),
  keyed("Zoom", "Z", () => zoom(grid.current())), keyed("More like it", "M", () => switchTo("like", grid.current().item_id)),
  el("span.grow"), confirmButton));

const outbox = makeOutbox(saving, {
  onArrived: () => (announceChange(), refreshCounts()),
  onRefused: (save) => steps.done.findLast((each) => each.save === save)?.reopen(),
});
const autoAccept = makeAutoAccept(status, {
  onStarted: () => switchTo("audit"),
  onDiscarded: () => switchTo("hard"),
  async onAccepted(action_id, message) {
    const change = (name) => async () => (await call(name, { action_id }), announceChange(), await reload());
    remember({ undo: change("undo"), redo: change("redo") });
    saving.done(message);
    announceChange();
    await switchTo("hard");
  },
});

/** Ask for a grid, once the saves so far are in. One at a time, or the server could not tell what this page holds. */
function ask(stageName, onScreen = []) {
  const next = asking.then(outbox.flush).then(async () => {
    const covered = toolbar.offsetHeight || (innerWidth < 900 ? 170 : 86); // until it has been drawn
    const { size, rowHeight } = fitGrid(stage, covered + 8);
    const args = { size, queue, like, seat, skipped: [...skipped], keeping: [...onScreen, ...outbox.itemIds()] };
    const batch = await (stageName ? status.call(stageName, "next_grid", args) : call("next_grid", args));
    const made = makeGrid(batch, { rowHeight, covered, onChange: drawBars, onAnswer: answer, onZoom: zoom });
    made.draw();
    await Promise.allSettled([...made.node.querySelectorAll("img")].map((image) => image.decode()));
    return made;
  });
  asking = next.catch(() => {});
  return next;
}

function show(shown) {
  grid = shown;
  recentClasses = recentClasses.filter((name) => shown.class_ids.some(([known]) => known === name));
  fill(heading, grid.tiles.length > 0 && grid.reason);
  fill(stage, grid.tiles.length > 0 ? grid.node : queue !== "audit" && nothingLeft(grid.reason));
  paintedAt = performance.now();
  drawBars();
  const { itemIds } = grid;
  upcoming = itemIds.length === 0 ? null : pause(30) // after the paint
    .then(() => grid === shown && (root.querySelector("input:focus, dialog") || shown.focus(), ask(null, itemIds)))
    .then((next) => (call("anticipate", { item_ids: itemIds }).catch(() => {}), next))
    .catch(() => null);
}

async function reload() {
  steps.done = steps.done.filter((each) => !each.grid || each.grid.isConfirmed);
  if (steps.undone.some((each) => each.grid || each.save)) steps.undone = []; // their grids are gone
  [grid, upcoming] = [null, null];
  drawBars();
  await outbox.flush();
  await refreshCounts();
  show(await ask("Choosing photos"));
}

function nothingLeft(reason) {
  const again = button("Show the skipped ones", () => exclusively(() => (skipped.clear(), reload())));
  return emptyState("Nothing to ask here", reason,
    queue === "hard" ? addPhotosButton() : button("Back to the hard ones", () => switchTo("hard"), "primary"),
    skipped.size > 0 && again,
    queue === "hard" && may("review") && overview.status.conflicts > 0 &&
      button(`Settle ${count(overview.status.conflicts, "disagreement")}`, () => switchTo("disputed")));
}

const refreshCounts = status.guard(async () => {
  const { labeled, unlabeled, conflicts, auto_accepted, set_aside } = (await updateOverview()).status;
  const finished = labeled + auto_accepted + set_aside;
  fill(left, el("progress", { value: finished, max: finished + unlabeled + conflicts || 1, ariaLabel: "Labeled so far" }),
    `${(unlabeled + conflicts).toLocaleString("en")} left`);
  const isOffered = (name) => (name === "like" ? queue === name : may("review") || !["suspect", "disputed"].includes(name));
  fill(queues, Object.entries(QUEUES).filter(([name]) => isOffered(name)).map(([value, title]) =>
    el("option", { value, selected: value === queue }, value === "disputed" && conflicts > 0 ? `${title} (${conflicts})` : title)));
  await autoAccept.update(queue === "audit");
});

/** The classes that the digits give. In a blind grid, they are the ones that this person used last. */
function offered() {
  const lists = grid.targets().map((tile) => tile.choices);
  const likely = Array.from({ length: 9 }, (_, rank) => lists.map((list) => list[rank])).flat();
  return [...new Set([...likely, ...recentClasses].filter(Boolean))].slice(0, 9);
}

function drawBars() {
  if (grid) toolbar.hidden = grid.tiles.length === 0;
  stage.ariaBusy = stage.inert = toolbar.inert = !grid;
  undoButton.disabled = isBusy || steps.done.length === 0;
  redoButton.disabled = isBusy || steps.undone.length === 0;
  if (!grid?.tiles.length) return;
  const [targets, unseen, answers] = [grid.targets().length, grid.unseen().length, grid.answers().length];
  fill(choices, el("span", targets > 1 ? `These ${targets} are` : "This one is"),
    offered().map((name, index) => button([el("kbd", index + 1), name], () => answer(name))),
    offered().length === 0 && el("span.muted", "… select the ones of a kind, and type their class."));
  fill(confirmButton, unseen > 0 ? `See ${unseen} more` : answers > 0 ? `Confirm ${count(answers, "label")}` : "Skip these", el("kbd", "Enter"));
}

function remember(done) {
  steps.done.push(done);
  steps.undone = [];
}

function answer(given, tiles = grid?.targets()) {
  if (isBusy || !grid || !tiles?.length) return;
  const [edited, before] = [grid, tiles.map((tile) => tile.answer)];
  const set = (answerOf) => () => {
    tiles.forEach((tile, index) => (tile.answer = answerOf(index)));
    edited.selectAll(false);
    edited.focus();
  };
  // A class keeps its digit while it is in use.
  if (typeof given === "string" && !recentClasses.includes(given)) recentClasses = [...recentClasses, given].slice(-9);
  remember({ grid: edited, undo: set((index) => before[index]), redo: set(() => given) });
  steps.done.at(-1).redo();
}

const exclusively = status.guard(async (work) => {
  if (isBusy) return;
  isBusy = true;
  let soon;
  try {
    soon = setTimeout(drawBars, 20); // most work is done by then, and dimming the page costs a layout
    await work();
  } finally {
    clearTimeout(soon);
    isBusy = false;
    drawBars();
  }
});

const step = (name) => exclusively(async () => {
  const [from, to] = name === "undo" ? ["done", "undone"] : ["undone", "done"];
  const last = steps[from].at(-1);
  if (!last) return;
  await last[name]();
  steps[from] = steps[from].filter((each) => each !== last);
  steps[to].push(last);
});

function confirmGrid() {
  if (isBusy || !grid?.tiles.length || performance.now() - paintedAt < LOOK_MS) return;
  if (nameField.value.trim()) return nameForm.requestSubmit(); // a correction that was typed but not set
  const [unseen] = grid.unseen();
  if (unseen) {
    paintedAt = performance.now();
    return unseen.node.scrollIntoView({ block: "center" });
  }
  const confirmed = grid;
  const save = { answers: confirmed.answers(), action_id: randomId(), kind: confirmed.kind };
  const onServer = (name) => save.answers.length > 0 && (outbox.add(name, { action_id: save.action_id }), void outbox.flush());
  let following = null; // with any changes to it, which a redo has to find again
  const reopen = () => {
    following = grid;
    confirmed.skipped().forEach((id) => skipped.delete(id));
    steps.done = steps.done.filter((each) => each.save !== save);
    confirmed.isConfirmed = false;
    show(confirmed);
  };
  const moveOn = async () => {
    confirmed.skipped().forEach((id) => skipped.add(id));
    confirmed.isConfirmed = true;
    // The grid that was chosen ahead knows nothing of a class made since.
    const ahead = following ?? (confirmed.makesClass() ? null : upcoming);
    grid = null;
    scrollTo({ top: 0 }); // before the page changes, so that it forces no layout
    const next = await ahead;
    show(next?.tiles?.length ? next : await ask("Choosing photos"));
  };
  if (save.answers.length > 0) outbox.add("save_answers", save);
  remember({
    save, reopen,
    undo: async () => (onServer("undo"), reopen()),
    redo: async () => (onServer("redo"), await moveOn()),
  });
  exclusively(async () => {
    pause(30).then(outbox.flush);
    await moveOn();
  });
}

function switchTo(name, example = null) {
  const isLosing = grid?.isEdited() && !confirm("Leave this grid? Your changes to it are not confirmed.");
  if (isBusy || isLosing) return (queues.value = queue);
  [queue, like] = [name, example];
  queues.blur();
  return exclusively(reload);
}

const zoom = status.guard((tile) => showOriginal(tile.item_id, tile.choices));
const onGrid = (action) => (event) => grid?.tiles.length > 0 && action(event);

onDeskKeys({
  Enter: confirmGrid,
  ArrowLeft: onGrid(({ shiftKey }) => grid.moveBy(-1, shiftKey)),
  ArrowRight: onGrid(({ shiftKey }) => grid.moveBy(1, shiftKey)),
  ArrowUp: onGrid(({ shiftKey }) => grid.moveByRow(-1, shiftKey)),
  ArrowDown: onGrid(({ shiftKey }) => grid.moveByRow(1, shiftKey)),
  " ": onGrid(() => grid.toggle()),
  a: onGrid(() => grid.selectAll(true)),
  Escape: onGrid(() => grid.selectAll(false)),
  "/": onGrid(() => nameField.focus()),
  x: () => answer(SET_ASIDE),
  s: () => answer(SKIP),
  z: onGrid(() => zoom(grid.current())),
  m: onGrid(() => switchTo("like", grid.current().item_id)),
  q: () => (queues.focus(), queues.showPicker?.()),
  u: () => step("undo"),
  r: () => step("redo"),
  "?": showHelp,
  ...Object.fromEntries([..."123456789"].map((digit) => [digit, onGrid(() => offered()[digit - 1] && answer(offered()[digit - 1]))])),
});

setInterval(() => {
  if (grid?.tiles.length) call("hold", { seat, item_ids: grid.itemIds }).catch(() => {});
  // Others may have left some, or the connection may be back.
  else if (isShown() && (queue === "hard" || !grid) && may("label")) exclusively(async () => (show(await ask(null)), status.clear()));
}, HOLD_MS);

window.addEventListener("beforeunload", (event) => (grid?.isEdited() || !outbox.isEmpty()) && event.preventDefault());
window.addEventListener("pagehide", () => may("label") && callWhileLeaving("leave", { seat }));
window.addEventListener("pageshow", () => (seat = randomId())); // back from the history, after it had left

forThoseWho(["label"], [
  el(".row.desk-bar", queues, heading, saving.node, left, undoButton, redoButton, el("button.plain.keys", { onclick: showHelp, ariaLabel: "Keys" }, "?")),
  status.node, autoAccept.node, stage, toolbar,
], async () => {
  const wanted = window.ecfLike; // set by another tab, which may have run before this script did
  window.ecfLike = null;
  if (wanted) await switchTo("like", wanted);
  else if (!grid?.isEdited()) await exclusively(reload); // answers that are not yet confirmed outlast a look at another tab
}, status);
