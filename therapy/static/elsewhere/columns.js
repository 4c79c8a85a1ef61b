/** Moves a column past the next ticked one, and keeps the order in the form's hidden field. */
const list = document.querySelector(".column-choices");
const order = document.querySelector("[name=order]");

list.addEventListener("click", (event) => {
  const button = event.target.closest("[data-move]");
  if (!button) return;
  const row = button.closest("li");
  const isUp = button.dataset.move === "up";
  const ticked = [...list.querySelectorAll("li:has(:checked)")];
  const neighbor = ticked[ticked.indexOf(row) + (isUp ? -1 : 1)];
  if (!neighbor) return;
  const top = button.getBoundingClientRect().top;
  neighbor[isUp ? "before" : "after"](row);
  order.value = [...list.children].map((each) => each.dataset.key).join(" ");
  button.focus({ preventScroll: true });
  // The arrow stays under her finger, so that she can tap it again.
  scrollBy(0, button.getBoundingClientRect().top - top);
});
