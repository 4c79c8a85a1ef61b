// Choosing an edition sets what suits it. She can change either afterwards.
const form = /** @type {HTMLFormElement} */ (document.querySelector("[data-first-day]"));
const [notes, start] = ["notes", "start"].map(
  (name) => /** @type {HTMLInputElement} */ (form.elements.namedItem(name)),
);
let startBeforeDischarge = start.value;

form.addEventListener("change", ({ target }) => {
  if (target === start) startBeforeDischarge = start.value;
  if (!(target instanceof HTMLInputElement) || target.name !== "edition") return;
  notes.checked = target.value === "clinical";
  start.value = target.value === "discharge" ? form.dataset.firstDay ?? "" : startBeforeDischarge;
});
