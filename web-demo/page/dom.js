// Elements are made here, from text and never from markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/**
 * @template {HTMLElement} [Kind=HTMLElement]
 * @param {string} selector
 * @param {ParentNode} root
 */
export function find(selector, root = document) {
  return /** @type {Kind} */ (root.querySelector(selector));
}

/** @param {number} number */
export function figure(number) {
  return number.toLocaleString("en");
}

/**
 * The start of a text, not ending inside a surrogate pair.
 * @param {string} text
 * @param {number} length
 */
export function head(text, length) {
  return text.slice(0, (text.codePointAt(length - 1) ?? 0) > 0xffff ? length + 1 : length);
}
