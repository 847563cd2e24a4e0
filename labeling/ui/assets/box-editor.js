// Drawing, moving, resizing, naming and removing the boxes in one photo.

const SMALLEST_BOX = 8;

async function boxEditor(item_id, status, onSaved) {
  const { photo_id, url, size, boxes } = await call("tray", { item_id });
  const removed = [];
  const view = scene(url);
  let current = null;

  function draw() {
    for (const each of boxes) {
      each.node ??= view.appendChild(el(".box.editable", { tabIndex: 0, onfocus: () => ((current = each), draw()) }));
      each.node.classList.toggle("current", each === current);
      placeOver(fill(each.node, el("span", each.label ?? "no label"), el("i.handle")), each.box, size);
    }
  }

  const within = (value, least, most) => Math.max(least, Math.min(most, value));
  function moved([x0, y0, x1, y1], dx, dy) {
    [dx, dy] = [within(dx, -x0, size[0] - x1), within(dy, -y0, size[1] - y1)];
    return [x0 + dx, y0 + dy, x1 + dx, y1 + dy];
  }
  const spanned = (x0, y0, x1, y1) => [Math.min(x0, x1), Math.min(y0, y1), Math.max(x0, x1), Math.max(y0, y1)]
    .map((value, side) => within(value, 0, size[side % 2]));
  const resized = ([x0, y0, x1, y1], dx, dy) => spanned(x0, y0, Math.max(x0 + SMALLEST_BOX, x1 + dx), Math.max(y0 + SMALLEST_BOX, y1 + dy));

  function remove() {
    if (!current) return;
    if (current.item_id) removed.push(current.item_id);
    boxes.splice(boxes.indexOf(current), 1)[0].node.remove();
    current = null;
  }

  function pointAt({ clientX, clientY }) {
    const { left, top, width, height } = view.getBoundingClientRect();
    return [((clientX - left) / width) * size[0], ((clientY - top) / height) * size[1]];
  }

  view.onpointerdown = (down) => {
    if (!may("review")) return;
    down.preventDefault();
    const [x, y] = pointAt(down);
    const held = boxes.find((each) => each.node.contains(down.target));
    const change = down.target.matches(".handle") ? resized : moved;
    current = held ?? { box: [x, y, x, y], label: null, item_id: null };
    if (!held) boxes.push(current);
    const start = current.box;
    view.setPointerCapture(down.pointerId);
    view.onpointermove = (event) => {
      const [toX, toY] = pointAt(event);
      if (Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) < 3) return; // a click
      current.box = held ? change(start, toX - x, toY - y) : spanned(x, y, toX, toY);
      draw();
    };
    view.onlostpointercapture = () => {
      view.onpointermove = null;
      const [x0, y0, x1, y1] = current.box;
      if (!held && Math.min(x1 - x0, y1 - y0) < SMALLEST_BOX) remove();
      current?.node.focus({ preventScroll: true });
    };
    draw();
  };

  view.addEventListener("keydown", (event) => {
    const way = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
    if (["Delete", "Backspace"].includes(event.key)) remove();
    if (!way || !current) return;
    event.preventDefault();
    current.box = (event.shiftKey ? resized : moved)(current.box, ...way.map((sign) => sign * Math.ceil(size[0] / 300)));
    draw();
  });

  const name = status.guard((label) => {
    if (!current) throw new Error("no box is selected; click one first");
    current.label = current.given = label;
    draw();
  });
  const save = status.guard(async () => {
    await call("save_boxes", { photo_id, removed, boxes: boxes.map(({ box, given, item_id }) => ({ box, label: given ?? null, item_id })) });
    await onSaved();
    status.done(`Saved ${count(boxes.length, "box", "boxes")}.`);
  }, "Not saved:");

  draw();
  return [
    may("review") && [
      el(".row", classPicker("Class of the selected box", "Set", name), button("Remove the box", remove), button("Save the boxes", save, "primary")),
      el("p.muted", "Drag to draw a box, or to move one; its corner resizes it. Box every part before you save: " +
        "the finder learns that the rest is ground, and that what you remove is not a part."),
    ],
    view,
  ];
}

async function traysView(status, open) {
  const photos = el(".tiles");
  const more = button("Show more", status.guard(loadMore));
  async function loadMore() {
    const page = await call("tray_photos", { limit: PAGE, offset: photos.children.length });
    photos.append(...page.photos.map(([id, url]) => el("button.tile", { onclick: () => open(id) }, picture(url, "A tray"))));
    more.hidden = photos.children.length >= page.count;
  }
  await loadMore();
  return photos.children.length > 0 ? [photos, el(".row", more)]
    : emptyState("No trays yet", "Tick “Trays” above, and add a photo of parts that are spread out.");
}
