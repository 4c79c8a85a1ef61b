/**
 * An iPad lays its keyboard over the page. This tells the stylesheet how much is covered, so that
 * bottom bars rise above it, and then keeps the focused field clear of those bars.
 */
const LEAST_KEYBOARD = 40;
const root = document.documentElement;
const view = visualViewport;

function measure() {
  // A pinch also shrinks the view.
  const open = view.scale < 1.01 && root.clientHeight - view.height > LEAST_KEYBOARD;
  const below = Math.max(0, root.clientHeight - view.height - view.offsetTop);
  root.style.setProperty("--keyboard", `${open ? below : 0}px`);
}

function reveal() {
  measure();
  const field = document.activeElement;
  if (field?.matches("textarea, input:not([type=checkbox], [type=radio])")) field.scrollIntoView({ block: "nearest" });
}

view.addEventListener("scroll", measure);
view.addEventListener("resize", reveal);
