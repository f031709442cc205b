// Reveals the link back to the class page, shows the case that the address names, and handles the
// "Copy link" button.

if (location.search === "?from=class") document.getElementById("to-class").hidden = false;

// A case may be folded, or may have nothing to show. In the second event its problem is shown.
function showCaseInAddress() {
  const anchor = location.hash.slice(1);
  const target = anchor.startsWith("p-") && (document.getElementById(anchor) ?? document.getElementById(anchor.split("/")[0]));
  if (!target) return;
  target.closest("details")?.setAttribute("open", "");
  target.scrollIntoView();
}
showCaseInAddress();
addEventListener("hashchange", showCaseInAddress);

document.addEventListener("click", async ({ target }) => {
  if (target.id !== "copy") return;
  const link = document.getElementById("link");
  link.select();
  // Browsers offer navigator.clipboard only over TLS, or on localhost.
  if (navigator.clipboard) await navigator.clipboard.writeText(link.value);
  else document.execCommand("copy");
  target.textContent = target.dataset.done;
});
