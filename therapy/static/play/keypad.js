import { onPress } from "./press.js";

/**
 * Collects digits from a keypad's buttons, or from a keyboard while the focus is in `panel`.
 * @param {HTMLElement} panel
 * @param {{most: number, onChange: (digits: string) => void,
 *   onEnter: (digits: string, event: Event) => void}} options
 * @returns {() => void} clears the digits
 */
export function attachKeypad(panel, { most, onChange, onEnter }) {
  let digits = "";
  const set = (next) => onChange((digits = next.slice(0, most)));

  function take(key, event) {
    if (key === "Backspace") set(digits.slice(0, -1));
    else if (/^\d$/.test(key)) set(digits + key);
    else if (key === "Enter" && digits) {
      const entered = digits;
      onEnter(entered, event);
      set("");
    }
  }

  for (const button of panel.querySelectorAll("[data-key]")) {
    onPress(button, (event) => take(button.dataset.key, event));
  }
  panel.addEventListener("keydown", (event) => {
    const pressesAButton = event.key === "Enter" && event.target.matches("button");
    if (!pressesAButton) take(event.key, event);
  });
  return () => set("");
}
