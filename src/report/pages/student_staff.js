// Makes "Previous" and "Next" follow the class page's filters and order, if this student was among
// the rows that it last showed. Otherwise the links keep the order that the server gave them.

function followShownOrder() {
  const order = JSON.parse(sessionStorage.getItem("dropjudge order")) ?? [];
  const address = new URL(location);
  const at = order.indexOf(address.searchParams.get("id"));
  if (at < 0) return;
  for (const [id, student] of [["previous-student", order[at - 1]], ["next-student", order[at + 1]]]) {
    const link = byId(id);
    if (!link) continue;
    address.searchParams.set("id", student);
    Object.assign(link, { href: address, hidden: student === undefined });
    link.querySelector("span").textContent = student ?? "";
  }
}

function showStaffParts() {
  document.title = document.title.replace(/^(! )?/, byId("alarm") ? "! " : "");
  followShownOrder();
}
showStaffParts();
document.addEventListener("updated", showStaffParts);
