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

/**
 * @param {string} label
 * @param {() => void} pressed
 */
export function button(label, pressed) {
  const made = Object.assign(element("button", "", label), { type: "button" });
  made.addEventListener("click", pressed);
  return made;
}

/**
 * A copy of the element in a `template` of the page.
 * @param {string} id
 */
export function fromTemplate(id) {
  const { content } = /** @type {HTMLTemplateElement} */ (find(`#${id}`));
  return document.importNode(find("*", content), true);
}

/**
 * Shows a text, or hides its element if there is none.
 * @param {HTMLElement} holder
 * @param {string} [text]
 */
export function say(holder, text = "") {
  holder.hidden = !text;
  // A screen reader repeats an alert whose text is set again.
  if (holder.textContent !== text) holder.textContent = text;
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

/**
 * As `replaceChildren`, but those that stay are not moved, which would lose the focus and the scroll.
 * @param {HTMLElement} parent
 * @param {HTMLElement[]} children
 */
export function showChildren(parent, children) {
  for (const old of [...parent.children]) if (!children.some((it) => it === old)) old.remove();
  for (const [place, child] of children.entries()) {
    if (parent.children[place] !== child)
      parent.insertBefore(child, parent.children[place] ?? null);
  }
}
