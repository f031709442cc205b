// Sends a form without leaving the page, and shows the server's reply.

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.matches("[data-action]")) return;
  event.preventDefault();
  if (form.dataset.confirm && !confirm(form.dataset.confirm)) return;
  if (form.isSending) return;
  form.isSending = true;
  const said = form.closest("section").querySelector(".said");
  const show = (kind, textContent) => {
    said.replaceChildren(Object.assign(document.createElement("p"), { className: `banner ${kind}`, textContent }));
    said.scrollIntoView({ block: "nearest" });
  };
  try {
    const response = await fetch(form.getAttribute("action"), { method: "POST", body: new URLSearchParams(new FormData(form)) });
    show(response.ok ? "good" : "bad", (await response.text()).trim());
    if (response.ok) form.reset();
    update();
  } catch {
    show("bad", "The daemon did not answer. Reload the page to see whether this was done.");
  }
  form.isSending = false;
});
