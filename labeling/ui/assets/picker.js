// Getting photos from the user: chosen, dropped, pasted or taken with a camera.
// A picked photo is {file, name}, where the name keeps the folders below the chosen one.

const PHOTO_TYPES = "image/*,.heic,.heif,.avif,.tif,.tiff";
const SOURCE_TYPES = ".zip,.tm,.csv,.tsv,.txt,.xlsx,.xlsm,.xls,.ods,.json,.jsonl,.xml,.yaml,.yml,.names,.parquet";
const UPLOADS_AT_ONCE = 4;
const loose = (files) => [...files].map((file) => ({ file, name: file.name }));

function picker({ prompt, several = false, folders = false, onPick }) {
  const pick = (photos) => photos.length > 0 && onPick(several ? photos : photos.slice(0, 1));
  const chooser = (options, toPhotos) =>
    el("input", {
      type: "file", hidden: true, ...options,
      onchange({ target }) {
        pick(toPhotos([...target.files]));
        target.value = "";
      },
    });
  const files = chooser({ accept: folders ? `${PHOTO_TYPES},${SOURCE_TYPES}` : PHOTO_TYPES, multiple: several }, loose);
  const folder = folders && chooser({ webkitdirectory: true }, (all) =>
    all.map((file) => ({ file, name: file.webkitRelativePath.replace(/^[^/]*\//, "") })));

  // Browsers give a live camera only to HTTPS and to this machine. A phone's own camera app always works.
  const phoneCamera = !navigator.mediaDevices && chooser({ accept: "image/*", capture: "environment" }, loose);
  const zone = el(".dropzone", el("p", prompt), files, folder, phoneCamera, el(".row",
    button(several ? "Choose photos" : "Choose a photo", () => files.click(), "primary"),
    folder && button("Choose a folder", () => folder.click()),
    button("Use the camera", () => (phoneCamera ? phoneCamera.click() : openCamera(pick)))));
  zone.ondragover = (event) => {
    event.preventDefault();
    zone.classList.add("over");
  };
  zone.ondragleave = () => zone.classList.remove("over");
  zone.ondrop = async (event) => {
    event.preventDefault();
    zone.classList.remove("over");
    pick(await dropped(event.dataTransfer));
  };
  return zone;
}

function onPaste(onPick) {
  document.addEventListener("paste", ({ clipboardData }) => {
    if (isShown() && clipboardData.files.length > 0) onPick(loose(clipboardData.files));
  });
}

async function dropped(transfer) {
  const entries = [...transfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  if (!entries.some((entry) => entry.isDirectory)) return loose(transfer.files);
  const photos = (await Promise.all(entries.map(filesBelow))).flat();
  // One folder is where the classes are; several folders are the classes.
  const outer = entries.length === 1 ? /^\/[^/]*\// : /^\//;
  return photos.map(({ file, name }) => ({ file, name: name.replace(outer, "") }));
}

async function filesBelow(entry) {
  if (entry.isFile) return [{ file: await new Promise((...on) => entry.file(...on)), name: entry.fullPath }];
  const reader = entry.createReader();
  const children = [];
  for (let part; (part = await new Promise((...on) => reader.readEntries(...on))).length > 0; ) children.push(...part);
  return (await Promise.all(children.map(filesBelow))).flat();
}

async function openCamera(onPick) {
  let stream;
  try {
    stream = await navigator.mediaDevices.getUserMedia({ video: { facingMode: "environment", width: 1920 } });
  } catch {
    return showDialog(el("p", "No camera is available. Allow this page to use it, or choose a photo instead."));
  }
  // Not mirrored, or markings would read backwards.
  const video = el("video", { srcObject: stream, autoplay: true, playsInline: true, muted: true });
  const shutter = button("Take the photo", () => {
    const canvas = el("canvas", { width: video.videoWidth, height: video.videoHeight });
    canvas.getContext("2d").drawImage(video, 0, 0);
    canvas.toBlob((blob) => onPick(loose([new File([blob], "camera.jpg")])), "image/jpeg", 0.95);
    dialog.close();
  }, "primary");
  shutter.disabled = true;
  video.onplaying = () => {
    shutter.disabled = false;
    shutter.focus();
  };
  const dialog = showDialog(video, el(".row", shutter));
  dialog.addEventListener("close", () => stream.getTracks().forEach((track) => track.stop()));
}

const uploadLimit = () => window.gradio_config.max_file_size;
const isTooLarge = (file) => file.size > uploadLimit();

/** Upload picked photos. Returns them as {path, name}, and the causes for those that failed. */
async function uploadAll(picked, status) {
  const photos = [];
  const failed = {};
  for (let start = 0; start < picked.length; start += UPLOADS_AT_ONCE) {
    status.working("Uploading", start, picked.length);
    const paths = await Promise.all(picked.slice(start, start + UPLOADS_AT_ONCE).map(({ file }) =>
      !isTooLarge(file) && upload(file).then((sent) => sent?.path, () => null)));
    paths.forEach((path, offset) => {
      const { name, file } = picked[start + offset];
      if (path) photos.push({ path, name }), uploadedFiles.set(photos.at(-1), file);
      else failed[name] = isTooLarge(file) ? `over ${uploadLimit() / 2 ** 20} MB; use the command line` : "the upload failed; check the connection";
    });
  }
  if (photos.length === 0) throw new Error(Object.values(failed)[0]);
  return { photos, failed };
}
