// Puts a Copy button above each sample, and above each block of code in the statement.

function addCopyButtons() {
  for (const block of document.querySelectorAll(".prose pre, pre.whole")) {
    if (block.previousElementSibling?.matches(".copy-button")) continue;
    const button = Object.assign(document.createElement("button"), { type: "button", className: "copy-button" });
    button.textContent = byId("heading").dataset.copy;
    block.before(button);
  }
}

// The newer clipboard interface works only over HTTPS, and a portal may be served without it.
document.addEventListener("click", ({ target }) => {
  if (!target.matches(".copy-button")) return;
  const block = target.nextElementSibling;
  getSelection().selectAllChildren(block);
  const supplyText = (event) => {
    event.clipboardData.setData("text/plain", block.textContent);
    event.preventDefault();
  };
  document.addEventListener("copy", supplyText, { once: true });
  if (!document.execCommand("copy")) return document.removeEventListener("copy", supplyText);
  getSelection().removeAllRanges();
  target.textContent = byId("heading").dataset.copied;
  setTimeout(() => (target.textContent = byId("heading").dataset.copy), 1500);
});

addCopyButtons();
document.addEventListener("updated", addCopyButtons);
