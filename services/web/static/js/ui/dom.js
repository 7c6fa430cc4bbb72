/**
 * Builds elements, and updates the page to match them. Strings always become text nodes, never HTML.
 *
 * @typedef {Node | string | number | false | null | undefined} Leaf
 * @typedef {Leaf | Children} Child
 * @typedef {Array<Child>} Children
 * @typedef {Record<string, any>} Props
 */

const SVG = "http://www.w3.org/2000/svg";
const HANDLERS = ["onclick", "oninput", "onchange", "onsubmit"];

/**
 * An HTML element, from a tag with classes such as `p.muted.small`.
 * @param {string} name @param {Props} [props] @param {...Child} children
 */
export function h(name, props = {}, ...children) {
  const [tag = "", ...classes] = name.split(".");
  return fill(document.createElement(tag || "div"), classes, props, children);
}

/** @param {string} name @param {Props} [props] @param {...Child} children */
export function svg(name, props = {}, ...children) {
  const [tag = "", ...classes] = name.split(".");
  return fill(document.createElementNS(SVG, tag), classes, props, children);
}

/**
 * @template {HTMLElement | SVGElement} E
 * @param {E} element @param {string[]} classes @param {Props} props @param {Child} children
 */
function fill(element, classes, { class: more, ...attributes }, children) {
  const names = [...classes, more].flat().filter(Boolean);
  if (names.length) element.setAttribute("class", names.join(" "));
  for (const [name, value] of Object.entries(attributes)) {
    if (HANDLERS.includes(name)) Reflect.set(element, name, value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...nodes(children));
  return element;
}

/** @param {Child} child @returns {Node[]} */
function nodes(child) {
  if (Array.isArray(child)) return child.flatMap(nodes);
  if (child instanceof Node) return [child];
  return child === false || child == null || child === "" ? [] : [new Text(String(child))];
}

/**
 * Makes `parent` hold these children, reusing what is there. So focus and typing survive a redraw, and
 * only what is new is animated or read aloud. `data-key` tells alike elements apart.
 * @param {Element} parent @param {Child} children
 */
export function patch(parent, children) {
  const spare = [...parent.childNodes];
  const wanted = nodes(children).map((fresh) => {
    const found = spare.findIndex((old) => identity(old) === identity(fresh));
    const [old] = found < 0 ? [] : spare.splice(found, 1);
    return old ? update(old, fresh) : fresh;
  });
  for (const old of spare) old.remove();
  wanted.forEach((node, place) => {
    if (parent.childNodes[place] !== node) parent.insertBefore(node, parent.childNodes[place] ?? null);
  });
}

/** @param {Node} node */
function identity(node) {
  if (!(node instanceof Element)) return node.nodeName;
  return `${node.nodeName} ${node.classList[0]} ${node.getAttribute("data-key")}`;
}

/** @param {Node} old @param {Node} fresh */
function update(old, fresh) {
  if (!(old instanceof HTMLElement || old instanceof SVGElement) || !(fresh instanceof Element)) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return old;
  }
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  for (const name of HANDLERS) Reflect.set(old, name, Reflect.get(fresh, name));
  patch(old, [...fresh.childNodes]);
  return old;
}

/** @param {string} id */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no #${id}`);
  return element;
}

/** @param {Child} label @param {() => unknown} action @param {Props} [props] */
export function button(label, action, props = {}) {
  const key = typeof label === "string" ? label : null;
  return h("button.button", { type: "button", "data-key": key, onclick: action, ...props }, label);
}

/** @param {string} label @param {"primary" | "plain"} [look] @param {Props} [props] */
export const submit = (label, look = "primary", props = {}) =>
  h("button.button", { type: "submit", class: look, ...props }, label);

/** @param {string} label @param {Child} control @param {string} [hint] */
export function field(label, control, hint) {
  return h("label.field", {}, h("span", {}, label), control, hint && h("small", {}, hint));
}

/**
 * A form that passes its values to `accept` instead of navigating.
 * @param {string} name @param {(values: Record<string, string>) => unknown} accept @param {...Child} children
 */
export function form(name, accept, ...children) {
  /** @param {SubmitEvent} event */
  const onsubmit = (event) => {
    event.preventDefault();
    const values = new FormData(/** @type {HTMLFormElement} */ (event.currentTarget), event.submitter);
    accept(Object.fromEntries([...values].map(([key, value]) => [key, String(value)])));
  };
  return h(`form.${name}`, { onsubmit }, children);
}

/** @param {[value: string | number, text: string][]} options @param {unknown} chosen @param {Props} props */
export function select(options, chosen, props) {
  const items = options.map(([value, text]) => h("option", { value, selected: value === chosen }, text));
  return h("select", props, items);
}

/** The value of the control that fired the event. @param {Event} event */
export const entered = (event) => /** @type {HTMLInputElement} */ (event.currentTarget).value;
