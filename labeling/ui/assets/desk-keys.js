// The desk's keys, and the help that lists them.

const HELP = [
  ["← → ↑ ↓", "Move. With Shift, select a range"],
  ["Space, click", "Select a tile. Shift-click selects a range"],
  ["A, Esc", "Select all, or none"],
  ["1 to 9", "Give the selection, or the current tile, a class from the bar"],
  ["/", "Type to find a class, or to make one"],
  ["X", "Not a part, or unusable"],
  ["S", "Skip"],
  ["Enter", "Confirm the grid: what you changed, and the guesses that you left"],
  ["Z, double-click", "Zoom to the original, beside examples"],
  ["M", "More like this one"],
  ["Q", "Choose the queue"],
  ["U, Ctrl+Z", "Undo"],
  ["R, Ctrl+Shift+Z", "Redo"],
  ["?", "This help"],
];

const showHelp = () => showDialog(el("h2", "Keys"), table(["Key", "Does"], HELP.map(([keys, text]) => [el("kbd", keys), text])));

/** `actions` maps a key to a function of its event. */
function onDeskKeys(actions) {
  const pressesButton = ({ key, target }) =>
    ["Enter", " "].includes(key) && target.matches("a, button:not(.tile, [aria-selected=true])");
  document.addEventListener("keydown", (event) => {
    if (!isShown() || event.altKey || event.target.matches("input, select") || root.querySelector("dialog")) return;
    let key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    if (event.ctrlKey || event.metaKey) key = { z: event.shiftKey ? "r" : "u", y: "r" }[key];
    if (key === "Enter" && event.repeat) return event.preventDefault();
    if (!actions[key] || pressesButton(event)) return;
    event.preventDefault();
    actions[key](event);
  });
  // Else the space bar would click the focused tile a second time.
  root.addEventListener("keyup", (event) => event.key === " " && event.target.matches(".tile") && event.preventDefault());
}
