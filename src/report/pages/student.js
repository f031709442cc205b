if (location.search === "?from=class") document.getElementById("to-class").hidden = false;
document.addEventListener("click", async ({ target }) => {
  if (target.id !== "copy") return;
  const link = document.getElementById("link");
  link.select();
  // Browsers offer the clipboard only over TLS, or on this machine.
  if (navigator.clipboard) await navigator.clipboard.writeText(link.value);
  else document.execCommand("copy");
  target.textContent = target.dataset.done;
});
