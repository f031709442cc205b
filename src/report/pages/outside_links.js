// Inside the frame of Moodle or Canvas, a statement's link to another site opens in a new tab,
// because most sites refuse to be shown in a frame.

document.addEventListener("click", ({ target }) => {
  const link = target.closest(".prose a");
  if (link && window.top !== window && link.origin !== location.origin) link.target = "_blank";
});
