// Uploads without leaving the page. A file that is dropped anywhere on the page is sent at once.

async function send(form) {
  const button = byId("send");
  const receipt = byId("receipt");
  if (button.ariaDisabled === "true") return;
  const label = button.textContent;
  Object.assign(button, { ariaDisabled: "true", textContent: button.dataset.busy });
  receipt.replaceChildren();
  const banner = (text) => Object.assign(document.createElement("p"), { className: "banner bad", textContent: text });
  try {
    const response = await fetch(addressOfUpdate(), { method: "POST", body: form });
    const page = parse(await response.text());
    const said = page.querySelector("#receipt .banner") ?? banner(page.querySelector("#gone")?.textContent ?? receipt.dataset.lost);
    receipt.append(said);
    // Clear the choice, because a browser cannot send a chosen file again after it changes on disk.
    byId("files").value = "";
    if (response.ok && form.has("text")) byId("text").value = "";
    update();
    await updating;
    if (response.ok && byId("statement")) byId("statement").open = false;
  } catch {
    byId("files").value = "";
    receipt.append(banner(receipt.dataset.lost));
  }
  Object.assign(button, { ariaDisabled: null, textContent: label });
  receipt.scrollIntoView({ block: "nearest" });
}

document.addEventListener("submit", (event) => {
  event.preventDefault();
  const form = new FormData(event.target);
  // If the box for pasting is closed, the text in it is not meant to be sent.
  if (!byId("paste").open) form.delete("text");
  send(form);
});

const hasFiles = (event) => event.dataTransfer.types.includes("Files") && byId("upload");
document.addEventListener("dragover", (event) => {
  if (!hasFiles(event)) return;
  event.preventDefault();
  document.body.classList.add("dragging");
});
document.addEventListener("dragleave", () => document.body.classList.remove("dragging"));
document.addEventListener("drop", (event) => {
  if (!hasFiles(event)) return;
  event.preventDefault();
  document.body.classList.remove("dragging");
  const form = new FormData();
  for (const file of event.dataTransfer.files) form.append("file", file);
  send(form);
});
