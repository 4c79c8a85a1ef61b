/** Offers the levels of whichever activity logs the goal, by name. */
const field = document.getElementById("goal-level");
const { measured_by: activity, min_level: level } = field.closest("form").elements;
/** @type {Record<string, string[]>} by activity id */
const ladders = JSON.parse(document.getElementById("ladders").textContent);
const anyLevel = level.options[0];

function offerLevels() {
  const names = ladders[activity?.value ?? field.dataset.activity] ?? [];
  const chosen = Number(level.value) <= names.length ? level.value : "";
  level.replaceChildren(anyLevel, ...names.map((name, index) => new Option(name, index + 1)));
  level.value = chosen;
  field.hidden = !names.length;
}

activity?.addEventListener("input", offerLevels);
offerLevels();
