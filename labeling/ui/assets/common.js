// Put before each view's script. Gradio provides `element`, `server` and `upload`.
const root = element.querySelector(".ecf");

/** Build an element. Strings become text nodes, so users' text is never read as markup. */
function el(spec, ...content) {
  const [tag, ...classes] = spec.split(".");
  const node = document.createElement(tag || "div");
  node.classList.add(...classes);
  if (content[0]?.constructor === Object) {
    for (const [name, value] of Object.entries(content.shift())) {
      if (name in node && name !== "list") node[name] = value;
      else node.setAttribute(name, value);
    }
  }
  return fill(node, ...content);
}

function fill(node, ...content) {
  node.replaceChildren(...content.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

const button = (text, onclick, kind = "plain") => el(`button.${kind}`, { type: "button", onclick }, text);
const picture = (src, alt = "") => el("img", { src, alt, draggable: false });
const percent = (share) => (share >= 0.995 ? ">99%" : share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`);
const count = (number, noun, nouns = `${noun}s`) => `${number.toLocaleString("en")} ${number === 1 ? noun : nouns}`;
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const randomId = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");
const isShown = () => root.offsetParent !== null;

const NO_ANSWER = "the server did not answer; check that it is running, and try again";

/** Run a handler on the server. Resolves only with the server's own word that it succeeded. */
async function call(name, args = {}, job = null) {
  const reply = await server.call({ name, arguments: args, job }).catch(() => null);
  if (!reply || !("value" in reply)) throw new Error(reply?.error ?? NO_ANSWER);
  return reply.value;
}

/** A line that tells what is happening, what was saved, or, loudly, what failed. */
function notice() {
  const node = el(".notice", { role: "status" });
  const show = (kind, ...content) => {
    node.className = `notice ${kind}`;
    node.role = kind === "failed" ? "alert" : "status";
    fill(node, ...content);
  };
  const working = (stage, done, total) =>
    show("working", el("span", total ? `${stage}: ${done} of ${total}` : `${stage}…`),
      el("progress", total ? { value: done, max: total } : {}));
  return {
    node,
    working,
    clear: () => show(""),
    done: (...content) => show("done", "✓ ", ...content),
    failed: (error, lead = "") => show("failed", el("strong", lead), " ", error.message),
    /** Like `call`, with a progress bar for as long as it runs. */
    async call(stage, name, args) {
      const job = randomId();
      let running = true;
      working(stage);
      (async () => {
        for (await pause(400); running; await pause(400)) {
          const progress = await server.progress(job).catch(() => null);
          if (running && progress) working(...progress);
        }
      })();
      try {
        return await call(name, args, job);
      } finally {
        running = false;
        show("");
      }
    },
    /** Wrap an event handler so that its failure is shown here. */
    guard(handler, lead = "That failed:") {
      return async (...args) => {
        try {
          await handler(...args);
        } catch (error) {
          this.failed(error, lead);
        }
      };
    },
  };
}

const announceChange = () => document.dispatchEvent(new Event("ecf:changed"));

/** Run `callback` each time `node` comes into view. */
function onShown(callback, node = root) {
  const observer = new IntersectionObserver((entries) => entries.some((each) => each.isIntersecting) && callback());
  observer.observe(node);
  return observer;
}

function goToTab(title) {
  // On a narrow screen, some tabs are in an overflow menu.
  const tabs = document.querySelectorAll("button[role=tab], .overflow-dropdown button");
  [...tabs].find((tab) => tab.textContent.trim() === title)?.click();
}

const emptyState = (title, text, ...actions) => el(".empty", el("h2", title), el("p", text), el(".row", actions));
const addPhotosButton = () => button("Add photos", () => goToTab("Parts"), "primary");

/** Fill the view with `content` for the owner, and refresh it each time it is shown. */
function forOwner(content, refresh, status) {
  fill(root, content);
  onShown(status.guard(async () => {
    const overview = await call("overview");
    if (overview.is_owner) return refresh(overview.status);
    fill(root, emptyState("Only for the owner", "Open the link that the server printed in its terminal."));
  }));
}

/** A text field that suggests the workspace's classes, and takes a new name as well. */
function classField(label, placeholder) {
  const options = el("datalist", { id: `classes-${randomId()}` });
  const input = el("input", { type: "text", list: options.id, placeholder, ariaLabel: label, autocomplete: "off" });
  input.onfocus = async () => {
    const overview = await call("overview").catch(() => null);
    fill(options, Object.keys(overview?.status?.classes ?? {}).map((value) => el("option", { value })));
  };
  return { input, node: el("span.field", input, options) };
}

/** A class field with a button. It calls `onName` with what was typed. */
function classForm(label, action, onName) {
  const field = classField(label, label);
  const onsubmit = (event) => {
    event.preventDefault();
    const name = field.input.value.trim();
    if (!name) return field.input.focus();
    field.input.value = "";
    onName(name);
  };
  return el("form.row", { onsubmit }, field.node, el("button.plain", { type: "submit" }, action));
}

const STATUS_WORDS = { sure: "✓ Sure", unsure: "? Unsure", unknown: "✕ Unknown part" };
const statusBadge = (status) => el(`span.badge.${status}`, STATUS_WORDS[status]);

const skippedList = (skipped) =>
  Object.keys(skipped).length > 0 &&
  el("ul.skipped", Object.entries(skipped).map(([name, cause]) => el("li", `Skipped ${name}: ${cause}`)));

const table = (headings, rows) =>
  el(".scroll", el("table", el("thead", el("tr", headings.map((text) => el("th", text)))),
    el("tbody", rows.map((cells) => el("tr", cells.map((cell) => el("td", cell)))))));

function showDialog(...content) {
  const dialog = el("dialog", content, el(".row", button("Close", () => dialog.close())));
  dialog.addEventListener("close", () => dialog.remove());
  root.append(dialog);
  dialog.showModal();
  return dialog;
}

const download = (href, name) => el("a", { href, download: name }).click();
