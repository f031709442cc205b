"use strict";
// Search and sorting for the grid, and live updates when the dashboard serves the page.
const byId = (id) => document.getElementById(id);
let sorting = null;

function search() {
  if (!byId("grid")) return;
  const words = byId("search").value.normalize().toLowerCase().split(/\s+/);
  let found = 0;
  for (const row of byId("grid").tBodies[0].rows) {
    const text = row.textContent.toLowerCase();
    row.hidden = !words.every((word) => text.includes(word));
    found += !row.hidden;
  }
  byId("no-match").hidden = found > 0;
}

function sort() {
  const header = sorting && byId(sorting.button)?.parentElement;
  if (!header) return;
  for (const other of header.parentElement.cells) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", sorting.direction > 0 ? "ascending" : "descending");
  const body = byId("grid").tBodies[0];
  const key = (row) => row.cells[header.cellIndex].dataset.key * sorting.direction;
  body.append(...[...body.rows].sort((a, b) => key(a) - key(b)));
}

document.addEventListener("input", search);
document.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (button?.dataset.find) {
    byId("search").value = button.dataset.find;
    byId("search").focus();
    search();
  } else if (button) {
    sorting = { button: button.id, direction: sorting?.button === button.id ? -sorting.direction : 1 };
    sort();
  }
});

// Changes only what differs, so that the focus, the scrolling and a half-typed search survive an update.
function patch(old, fresh) {
  if (old.isEqualNode(fresh) || (old.id === "search" && fresh.id === "search")) return;
  if (old.nodeType !== Node.ELEMENT_NODE || old.nodeName !== fresh.nodeName || old.id !== fresh.id) {
    return old.replaceWith(fresh);
  }
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    if (name === "open") continue;
    if (fresh.hasAttribute(name)) old.setAttribute(name, fresh.getAttribute(name));
    else old.removeAttribute(name);
  }
  const [before, after] = [[...old.childNodes], [...fresh.childNodes]];
  // Matching from the end as well keeps what follows a new section in place.
  const alike = (a, b) => a.nodeName === b.nodeName && a.id === b.id && a.className === b.className;
  let next = null;
  while (before.length !== after.length && before.length && after.length && alike(before.at(-1), after.at(-1))) {
    const [node, previous] = [before.at(-1), before.at(-1).previousSibling];
    patch(before.pop(), after.pop());
    next = node.isConnected ? node : previous ? previous.nextSibling : old.firstChild;
  }
  after.forEach((node, at) => (before[at] ? patch(before[at], node) : old.insertBefore(node, next)));
  before.slice(after.length).forEach((node) => node.remove());
}

async function update() {
  const response = await fetch(`${location.pathname}${location.search}&update=true`);
  if (!response.ok) return;
  const fresh = document.createElement("main");
  fresh.innerHTML = await response.text();
  patch(document.querySelector("main"), fresh);
  sort();
  search();
}

function listen() {
  const pulse = (text, mood) => Object.assign(byId("pulse"), { textContent: text, className: `verdict ${mood}` });
  let events = null;
  let updating = Promise.resolve();
  let isQueued = false;
  // A browser allows few connections to one host, so a hidden tab gives its own up.
  const connect = () => {
    events?.close();
    if (document.hidden) return;
    events = new EventSource(`events?token=${new URLSearchParams(location.search).get("token")}`);
    events.onopen = () => pulse("Live", "good");
    events.onerror = () => pulse("Not connected", "odd");
    events.onmessage = () => {
      if (isQueued) return;
      isQueued = true;
      updating = updating.then(() => ((isQueued = false), update())).catch(() => {});
    };
  };
  document.addEventListener("visibilitychange", connect);
  connect();
}

if ("live" in document.body.dataset) listen();
