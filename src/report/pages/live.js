// Keeps a served page up to date. When the server sends a "changed" event, the page fetches its
// content again and patches only what differs. That keeps the focus, the scroll position and
// anything that was typed. An element marked `data-keep` is never patched.

// The reader or a script sets these attributes, so an update must not reset them.
const KEPT_ATTRIBUTES = ["open", "hidden", "aria-sort", "selected"];
// The server sends an event at least every 20 s. After this long without one, connect again.
const SILENCE_MS = 50000;
const GRACE_MS = 2000;
const RETRY_MS = 3000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

// Changes the node `old` in place so that it matches `fresh`.
function patch(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
  } else if (!old.hasAttribute("data-keep") && !old.isEqualNode(fresh)) {
    for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
      if (KEPT_ATTRIBUTES.includes(name) || old.getAttribute(name) === fresh.getAttribute(name)) continue;
      if (fresh.hasAttribute(name)) old.setAttribute(name, fresh.getAttribute(name));
      else old.removeAttribute(name);
    }
    (old.hasAttribute("data-list") ? patchList : patchChildren)(old, fresh);
  }
  return old;
}

// A fresh node with an id is matched with the old node that has that id. Any other is matched with
// the next old node of the same tag, looking no further than the next node with an id.
function patchChildren(old, fresh) {
  const before = [...old.childNodes];
  const places = new Map(before.map((node, at) => [node.id, at]));
  let from = 0;
  const wanted = [...fresh.childNodes].map((node) => {
    let at = node.id ? places.get(node.id) : from;
    while (!node.id && before[at] && !before[at].id && before[at].nodeName !== node.nodeName) at++;
    if (before[at]?.nodeName !== node.nodeName || before[at].id !== node.id) return node;
    from = Math.max(from, at + 1);
    return patch(before[at], node);
  });
  const kept = new Set(wanted);
  before.filter((node) => !kept.has(node)).forEach((node) => node.remove());
  wanted.reduce((place, node) => (node === place ? place.nextSibling : (old.insertBefore(node, place), place)), old.firstChild);
}

// Patches a long list, in which a template element stands for a run of unchanged items.
function patchList(list, fresh) {
  const before = itemsOf(list);
  const named = new Map(before.filter((item) => item.id).map((item) => [item.id, item]));
  const changed = new Set();
  const items = [...fresh.children].flatMap((item) => {
    if (item.nodeName === "TEMPLATE") return before.slice(+item.dataset.from, +item.dataset.to);
    const now = named.has(item.id) ? patch(named.get(item.id), item) : item;
    changed.add(now);
    return [now];
  });
  const kept = new Set(items);
  before.filter((item) => !kept.has(item)).forEach((item) => item.remove());
  sentOrder.set(list, items);
  arrange(list, changed);
}

// Rewrites each time element in the reader's own time zone, unless the course has set one.
function localiseTimes(part) {
  const clock = { hour: "2-digit", minute: "2-digit", second: "2-digit", hourCycle: "h23" };
  const day = { weekday: "short", year: "numeric", month: "short", day: "numeric", timeZoneName: "short" };
  const formats = [clock, { ...day, ...clock }].map((it) => new Intl.DateTimeFormat(document.documentElement.lang, it));
  for (const time of part.querySelectorAll("time:not([data-course-time])")) {
    time.textContent = formats["clock" in time.dataset ? 0 : 1].format(new Date(time.dateTime));
  }
  // A sentence may quote a time too. It is rewritten likewise, so that a page has one time zone.
  if (!part.querySelector("time") || part.querySelector("time[data-course-time]")) return part;
  const quoted = /(\d{4}-\d\d-\d\d) (\d\d:\d\d:\d\d) ([+-]\d\d:\d\d)/g;
  const texts = [...part.querySelectorAll("p.quiet, small")].flatMap((it) => [...it.childNodes]);
  for (const text of texts.filter((node) => node.nodeType === Node.TEXT_NODE)) {
    text.data = text.data.replace(quoted, (written, day, time, offset) => {
      const moment = new Date(`${day}T${time}${offset}`);
      return isNaN(moment) ? written : formats[1].format(moment);
    });
  }
  return part;
}

function parse(html) {
  return localiseTimes(Object.assign(document.createElement("main"), { innerHTML: html }));
}

function addressOfUpdate() {
  const query = new URLSearchParams(location.search);
  query.set("update", "true");
  // Another tab may have switched the language, and an update must match the rest of this page.
  if (document.querySelector(".language")) query.set("lang", document.documentElement.lang);
  query.set("since", document.querySelector("[data-edition]")?.dataset.edition ?? "");
  return `${location.pathname}?${query}`;
}

// An update waits while the pointer is down, because a click is lost if its target moves between
// the press and the release.
let released = Promise.resolve();
document.addEventListener("pointerdown", () => {
  released = new Promise((resolve) => {
    for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => setTimeout(resolve), { once: true });
    setTimeout(resolve, GRACE_MS);
  });
});

// Updates the page when a deadline passes.
let nextChange = null;
function updateWhenTimeIsUp() {
  clearTimeout(nextChange);
  const waits = [...document.querySelectorAll("[data-changes-in]")].map((it) => +it.dataset.changesIn + 1);
  nextChange = setTimeout(update, Math.min(...waits, LONGEST_TIMER_MS));
}

async function fetchAndPatch() {
  const response = await fetch(addressOfUpdate());
  if (!response.ok && response.status !== 404) throw new Error(response.statusText);
  const fresh = parse(await response.text());
  await released;
  const focused = document.activeElement;
  patch(document.querySelector("main"), fresh);
  if (focused.isConnected && document.activeElement !== focused) focused.focus({ preventScroll: true });
  updateWhenTimeIsUp();
  document.dispatchEvent(new Event("updated"));
}

// Updates run one at a time, and at most one more waits its turn.
let updating = Promise.resolve();
let isQueued = false;
function update() {
  if (isQueued) return;
  isQueued = true;
  updating = updating.then(() => ((isQueued = false), fetchAndPatch())).catch(() => reconnectLater());
}

let events = null;
let upToDateAt = new Date();
let isLive = false;
let reconnectTimer = null;
let staleTimer = null;

function showConnection(isConnected) {
  byId("pulse").hidden = !isConnected;
  byId("stale").hidden = isConnected || Boolean(byId("gone") && !byId("heading"));
  byId("stale-since").textContent = upToDateAt.toLocaleString(document.documentElement.lang);
}

// Closes the event stream and connects again after a delay. The server also ends streams on
// purpose, so the reader is warned only if the next one does not start within GRACE_MS.
function reconnectLater(retryMs = RETRY_MS) {
  if (isLive) upToDateAt = new Date();
  isLive = false;
  events?.close();
  clearTimeout(reconnectTimer);
  reconnectTimer = setTimeout(connect, retryMs);
  staleTimer ??= setTimeout(() => showConnection(false), GRACE_MS);
}

// Opens the event stream. A browser allows few connections to one host, so a hidden tab closes its
// stream until it is visible again.
function connect() {
  events?.close();
  clearTimeout(reconnectTimer);
  if (document.hidden) return;
  const expectNextEvent = () => {
    clearTimeout(reconnectTimer);
    reconnectTimer = setTimeout(() => ((isLive = false), reconnectLater(0)), SILENCE_MS);
  };
  expectNextEvent();
  events = new EventSource(document.body.dataset.events);
  events.onerror = () => {
    // The stream was refused, perhaps because the link was ended. Fetch the page, which says why.
    if (events.readyState === EventSource.CLOSED) update();
    reconnectLater(isLive ? 0 : RETRY_MS);
  };
  events.onmessage = ({ data }) => {
    clearTimeout(staleTimer);
    staleTimer = null;
    isLive = true;
    upToDateAt = new Date();
    showConnection(true);
    expectNextEvent();
    if (data === "changed") update();
  };
}

document.addEventListener("visibilitychange", connect);
addEventListener("pageshow", connect);
localiseTimes(document.body);
