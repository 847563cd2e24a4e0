// Changes on their way. Each stays in this browser until the server has said that it is saved:
// on its disk, or for a Space, whose disk can vanish, on the Hub.

const ANSWER_MS = 45000;
const RETRY_MS = 3000;

function makeOutbox(status, { onArrived, onRefused }) {
  const prefix = () => `ecf-outbox/${overview.scope}/`;
  const entries = new Map(); // id -> {id, at, name, args, ticket}, oldest first
  let sending = Promise.resolve(true);
  let retry = null;
  const answersIn = (some) => [...some].flatMap((entry) => entry.args.answers ?? []);
  const leftOut = (some) => some.reduce((sum, entry) => sum + (entry.leftOut ?? 0), 0);
  const described = ([...some]) => (answersIn(some).length > 0 ? count(answersIn(some).length - leftOut(some), "label") : "the change");
  const unsent = () => [...entries.values()].filter((entry) => !entry.ticket);

  /** Without storage, as in some frames, entries still outlast a dropped connection, but not the tab. */
  function store({ ticket, ...entry }, isKept) {
    try {
      isKept ? localStorage.setItem(prefix() + entry.id, JSON.stringify(entry)) : localStorage.removeItem(prefix() + entry.id);
    } catch {}
  }

  function drop(entry) {
    entries.delete(entry.id);
    store(entry, false);
  }

  /** After a restart of the server, what had not reached the Hub goes again, in its order. */
  async function settle(saved) {
    for (const entry of [...entries.values()].filter((each) => each.ticket)) {
      const { fate, trouble } = await call("fate", { ticket: entry.ticket });
      if (fate === "pending") return trouble;
      if (fate === "lost") entry.ticket = null;
      else drop(entry), saved.push(entry);
    }
  }

  async function sendAll() {
    const saved = [];
    let current = null;
    try {
      const trouble = await settle(saved);
      const toSend = unsent();
      for (current of toSend) {
        if (!status.node.matches(".failed")) status.working("Saving");
        const silence = pause(ANSWER_MS).then(() => Promise.reject(new Error(NO_ANSWER)));
        const reply = await Promise.race([send(current.name, current.args), silence]);
        Object.assign(current, { ticket: reply.ticket, leftOut: reply.value ?? 0 });
        if (!current.ticket) drop(current), saved.push(current);
      }
      if (toSend.length > 0) onArrived();
      if (entries.size > 0) status.pending(`Pending: ${described(entries.values())}, not on the Hub yet. `, trouble);
      else if (saved.length > 0) status.done(`Saved ${described(saved)}.`, leftOut(saved) > 0 &&
        el("strong.skipped", ` Not saved: ${leftOut(saved)}, whose class or box someone has removed meanwhile.`));
      return true;
    } catch (error) {
      status.failed(error, `Not saved. This browser keeps ${described(entries.values())}, and keeps trying:`);
      const takeBack = () => (drop(current), status.clear(), onRefused(current.args), flush());
      if (error.isRefusal && current) status.node.append(" ", button("Take that back", takeBack, "link"));
      return false;
    } finally {
      clearTimeout(retry);
      if (entries.size > 0) retry = setTimeout(flush, RETRY_MS);
    }
  }

  /** Resolves to whether the server has everything. */
  const flush = () => (sending = sending.then(sendAll));

  return {
    flush,
    isEmpty: () => entries.size === 0,
    itemIds: () => answersIn(unsent()).map((answer) => answer.item_id),
    add(name, args) {
      const entry = { id: randomId(), at: Date.now(), name, args };
      entries.set(entry.id, entry);
      store(entry, true);
    },
    /** Take up what an earlier page left. Sending a change twice does no harm. */
    resume() {
      let left = [];
      try {
        left = Object.entries(localStorage).filter(([key]) => key.startsWith(prefix())).map(([, text]) => JSON.parse(text));
      } catch {}
      for (const entry of left.sort((a, b) => a.at - b.at)) if (!entries.has(entry.id)) entries.set(entry.id, entry);
      return flush();
    },
  };
}
