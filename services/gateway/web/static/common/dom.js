// Helpers to find and create elements. Strings are always inserted as text, never as HTML.

const SVG = "http://www.w3.org/2000/svg";

/**
 * @template {Element} [T=HTMLElement]
 * @param {string} id
 * @param {new () => T} [type]
 * @returns {T}
 */
export function byId(id, type) {
  const found = /** @type {Element | null} */ (document.getElementById(id));
  if (!(found instanceof (type ?? HTMLElement))) throw new Error(`The page has no #${id}.`);
  return /** @type {T} */ (found);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
export function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {...(Node | string)} children
 */
export function makeSvg(tag, attributes, ...children) {
  const shape = document.createElementNS(SVG, tag);
  for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, `${value}`);
  shape.append(...children);
  return shape;
}

/** @param {string} name of a symbol in icons.svg */
export function icon(name) {
  const symbol = makeSvg("use", { href: `/common/icons.svg#${name}` });
  return makeSvg("svg", { class: "icon", "aria-hidden": "true" }, symbol);
}

/** @param {HTMLElement} button @param {() => void} action */
export function onPress(button, action) {
  button.addEventListener("click", ({ detail }) => {
    if (detail) button.blur(); // or the kiosk's space bar would press this button instead of Ask
    action();
  });
}
