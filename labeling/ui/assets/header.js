function switchWorkspace(which) {
  document.cookie = `ec_fewshot_workspace=${which}; max-age=31536000; samesite=lax`;
  location.reload();
}

const status = notice();
const leftOver = notice();
const startOwn = status.guard(async () => {
  await call("make_own_workspace");
  switchWorkspace("own");
});
const enterSandbox = status.guard(async () => {
  sessionStorage.setItem(SANDBOX, await status.call("Making a sandbox", "make_sandbox"));
  location.reload();
});
const leaveSandbox = async () => {
  await call("close_sandbox").catch(() => {}); // if not now, it goes when idle
  sessionStorage.removeItem(SANDBOX);
  location.reload();
};

function banner() {
  const rendered = overview.is_demo && "This demo's parts are rendered, not photographed. ";
  if (sandboxKey()) {
    return el(".banner", overview.is_sandbox
      ? el("span", el("strong", "This is your sandbox. "), "Its parts are rendered. Nothing that you do here is kept, or seen by others.")
      : el("strong", "Your sandbox has ended."), button("Leave the sandbox", leaveSandbox));
  }
  if (overview.rights.length === 0) {
    return el(".banner", el("span", el("strong", "You are a visitor. "), rendered, "You can classify and compare. ",
      overview.is_hosted ? "Annotators sign in." : "Annotators and the owner come by their links."),
    button("Try labeling in a sandbox", enterSandbox, "primary"));
  }
  return overview.has_demo && overview.is_demo && el(".banner",
    el("span", el("strong", "This is the demo. "), "Its parts are rendered, not photographed."),
    button(overview.has_own ? "Open my workspace" : "Start my own workspace", startOwn, "primary"));
}

const counts = ({ classes, labeled, unlabeled, conflicts }) =>
  `${count(Object.keys(classes).length, "class", "classes")} · ${labeled.toLocaleString("en")} labeled · ` +
  `${(unlabeled + conflicts).toLocaleString("en")} waiting`;

const refresh = status.guard(async () => {
  await updateOverview();
  const isOwn = overview.folder && !overview.is_demo;
  if (!status.node.matches(".working")) status.clear();
  fill(root,
    el("header",
      el("h1", "ec-fewshot"),
      el("span.muted.grow", isOwn ? `Kept in ${overview.folder}` : !overview.name && "Sort electronic parts from a few photos of each"),
      isOwn && overview.has_demo && button("Back to the demo", () => switchWorkspace("demo"), "link"),
      overview.name && !may("own") && el("strong", overview.name),
      overview.status && el("span.counts", counts(overview.status))),
    banner(), status.node, leftOver.node);
});

fill(root, status.node);
document.addEventListener("ecf:changed", refresh);
window.addEventListener("focus", refresh);
// What an earlier page left unsaved goes out at once, whichever tab is open.
refresh().then(() => may("label") && makeOutbox(leftOver, { onArrived: announceChange, onRefused() {} }).resume());
