/** Small helpers for pages built from <template> elements. Text is only ever set as text. */

/**
 * @param {string} id
 * @returns {HTMLElement} a copy of the template's one element
 */
export function fromTemplate(id) {
  return document.getElementById(id).content.firstElementChild.cloneNode(true);
}

/**
 * @param {ParentNode} root
 * @param {string} name
 * @returns {HTMLElement} the descendant marked data-part="name"
 */
export function part(root, name) {
  return root.querySelector(`[data-part="${name}"]`);
}

/** Sets an element's text, and hides the element when there is none. */
export function showText(element, text) {
  element.textContent = text;
  element.hidden = !text;
}

/**
 * A translated string, from an element marked data-word="name", with its {slots} filled.
 * @param {string} name
 * @param {Record<string, string | number>} [slots]
 */
export function word(name, slots = {}) {
  const text = document.querySelector(`[data-word="${name}"]`).textContent.trim();
  return text.replace(/\{(\w+)\}/g, (_, slot) => slots[slot]);
}
