const RIGHTS = { label: "Label", add: "Add photos", review: "Review and relabel" };

const status = notice();
const content = el(".stack");

function rightsBoxes(rights, onchange) {
  const boxes = Object.keys(RIGHTS).map((value) => el("input", { type: "checkbox", value, checked: rights.includes(value), onchange }));
  return {
    node: el(".row", boxes.map((box) => el("label.row", box, RIGHTS[box.value]))),
    ticked: () => boxes.filter((box) => box.checked).map((box) => box.value),
  };
}

const change = status.guard(async (handler, args) => {
  try {
    await call(handler, args);
    status.done(overview.is_hosted ? "Set, until the Space restarts." : "Saved.");
  } finally {
    await refresh();
  }
}, "Not saved:");

const invite = status.guard(async (name, rights) => {
  const { link, qr } = await call("invite", { name, rights, page_address: location.origin + location.pathname });
  await refresh();
  showDialog(el(".stack.centered", el("h2", `For ${name}`), el("img.qr", { src: qr, alt: "The link as a QR code" }),
    textField("The invitation", { value: link, readOnly: true, className: "link", onfocus: ({ target }) => target.select() }),
    el("p.muted", `Whoever has this link labels as ${name}. It is shown only now.`)));
}, "Not saved:");

const agreed = ({ photos, agreed, kappa }) =>
  photos === 0 ? "–" : `${agreed} of ${photos}${kappa === null ? "" : ` (kappa ${kappa.toFixed(2)})`}`;

function row({ id, name, rights, is_owner, is_revoked, labels, agreement }) {
  const boxes = rightsBoxes(rights, () => change("set_rights", { id, rights: boxes.ticked() }));
  return [name, is_owner ? "All" : is_revoked ? "Revoked" : overview.is_hosted ? rights.map((right) => RIGHTS[right]).join(", ") : boxes.node, labels, agreed(agreement),
    !is_owner && !overview.is_hosted && el(".row", button("New link", () => invite(name, rights), "link"),
      !is_revoked && button("Revoke", () => change("revoke", { id }), "link"))];
}

async function refresh() {
  const { people, agreement, share, is_reachable } = await call("team");
  const boxes = rightsBoxes(["label", "add"], null);
  const typed = el("input.short", { type: "text", inputMode: "decimal", value: Math.round(1000 * share) / 10, ariaLabel: "Share for a second opinion" });
  typed.onchange = status.guard(() => change("set_second_opinions", { share: typedShare(typed) }));
  const inviteNew = status.guard((name) => {
    if (people.some((person) => person.name === name)) throw new Error(`${name} is here already; use New link, or another name`);
    return invite(name, boxes.ticked());
  });
  fill(content,
    el(".pair",
      overview.is_hosted ? el("p.card", "People sign in with Hugging Face. Name them when you deploy: ", el("code", "ec-fewshot space … --annotator USER")) :
      el(".card.stack", el("h2", "Invite someone"), boxes.node, textForm("Their name", "Invite", inviteNew),
        !is_reachable && el("p.muted", "Other devices cannot connect yet. Start the server with --lan.")),
      el(".card.stack", el("h2", "Second opinions"),
        el("label", typed, " % of the labels go to a second person, who does not see the first answer."),
        el("p.agreement", agreement.photos > 0 ? `They agreed on ${agreed(agreement)}.` : "None has been given yet.",
          overview.status.conflicts > 0 && ` To settle in the Label tab: ${count(overview.status.conflicts, "disagreement")}.`))),
    el(".card", table(["Name", "Rights", "Photos labeled", "Agreed with others", ""], people.map(row))));
}

forOwner([status.node, content], refresh, status);
