// Searching, filtering and sorting for the class page. These choices and the scroll position are
// saved in sessionStorage, so that they are still there after a visit to another page.

const KINDS = ["verdict", "case", "mistake", "section", "status"];
const STORAGE_KEY = `dropjudge ${location.pathname}`;
const state = { search: "", filters: {}, sort: null, place: null };
const tagsOf = (row) => row.dataset.tags.split("\t");

shownOrder = (list, items) => {
  const header = list.id === "rows" && state.sort && byId(state.sort.button)?.parentElement;
  if (!header) return items;
  const key = (row, at) => (header.cellIndex ? +row.cells[header.cellIndex].dataset.key : at) * state.sort.direction;
  return items.map((row, at) => [key(row, at), row]).sort((a, b) => a[0] - b[0]).map(([, row]) => row);
};

function showSort() {
  const sorted = state.sort && byId(state.sort.button)?.parentElement;
  for (const header of byId("grid").tHead.rows[0].cells) {
    if (header === sorted) header.setAttribute("aria-sort", state.sort.direction > 0 ? "ascending" : "descending");
    else header.removeAttribute("aria-sort");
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
}

function showFromTheTop() {
  show();
  byId("sheet")?.scrollTo({ top: 0 });
}

document.addEventListener("input", ({ target }) => {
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
  state.place = { page: scrollY, top: byId("sheet")?.scrollTop, left: byId("sheet")?.scrollLeft };
  sessionStorage.setItem(STORAGE_KEY, JSON.stringify(state));
});
// This runs after the browser has restored the form fields itself, so the saved state wins.
addEventListener("pageshow", () => {
  history.scrollRestoration = "manual";
  try {
    Object.assign(state, JSON.parse(sessionStorage.getItem(STORAGE_KEY)));
  } finally {
    show();
  }
  if (state.place) scrollTo(0, state.place.page);
  if (state.place) byId("sheet")?.scrollTo(state.place.left, state.place.top);
});
