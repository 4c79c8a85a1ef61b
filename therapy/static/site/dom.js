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

/** Leaves unchanged text alone: replacing it under a finger can cancel the tap. */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** Makes `elements` the children of `parent`, touching nothing if they already are. */
export function setChildren(parent, elements) {
  const same = parent.children.length === elements.length && elements.every((each, index) => parent.children[index] === each);
  if (!same) parent.replaceChildren(...elements);
}

const shown = new WeakMap();

/** Rebuilds the children of `parent` from `items`, but only when `items` have changed. */
export function showList(parent, items, build) {
  const signature = JSON.stringify(items);
  if (shown.get(parent) !== signature) parent.replaceChildren(...items.map(build));
  shown.set(parent, signature);
}

/** A new element with these properties. */
export const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

/** Sets an element's text, and hides the element when there is none. */
export function showText(element, text) {
  setText(element, text);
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

/** Grows a box to its text, so that she never signs words that are scrolled out of sight. */
export function fitToText(box) {
  if (box.matches("textarea") && box.scrollHeight > box.clientHeight) box.style.height = `${box.scrollHeight + 4}px`;
}
