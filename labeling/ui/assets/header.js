function switchWorkspace(which) {
  document.cookie = `ec_fewshot_workspace=${which}; max-age=31536000; samesite=lax`;
  location.reload();
}

const status = notice();
const startOwn = status.guard(async () => {
  await call("make_own_workspace");
  switchWorkspace("own");
});

function banner(overview) {
  if (!overview.is_owner) {
    return el(".banner", el("span", el("strong", "You are a visitor. "),
      overview.is_demo && "This demo's parts are rendered, not photographed. ",
      "You can classify and compare. To label and teach, open the link that the server printed in its terminal."));
  }
  return overview.is_demo && el(".banner",
    el("span", el("strong", "This is the demo. "), "Its parts are rendered, not photographed."),
    button(overview.has_own ? "Open my workspace" : "Start my own workspace", startOwn, "primary"));
}

const counts = ({ classes, labeled, unlabeled, conflicts }) =>
  `${count(Object.keys(classes).length, "class", "classes")} · ${labeled.toLocaleString("en")} labeled · ` +
  `${(unlabeled + conflicts).toLocaleString("en")} waiting`;

const refresh = status.guard(async () => {
  const overview = await call("overview");
  const isOwn = overview.is_owner && !overview.is_demo;
  status.clear();
  fill(root,
    el("header",
      el("h1", "ec-fewshot"),
      el("span.muted.grow", isOwn ? `Kept in ${overview.folder}` : "Sort electronic parts from a few photos of each"),
      isOwn && overview.has_demo && button("Back to the demo", () => switchWorkspace("demo"), "link"),
      overview.is_owner && el("span.counts", counts(overview.status))),
    banner(overview), status.node);
});

fill(root, status.node);
document.addEventListener("ecf:changed", refresh);
window.addEventListener("focus", refresh);
refresh();
