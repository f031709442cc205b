// Keeps a served page up to date. Only what differs is changed, so the focus, the scrolling and what was typed stay.
const SET_HERE = ["open", "hidden", "aria-sort", "selected"];
const SILENCE_MS = 50000;
const GRACE_MS = 2000;
const RETRY_MS = 3000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

function patch(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
  } else if (!old.hasAttribute("data-keep") && !old.isEqualNode(fresh)) {
    for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
      if (SET_HERE.includes(name) || old.getAttribute(name) === fresh.getAttribute(name)) continue;
      if (fresh.hasAttribute(name)) old.setAttribute(name, fresh.getAttribute(name));
      else old.removeAttribute(name);
    }
    (old.hasAttribute("data-list") ? patchList : patchChildren)(old, fresh);
  }
  return old;
}

// A node with an id is matched by it. Any other is matched with the next of its kind, up to the next id.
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

function inOwnTime(part) {
  const clock = { hour: "2-digit", minute: "2-digit", second: "2-digit", hourCycle: "h23" };
  const day = { weekday: "short", year: "numeric", month: "short", day: "numeric", timeZoneName: "short" };
  const formats = [clock, { ...day, ...clock }].map((it) => new Intl.DateTimeFormat(document.documentElement.lang, it));
  for (const time of part.querySelectorAll("time")) {
    time.textContent = formats["clock" in time.dataset ? 0 : 1].format(new Date(time.dateTime));
  }
  return part;
}

function parse(html) {
  return inOwnTime(Object.assign(document.createElement("main"), { innerHTML: html }));
}

function addressOfUpdate() {
  const query = new URLSearchParams(location.search);
  query.set("update", "true");
  query.set("since", document.querySelector("[data-edition]")?.dataset.edition ?? "");
  return `${location.pathname}?${query}`;
}

// A click is lost if its target moves between the press and the release.
let released = Promise.resolve();
document.addEventListener("pointerdown", () => {
  released = new Promise((resolve) => {
    for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => setTimeout(resolve), { once: true });
    setTimeout(resolve, GRACE_MS);
  });
});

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

let updating = Promise.resolve();
let isQueued = false;
function update() {
  if (isQueued) return;
  isQueued = true;
  updating = updating.then(() => ((isQueued = false), fetchAndPatch())).catch(() => lose());
}

let events = null;
let upToDateAt = new Date();
let isLive = false;
let silence = null;
let doubt = null;

function showLife(hasLife) {
  byId("pulse").hidden = !hasLife;
  byId("stale").hidden = hasLife || Boolean(byId("gone") && !byId("heading"));
  byId("stale-since").textContent = upToDateAt.toLocaleString(document.documentElement.lang);
}

// A stream also ends now and then by design, so the reader is told only if the next one fails too.
function lose(retryMs = RETRY_MS) {
  if (isLive) upToDateAt = new Date();
  isLive = false;
  events?.close();
  clearTimeout(silence);
  silence = setTimeout(connect, retryMs);
  doubt ??= setTimeout(() => showLife(false), GRACE_MS);
}

// A browser allows few connections to one host, so a hidden tab gives its own up.
function connect() {
  events?.close();
  clearTimeout(silence);
  if (document.hidden) return;
  const expectWord = () => {
    clearTimeout(silence);
    silence = setTimeout(() => ((isLive = false), lose(0)), SILENCE_MS);
  };
  expectWord();
  events = new EventSource(document.body.dataset.events);
  events.onerror = () => {
    // The link may have been ended, which only the page itself can say.
    if (events.readyState === EventSource.CLOSED) update();
    lose(isLive ? 0 : RETRY_MS);
  };
  events.onmessage = ({ data }) => {
    clearTimeout(doubt);
    [doubt, isLive, upToDateAt] = [null, true, new Date()];
    showLife(true);
    expectWord();
    if (data === "changed") update();
  };
}

document.addEventListener("visibilitychange", connect);
addEventListener("pageshow", connect);
inOwnTime(document.body);
