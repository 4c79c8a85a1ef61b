/** A level fills in the set-up form, and the form lights the level that it matches. */
const form = document.getElementById("set-up");
/** @type {{number: number, settings: Record<string, any>, pace: string}[]} */
const ladder = JSON.parse(document.getElementById("ladder").textContent);
const buttons = [...document.querySelectorAll("[data-level]")];
const seats = [...form.querySelectorAll('[name^="seat_"]')];

const code = (value) => String(value ?? "all");
const taken = () => seats.filter(({ value }) => value);
const computers = () => seats.filter(({ value }) => value === "computer");

function choose({ settings: { players, ...settings }, pace }) {
  for (const [name, value] of Object.entries(settings)) form.elements[name].value = code(value);
  if (pace) form.elements.pace.value = pace;
  // The computer takes or gives up seats. People keep theirs.
  while (taken().length < players) seats.find(({ value }) => !value).value = "computer";
  while (taken().length > players && computers().length) computers().at(-1).value = "";
  form.dispatchEvent(new Event("change", { bubbles: true }));
}

function matches({ settings: { players, ...settings }, pace }) {
  return (
    Object.entries(settings).every(([name, value]) => form.elements[name].value === code(value)) &&
    (!players || players === taken().length) &&
    (!pace || !computers().length || form.elements.pace.value === pace)
  );
}

function showLevel() {
  const index = ladder.findIndex(matches);
  buttons.forEach((button, each) => button.setAttribute("aria-pressed", each === index));
  document.getElementById("own-settings").hidden = index >= 0;
}

buttons.forEach((button, index) => button.addEventListener("click", () => choose(ladder[index])));
// On the document, so that the form has put its own choices right first.
document.addEventListener("change", showLevel);
showLevel();
