/**
 * Copies a button's data-copy text, and tells its data-record address, which writes to the audit trail.
 * The clipboard API needs HTTPS; selecting and copying does not.
 */
import { element } from "../site/dom.js";
import { requestJson } from "../site/network.js";

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-copy]");
  if (!button) return;
  const box = element("textarea", { value: button.dataset.copy, readOnly: true, className: "unseen" });
  button.after(box);
  box.select();
  const copied = document.execCommand("copy");
  box.remove();
  button.focus();
  if (!copied) return;
  // With no network, the trail still has the opening of the page.
  if (button.dataset.record) requestJson(button.dataset.record, {}).catch(() => {});
  button.dataset.label ??= button.textContent;
  button.textContent = `✓ ${button.dataset.copied}`;
  setTimeout(() => (button.textContent = button.dataset.label), 2000);
});
