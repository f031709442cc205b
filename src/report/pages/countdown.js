// Counts down the time that is left on a timed problem. The server says how much is left, so a wrong
// clock on the student's computer does not matter.

let countdowns = [];
function readCountdowns() {
  countdowns = [...document.querySelectorAll("[data-countdown]")].map((it) => [it, Date.now() + +it.dataset.countdown]);
}

function showCountdowns() {
  const twoDigits = (number) => String(Math.floor(number) % 60).padStart(2, "0");
  for (const [element, end] of countdowns) {
    const seconds = Math.max(0, (end - Date.now()) / 1000);
    element.textContent = `${Math.floor(seconds / 3600)}:${twoDigits(seconds / 60)}:${twoDigits(seconds)}`;
  }
}

readCountdowns();
document.addEventListener("updated", readCountdowns);
setInterval(showCountdowns, 250);
