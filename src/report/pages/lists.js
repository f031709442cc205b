// Keeps the items of long lists in order, while moving as few elements as possible.

const byId = (id) => document.getElementById(id);
// For each list, its items in the order in which the server sent them. The placeholders in an
// update (see `edition.rs`) refer to this order.
const sentOrder = new WeakMap();
// A page may replace this function, to show a list in a different order.
let shownOrder = (list, items) => items;

function itemsOf(list) {
  if (!sentOrder.has(list)) sentOrder.set(list, [...list.children]);
  return sentOrder.get(list);
}

// Puts a list in order. Only the `changed` items are moved, unless that is not enough.
function arrange(list, changed = new Set()) {
  const wanted = shownOrder(list, itemsOf(list));
  wanted.reduceRight((next, item) => {
    if (changed.has(item) && (item.parentNode !== list || item.nextElementSibling !== next)) list.insertBefore(item, next);
    return item;
  }, null);
  const shown = [...list.children];
  if (wanted.some((item, at) => item !== shown[at])) wanted.forEach((item) => list.append(item));
}
