// Reveals the link back to the class page, and handles the "Copy link" button.

if (location.search === "?from=class") document.getElementById("to-class").hidden = false;
document.addEventListener("click", async ({ target }) => {
  if (target.id !== "copy") return;
  const link = document.getElementById("link");
  link.select();
  // Browsers offer navigator.clipboard only over TLS, or on localhost.
  if (navigator.clipboard) await navigator.clipboard.writeText(link.value);
  else document.execCommand("copy");
  target.textContent = target.dataset.done;
});
