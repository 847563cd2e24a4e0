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

const SANDBOX = "ecf-sandbox";
const FATE_MS = 2000;

function sandboxKey() {
  try {
    return sessionStorage.getItem(SANDBOX);
  } catch {
    return null; // some frames have no storage
  }
}

/** Run a handler on the server. Resolves to its `value`, with a `ticket` if that is not saved for good yet. */
async function send(name, args = {}, job = null) {
  const reply = await server.call({ name, arguments: args, job, sandbox: sandboxKey() }).catch(() => null);
  if (!reply || !("value" in reply)) throw Object.assign(new Error(reply?.error ?? NO_ANSWER), { isRefusal: !!reply?.error });
  return reply;
}

const uploadedFiles = new WeakMap(); // an upload's {path, name} -> its File

async function uploadedAgain(args = {}) {
  for (const each of [args.photo, ...(args.photos ?? [])]) {
    if (uploadedFiles.has(each)) each.path = (await upload(uploadedFiles.get(each))).path;
  }
  return args;
}

/** Like `send`, but resolves only once any change is saved. One that a restart lost is sent again. */
async function call(name, args, job) {
  const { value, ticket } = await send(name, args, job);
  if (!ticket) return value;
  const waiting = el(".notice.pending.floating", { role: "status" });
  root.append(waiting);
  try {
    for (let state = { fate: "pending" }; state.fate !== "saved"; ) {
      if (state.fate === "lost") return await call(name, await uploadedAgain(args), job);
      fill(waiting, "⧗ Pending: not on the Hub yet. Keep this page open. ", state.trouble);
      await pause(FATE_MS);
      state = await call("fate", { ticket }).catch(() => state);
    }
    return value;
  } finally {
    waiting.remove();
  }
}

/** Like `call`, for a page that is closing: it outlives the page, and gets no answer. */
function callWhileLeaving(name, args) {
  const component_id = window.gradio_config.components.find((each) => each.type === "html").id;
  const body = JSON.stringify({ component_id, fn_name: "call", session_hash: "leaving", data: { name, arguments: args, sandbox: sandboxKey() } });
  fetch("gradio_api/component_server/", { method: "POST", headers: { "Content-Type": "application/json" }, body, keepalive: true });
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
    pending: (...content) => show("pending", "⧗ ", ...content),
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

/** Show a notice that an action was saved, with a way to take it back. */
function showSaved(status, text, action_id, onChange) {
  const offer = (name, message, next) => status.done(`${message} `, button(name === "undo" ? "Undo" : "Redo",
    status.guard(async () => {
      await call(name, { action_id });
      announceChange();
      await onChange();
      next();
    }), "link"));
  const offerUndo = () => offer("undo", text, () => offer("redo", "Taken back.", offerUndo));
  offerUndo();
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
const addPhotosButton = () => may("add") && button("Add photos", () => goToTab("Parts"), "primary");

/** The server's last word on who is looking at what. */
let overview = { rights: [] };
const may = (...rights) => rights.some((right) => overview.rights.includes(right));
const classNames = () => Object.keys(overview.status?.classes ?? {}).sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
const updateOverview = async () => (overview = await call("overview"));

/** Fill the view with `content` for those with one of the rights, and refresh it each time it is shown. */
function forThoseWho(rights, content, refresh, status) {
  const body = el(".stack", { hidden: true }, content);
  const refusal = el("");
  fill(root, body, refusal);
  onShown(status.guard(async () => {
    try {
      await updateOverview();
    } catch (error) {
      body.hidden = false; // the failure shows there
      throw error;
    }
    body.hidden = !may(...rights);
    fill(refusal, body.hidden && (rights.includes("own")
      ? emptyState("Only for the owner", overview.is_hosted ? "Sign in as the owner." : "The owner's link is in the server's terminal.")
      : emptyState("Only for annotators", "Ask the owner for an invitation, or try it in a sandbox.")));
    if (!body.hidden) await refresh(overview.status);
  }));
}
const forOwner = (...view) => forThoseWho(["own"], ...view);

const textField = (label, options = {}) =>
  el("input", { type: "text", placeholder: label, ariaLabel: label, autocomplete: "off", ...options });

/** A text field with a button. It calls `onText` with what was typed. */
function textForm(label, action, onText) {
  const input = textField(label);
  const onsubmit = (event) => {
    event.preventDefault();
    const text = input.value.trim();
    if (!text) return input.focus();
    input.value = "";
    onText(text);
  };
  return el("form.row", { onsubmit }, el("span.field", input), el("button.plain", { type: "submit" }, action));
}

/** Return the share that was typed in percent, with a point or a comma. */
function typedShare(input) {
  const number = Number(input.value.replace(",", ".").replace("%", "").trim() || NaN);
  if (Number.isNaN(number)) throw new Error("type a number");
  return number / 100;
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
// The byte-order mark makes Excel read the names as UTF-8.
const downloadCsv = (csv, name) => download(URL.createObjectURL(new Blob(["\ufeff", csv], { type: "text/csv" })), name);
