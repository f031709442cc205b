// Long lists, whose items are moved only where they must be. `edition.rs` is the other half.
const byId = (id) => document.getElementById(id);
const sentOrder = new WeakMap();
// A page may set this, to show a list in an order of its own.
let shownOrder = (list, items) => items;

function itemsOf(list) {
  if (!sentOrder.has(list)) sentOrder.set(list, [...list.children]);
  return sentOrder.get(list);
}

function arrange(list, changed = new Set()) {
  const wanted = shownOrder(list, itemsOf(list));
  wanted.reduceRight((next, item) => {
    if (changed.has(item) && (item.parentNode !== list || item.nextElementSibling !== next)) list.insertBefore(item, next);
    return item;
  }, null);
  const shown = [...list.children];
  if (wanted.some((item, at) => item !== shown[at])) wanted.forEach((item) => list.append(item));
}
