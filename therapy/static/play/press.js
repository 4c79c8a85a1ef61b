/** Buttons that work under a resting palm, where a browser sends no click. */

const PALM_PX = 150;

/** @param {PointerEvent} event */
export function isPalm(event) {
  return Math.max(event.width, event.height) > PALM_PX;
}

/** A click with no pointer behind it: from a keyboard, a switch or a screen reader. */
export function isKeyClick(event) {
  return event.detail === 0 && !event.pointerType;
}

/**
 * Only a touch that began on the button counts, so a finger held from before does nothing.
 * @param {HTMLButtonElement} button
 * @param {(event: Event) => void} handler
 * @param {{atOnce?: boolean}} [options] for a race: answer as the finger lands, not as it lifts
 */
export function onPress(button, handler, { atOnce = false } = {}) {
  let finger = null;
  button.addEventListener("pointerdown", (event) => {
    if (isPalm(event) || event.button !== 0 || button.disabled) return;
    if (atOnce) handler(event);
    else finger = event.pointerId;
  });
  button.addEventListener("pointerup", (event) => {
    if (event.pointerId !== finger) return;
    finger = null;
    const stillOn = button.contains(document.elementFromPoint(event.clientX, event.clientY));
    if (stillOn && !button.disabled) handler(event);
  });
  button.addEventListener("click", (event) => isKeyClick(event) && handler(event));
}
