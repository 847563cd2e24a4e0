// Saves on their way to the server. Each stays in this browser until the server has said that it is saved.

const ANSWER_MS = 45000;
const RETRY_MS = 3000;

function makeOutbox(status, { onSaved, onRefused }) {
  const prefix = () => `ecf-outbox/${overview.scope}/`;
  const waiting = new Map();
  let sending = null;
  let retry = null;
  const labels = (saves) => count(saves.reduce((sum, save) => sum + save.answers.length, 0), "label");

  /** Without storage, as in some frames, saves still outlast a dropped connection, but not the tab. */
  function store(save, isKept) {
    const key = prefix() + save.action_id;
    try {
      isKept ? localStorage.setItem(key, JSON.stringify(save)) : localStorage.removeItem(key);
    } catch {}
  }

  function drop(save) {
    waiting.delete(save.action_id);
    store(save, false);
  }

  async function sendAll() {
    const sent = [];
    for (const save of waiting.values()) {
      const { at, ...args } = save;
      if (!status.node.matches(".failed")) status.working("Saving");
      try {
        await Promise.race([call("save_answers", args), pause(ANSWER_MS).then(() => Promise.reject(new Error(NO_ANSWER)))]);
      } catch (error) {
        status.failed(error, `Not saved. This browser keeps ${labels([...waiting.values()])}, and keeps trying:`);
        if (error.isRefusal) status.node.append(" ", button("Take that grid back", () => (drop(save), status.clear(), onRefused(save), flush()), "link"));
        retry = setTimeout(flush, RETRY_MS);
        return false;
      }
      drop(save);
      sent.push(save);
    }
    if (sent.length > 0) {
      status.done(`Saved ${labels(sent)}.`);
      onSaved();
    }
    return true;
  }

  /** Resolves to whether everything has been saved. */
  function flush() {
    clearTimeout(retry);
    return (sending ??= sendAll().finally(() => (sending = null)));
  }

  return {
    flush,
    itemIds: () => [...waiting.values()].flatMap((save) => save.answers.map((answer) => answer.item_id)),
    add(save) {
      waiting.set(save.action_id, save);
      store({ ...save, at: Date.now() }, true);
    },
    /** Take up what an earlier page left unsaved. Sending a save twice does no harm. */
    resume() {
      let left = [];
      try {
        left = Object.entries(localStorage).filter(([key]) => key.startsWith(prefix())).map(([, text]) => JSON.parse(text));
      } catch {}
      for (const save of left.sort((a, b) => a.at - b.at)) waiting.set(save.action_id, save);
      return flush();
    },
  };
}
