function switchWorkspace(which) {
  document.cookie = `ec_fewshot_workspace=${which}; max-age=31536000; samesite=lax`;
  location.reload();
}

const status = notice();
const startOwn = status.guard(async () => {
  await call("make_own_workspace");
  switchWorkspace("own");
});

function banner() {
  if (overview.rights.length === 0) {
    return el(".banner", el("span", el("strong", "You are a visitor. "),
      overview.is_demo && "This demo's parts are rendered, not photographed. ",
      "You can classify and compare. To label, ask the owner for an invitation. The owner's link is in the server's terminal."));
  }
  return overview.is_demo && may("own") && el(".banner",
    el("span", el("strong", "This is the demo. "), "Its parts are rendered, not photographed."),
    button(overview.has_own ? "Open my workspace" : "Start my own workspace", startOwn, "primary"));
}

const counts = ({ classes, labeled, unlabeled, conflicts }) =>
  `${count(Object.keys(classes).length, "class", "classes")} · ${labeled.toLocaleString("en")} labeled · ` +
  `${(unlabeled + conflicts).toLocaleString("en")} waiting`;

const refresh = status.guard(async () => {
  await updateOverview();
  const isOwn = may("own") && !overview.is_demo;
  status.clear();
  fill(root,
    el("header",
      el("h1", "ec-fewshot"),
      el("span.muted.grow", isOwn ? `Kept in ${overview.folder}` : "Sort electronic parts from a few photos of each"),
      isOwn && overview.has_demo && button("Back to the demo", () => switchWorkspace("demo"), "link"),
      overview.name && !may("own") && el("strong", overview.name),
      overview.status && el("span.counts", counts(overview.status))),
    banner(), status.node);
});

fill(root, status.node);
document.addEventListener("ecf:changed", refresh);
window.addEventListener("focus", refresh);
refresh();
