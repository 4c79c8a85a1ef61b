/** Offers the chosen activity's measures. The one she picks decides the goal's unit. */

const { source, measured_by: activity, screen_measure: select, measure } = document.querySelector(".builder").elements;
const { chosen, by_activity: byActivity } = JSON.parse(document.getElementById("offers").textContent);
const offers = () => (source.value === "screen" && byActivity[activity.value]) || [];

function fill(wanted) {
  select.replaceChildren(...offers().map(({ key, text }) => new Option(text, key, false, key === wanted)));
  setUnit();
}

function setUnit() {
  const offer = offers().find(({ key }) => key === select.value);
  if (offer) measure.value = offer.measure;
  else if (measure.value === "reaction") measure.value = "accuracy";
}

for (const field of [source, activity]) field.addEventListener("change", () => fill(select.value));
select.addEventListener("change", setUnit);
fill(chosen);
