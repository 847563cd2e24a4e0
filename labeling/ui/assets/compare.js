const status = notice();
const verdict = el("");
const photos = [null, null];
let latest = 0;

const WORDS = [[0.85, "Very likely the same part"], [0.6, "Probably the same part"], [0.4, "Hard to tell"],
  [0.15, "Probably different parts"], [0, "Very likely different parts"]];

const sides = ["The first photo", "The second photo"].map((prompt, side) => {
  const preview = el("figure.query");
  const onPick = status.guard(async (picked) => {
    latest += 1;
    photos[side] = null;
    fill(verdict);
    fill(preview);
    const [photo] = (await uploadAll(picked.slice(0, 1), status)).photos;
    fill(preview, picture(await status.call("Reading", "preview", { photo }), prompt), el("figcaption", photo.name));
    photos[side] = photo;
    if (photos.every(Boolean)) await compare();
  });
  return { onPick, node: el(".stack", picker({ prompt, onPick }), preview) };
});

async function compare() {
  const turn = ++latest;
  const share = await status.call("Comparing", "compare", { first: photos[0], second: photos[1] });
  if (turn !== latest) return;
  fill(verdict, el(".card.stack.centered",
    el("h2", WORDS.find(([least]) => share >= least)[1]),
    el("progress", { value: share, max: 1 }),
    el("p", el("strong.chance", percent(share)), " likely to be the same kind of part")));
}

fill(root, el(".pair", sides.map((side) => side.node)), status.node, verdict);
onPaste((picked) => sides[photos[0] ? 1 : 0].onPick(picked));
