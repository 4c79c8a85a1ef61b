/** Planning the week: arrow keys between the times, and her place kept while the plan is redrawn. */
const form = document.getElementById("planner");
const STEPS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
const buttonIn = (cell) => cell?.querySelector("button:enabled");
let focusedCell;

// The second half of a double tap would put the next child in the session that the first made.
form.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest(".cell")) event.preventDefault();
});

form.addEventListener("keydown", (event) => {
  const [cell, step] = [event.target.closest(".cell"), STEPS[event.key]];
  if (!cell || !step) return;
  event.preventDefault();
  const rows = [...form.querySelectorAll("[data-row]")];
  let [row, day] = [rows.indexOf(cell.parentElement), [...cell.parentElement.children].indexOf(cell)];
  let next;
  do next = rows[(row += step[0])]?.children[(day += step[1])];
  while (next && !buttonIn(next));
  buttonIn(next)?.focus();
});

form.addEventListener("htmx:beforeSwap", ({ detail }) => {
  focusedCell = document.activeElement.closest(".cell")?.id;
  // She was signed out or locked out meanwhile, and the answer is another page.
  if (new URL(detail.xhr.responseURL).pathname === location.pathname) return;
  detail.shouldSwap = false;
  location.reload();
});

form.addEventListener("htmx:afterSwap", () => {
  buttonIn(document.getElementById(focusedCell))?.focus({ preventScroll: true });
  const said = [...form.querySelectorAll("[data-announce]")].reverse();
  document.getElementById("announced").textContent = said.map((each) => each.textContent).join(" ");
});

for (const failure of ["htmx:sendError", "htmx:responseError"]) {
  form.addEventListener(failure, () => {
    const said = document.getElementById("said");
    said.className = "errorlist";
    said.textContent = document.getElementById("announced").textContent = said.dataset.unsent;
  });
}
