// Searching, filtering and sorting for the class page. These choices are kept in the address, so
// that a view can be bookmarked. They are also saved in sessionStorage with the scroll position,
// for when another page links back here with "#back".

const KINDS = ["verdict", "case", "mistake", "section", "status"];
const STORAGE_KEY = `dropjudge ${location.pathname}`;
// `student_staff.js` reads this, to step through the students in the order that is shown here.
const ORDER_KEY = "dropjudge order";
const state = { search: "", filters: {}, sort: null };
const tagsOf = (row) => row.dataset.tags.split("\t");

shownOrder = (list, items) => {
  const header = list.id === "rows" && state.sort && byId(state.sort.button)?.parentElement;
  if (!header) return items;
  if (state.sort.button === "sort-name") {
    const { compare } = new Intl.Collator(undefined, { numeric: true });
    const named = items.map((row) => [row.cells[0].querySelector("small")?.textContent ?? "", row]);
    // Students with no name come last in either direction.
    return named.sort(([a], [b]) => !a - !b || compare(a, b) * state.sort.direction).map(([, row]) => row);
  }
  const key = (row, at) => (header.cellIndex ? +row.cells[header.cellIndex].dataset.key : at) * state.sort.direction;
  return items.map((row, at) => [key(row, at), row]).sort((a, b) => a[0] - b[0]).map(([, row]) => row);
};

// Returns the page's query with the present choices, as in "token=…&verdict=WA&sort=-total".
function queryOfState() {
  const query = new URLSearchParams(location.search);
  const sort = state.sort && state.sort.button.replace("sort-", state.sort.direction > 0 ? "" : "-");
  for (const [name, value] of [["search", state.search], ...KINDS.map((kind) => [kind, state.filters[kind]]), ["sort", sort]]) {
    query.delete(name);
    if (value) query.set(name, value);
  }
  return query.toString();
}

function readState(text) {
  const query = new URLSearchParams(text);
  const [, minus, column] = /^(-?)(.+)$/.exec(query.get("sort") ?? "") ?? [];
  state.search = query.get("search") ?? "";
  state.filters = Object.fromEntries(KINDS.map((kind) => [kind, query.get(kind)]));
  state.sort = column ? { button: `sort-${column}`, direction: minus ? -1 : 1 } : null;
}

function showAddress() {
  const query = queryOfState();
  const hash = location.hash === "#back" ? "" : location.hash;
  const address = location.pathname + (query && `?${query}`) + hash;
  if (address !== location.pathname + location.search + location.hash) history.replaceState(null, "", address);
}

// While the rows are filtered by a case, their links lead to that case on the student's page.
function showLinks() {
  const chosen = state.filters.case ?? "";
  const [problem, ...path] = chosen.split("/");
  // This must encode a name exactly as `url_encoded` does on the server.
  const encoded = (name) => encodeURIComponent(name).replace(/[!'()*]/g, (it) => `%${it.charCodeAt(0).toString(16).toUpperCase()}`);
  const problemHash = `#p-${encoded(problem)}`;
  for (const link of byId("rows").querySelectorAll(chosen ? "tr:not([hidden]) a" : "a[data-plain]")) {
    const address = new URL((link.dataset.plain ??= link.href));
    if (chosen && ["", problemHash].includes(address.hash)) {
      address.hash = `${problemHash}/${encoded(path.join("/"))}`;
      if (address.searchParams.has("token")) address.searchParams.set("case", chosen);
    }
    link.href = address;
    if (!chosen) delete link.dataset.plain;
  }
}

function showSort() {
  const sorted = state.sort && byId(state.sort.button);
  for (const part of byId("grid").tHead.querySelectorAll("th, button")) {
    const name = part.matches("th") ? "aria-sort" : "data-sorted";
    if (sorted && part.contains(sorted)) part.setAttribute(name, state.sort.direction > 0 ? "ascending" : "descending");
    else part.removeAttribute(name);
  }
  arrange(byId("rows"));
}

// Fills each filter's menu with the tags that the rows have, and the number of rows for each.
function showChoices() {
  const counts = new Map(KINDS.filter((kind) => state.filters[kind]).map((kind) => [`${kind}:${state.filters[kind]}`, 0]));
  for (const row of byId("rows").rows) for (const tag of new Set(tagsOf(row))) counts.set(tag, (counts.get(tag) ?? 0) + 1);
  for (const kind of KINDS) {
    const select = byId(`by-${kind}`);
    const values = [...counts.keys()].filter((tag) => tag.startsWith(`${kind}:`)).map((tag) => tag.slice(kind.length + 1));
    values.sort((a, b) => a.localeCompare(b, undefined, { numeric: true }));
    values.forEach((value, at) => {
      const option = select.options[at + 1] ?? select.appendChild(new Option());
      const text = `${value} (${counts.get(`${kind}:${value}`)})`;
      if (option.text !== text) Object.assign(option, { value, text });
    });
    select.length = values.length + 1;
    select.hidden = values.length === 0;
    if (select.value !== (state.filters[kind] ?? "")) select.value = state.filters[kind] ?? "";
  }
}

// Whether a row matches one word of the search. A verdict's code such as "wa" matches that verdict,
// and matches a name only as a whole word, so that it does not find "Edward".
function matchesWord(row, word) {
  const name = [...row.cells[0].querySelectorAll("a:not(.verdict), small")].map((it) => it.textContent.toLowerCase()).join(" ");
  if (byId("filters").dataset.verdicts.split(" ").includes(word.toUpperCase())) {
    return tagsOf(row).includes(`verdict:${word.toUpperCase()}`) || name.split(" ").includes(word);
  }
  const others = tagsOf(row).filter((tag) => !tag.startsWith("verdict:")).map((tag) => tag.slice(tag.indexOf(":") + 1));
  return [name, ...others].some((text) => text.toLowerCase().includes(word));
}

function showRows() {
  const words = state.search.normalize().toLowerCase().split(/\s+/).filter(Boolean);
  const tags = KINDS.filter((kind) => state.filters[kind]).map((kind) => `${kind}:${state.filters[kind]}`);
  const rows = [...byId("rows").rows];
  for (const row of rows) row.hidden = !(tags.every((tag) => tagsOf(row).includes(tag)) && words.every((word) => matchesWord(row, word)));
  const shown = rows.filter((row) => !row.hidden).length;
  const isFiltered = words.length + tags.length > 0;
  byId("shown").textContent = isFiltered ? `${shown} of ${rows.length}` : "";
  byId("clear").hidden = !isFiltered;
  byId("no-match").hidden = shown > 0;
}

function show() {
  document.title = document.title.replace(/^(! )?/, byId("alarm") ? "! " : "");
  if (!byId("grid")) return;
  if (byId("search").value !== state.search) byId("search").value = state.search;
  showSort();
  showChoices();
  showRows();
  showLinks();
}

function showFromTheTop() {
  showAddress();
  show();
  byId("sheet")?.scrollTo({ top: 0 });
}

document.addEventListener("input", ({ target }) => {
  if (!target.closest("#filters")) return;
  if (target.id === "search") state.search = target.value;
  else state.filters[target.id.replace("by-", "")] = target.value;
  showFromTheTop();
});
document.addEventListener("click", (event) => {
  const { id, dataset } = event.target.closest("button, [data-filter]") ?? {};
  if (id?.startsWith("sort-")) {
    state.sort = { button: id, direction: state.sort?.button === id ? -state.sort.direction : 1 };
  } else if (id === "clear" || dataset?.filter) {
    Object.assign(state, { search: "", filters: dataset.filter ? { [dataset.filter]: dataset.value } : {} });
    event.preventDefault();
    byId(dataset.filter ? `by-${dataset.filter}` : "search")?.focus({ preventScroll: true });
  } else return;
  showFromTheTop();
  if (dataset.filter) byId("students")?.scrollIntoView();
});
document.addEventListener("updated", show);

addEventListener("pagehide", () => {
  const place = { page: scrollY, top: byId("sheet")?.scrollTop, left: byId("sheet")?.scrollLeft };
  sessionStorage.setItem(STORAGE_KEY, JSON.stringify({ query: queryOfState(), place }));
  const shown = [...(byId("rows")?.rows ?? [])].filter((row) => !row.hidden);
  sessionStorage.setItem(ORDER_KEY, JSON.stringify(shown.map((row) => decodeURIComponent(row.id.slice("s-".length)))));
});
// This runs after the browser has restored the form fields itself, so the address wins.
addEventListener("pageshow", () => {
  history.scrollRestoration = "manual";
  let saved = null;
  try {
    saved = JSON.parse(sessionStorage.getItem(STORAGE_KEY));
  } finally {
    readState(location.hash === "#back" && saved ? saved.query : location.search);
    showAddress();
    show();
  }
  if (location.hash || saved?.query !== queryOfState()) return;
  scrollTo(0, saved.place.page);
  byId("sheet")?.scrollTo(saved.place.left, saved.place.top);
});
