// Sends hand-ins and tries without leaving the page. A file or a folder that is dropped anywhere on
// the page is handed in at once, unless the problem allows tries: then the student chooses a button.

const MIB = 2 ** 20;
// Tools keep thousands of files in such folders, and none of them is the student's work.
const SKIPPED_FOLDERS = /^(\..*|node_modules|__pycache__|venv|target)$/;
const MAX_DROPPED_FILES = 5001;

const banner = (text) => Object.assign(document.createElement("p"), { className: "banner bad", textContent: text });
// The server words each sentence, and leaves gaps such as {size} in it.
const sentence = (name, values = {}) => byId("receipt").dataset[name].replace(/\{(\w+)\}/g, (gap, key) => values[key] ?? gap);

// Posts a form, and shows how much of it has been sent. `fetch` cannot report that.
function post(address, form) {
  const progress = byId("progress");
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.upload.onprogress = ({ loaded, total }) => Object.assign(progress, { max: total, value: loaded, hidden: false });
    request.upload.onload = () => progress.removeAttribute("value");
    request.onload = () => resolve(request);
    request.onerror = request.onabort = reject;
    request.open("POST", `${address}?update=true&lang=${document.documentElement.lang}`);
    request.send(form);
  }).finally(() => (progress.hidden = true));
}

// The server hangs up on an upload that is far too large, and a browser then hides the reply. So the
// size is checked here first.
function refusalOfSize(form) {
  const files = form.getAll("file");
  const { fileMib, uploadMib } = byId("receipt").dataset;
  const inMib = (bytes) => (Math.ceil((bytes / MIB) * 10) / 10).toFixed(1);
  const total = files.reduce((sum, file) => sum + file.size, 0);
  if (total <= uploadMib * MIB) return null;
  const large = files.find((file) => file.size > fileMib * MIB && !/\.zip$/i.test(file.name));
  return large ? sentence("fileTooLarge", { name: large.name, size: inMib(large.size) }) : sentence("tooLarge", { size: inMib(total) });
}

// Returns what to show for a reply. A reply that is none of the portal's pages comes from a proxy.
function nodesOfReply({ status, responseText }) {
  const page = parse(responseText);
  const said = [...(page.querySelector("#receipt")?.children ?? [])];
  if (said.length) return said;
  const gone = page.querySelector("#gone")?.textContent;
  return [banner(gone ?? sentence(status === 413 ? "proxyTooLarge" : "proxyError", { status }))];
}

let isSending = false;
async function send(address, form, button) {
  if (isSending) return;
  const receipt = byId("receipt");
  const isTry = button.id === "try";
  const label = button.textContent;
  isSending = true;
  Object.assign(button, { ariaDisabled: "true", textContent: button.dataset.busy });
  receipt.replaceChildren();
  try {
    const refusal = refusalOfSize(form);
    if (refusal) {
      receipt.append(banner(refusal));
      forgetFiles();
    } else {
      const reply = await post(address, form);
      receipt.append(...nodesOfReply(reply));
      if (!isTry) await afterHandingIn(form, reply.status === 200);
    }
  } catch {
    const canRead = await Promise.all(form.getAll("file").map((file) => file.slice(0, 1).arrayBuffer())).catch(() => false);
    receipt.append(banner(sentence(!canRead ? "fileChanged" : isTry ? "tryLost" : "lost")));
    forgetFiles();
  }
  Object.assign(button, { ariaDisabled: null, textContent: label });
  isSending = false;
  receipt.scrollIntoView({ block: "nearest" });
}

// A browser cannot send a chosen file again after it changes on disk, so the choice is cleared.
function forgetFiles() {
  if (byId("files")) byId("files").value = "";
}

let hasChosenCase = false;
async function afterHandingIn(form, isStored) {
  if (form.has("file")) forgetFiles();
  if (isStored && form.has("text")) {
    byId("text").value = "";
    hasChosenCase = false;
  }
  update();
  await updating;
  if (isStored) for (const part of document.querySelectorAll("#statement, #samples")) part.open = false;
}

// Moves the menu of cases on from a solved case, so that the next paste does not replace it.
document.addEventListener("change", ({ target }) => (hasChosenCase ||= target.id === "paste-name"));
document.addEventListener("updated", () => {
  const menu = byId("paste-name");
  const isDone = (option) => "done" in option.dataset;
  if (!menu?.value || hasChosenCase || byId("text").value || !isDone(menu.selectedOptions[0])) return;
  const options = [...menu.options];
  const next = [...options.slice(menu.selectedIndex), ...options].find((option) => !isDone(option));
  if (next) next.selected = true;
});

document.addEventListener("submit", (event) => {
  event.preventDefault();
  const button = event.submitter ?? byId("send");
  const form = new FormData(event.target);
  // If a box is closed, the text in it is not meant to be sent.
  if (!byId("paste").open) form.delete("text");
  if (!byId("own-input")?.open || button.id !== "try") form.delete("input");
  const address = button.getAttribute("formaction") ?? event.target.getAttribute("action");
  send(address.split("#")[0], form, button);
});

// Adds a dropped file, or the files in a dropped folder, to `files`. Each is named by its path.
async function gather(entry, path, files) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => entry.file(resolve, reject));
    return files.push(new File([file], path));
  }
  const reader = entry.createReader();
  const readMore = () => new Promise((resolve, reject) => reader.readEntries(resolve, reject));
  for (let children; (children = await readMore()).length; ) {
    for (const child of children) {
      if (files.length >= MAX_DROPPED_FILES) return;
      if (child.isFile || !SKIPPED_FOLDERS.test(child.name)) await gather(child, path ? `${path}/${child.name}` : child.name, files);
    }
  }
}

async function droppedFiles(transfer) {
  const entries = [...transfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  if (!entries.some((entry) => entry.isDirectory)) return [...transfer.files];
  // A program's own folder is not part of its files' names. An output's folder may name its case.
  const isProject = entries.length === 1 && "programs" in byId("upload").dataset;
  const files = [];
  for (const entry of entries) await gather(entry, isProject ? "" : entry.name, files);
  return files;
}

const hasFiles = (event) => event.dataTransfer.types.includes("Files") && byId("upload");
document.addEventListener("dragover", (event) => {
  if (!hasFiles(event)) return;
  event.preventDefault();
  document.body.classList.add("dragging");
});
document.addEventListener("dragleave", () => document.body.classList.remove("dragging"));
document.addEventListener("drop", async (event) => {
  if (!hasFiles(event)) return;
  event.preventDefault();
  document.body.classList.remove("dragging");
  const files = await droppedFiles(event.dataTransfer).catch(() => null);
  if (!files) return byId("receipt").replaceChildren(banner(sentence("fileChanged")));
  if (byId("try")) {
    const chosen = new DataTransfer();
    for (const file of files) chosen.items.add(file);
    byId("files").files = chosen.files;
    return byId("try").focus();
  }
  const form = new FormData();
  for (const file of files) form.append("file", file);
  send(byId("upload").getAttribute("action").split("#")[0], form, byId("send"));
});
