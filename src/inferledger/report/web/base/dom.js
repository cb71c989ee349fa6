// Making elements. Upstream's text reaches the page only through these, as text nodes and attribute values.

export const find = (selector) => document.querySelector(selector);

/** Children may be nested lists. Those that are null, undefined or false are left out. */
const present = (children) => children.flat(Infinity).filter((child) => child != null && child !== false);

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value === true) node.setAttribute(name, "");
    else if (value != null && value !== false) node.setAttribute(name, value);
  }
  for (const child of present(children)) node.append(child);
  return node;
}

/** `tag` may carry classes, as in "p.quiet.small". */
export function element(tag, attributes = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const node = filled(document.createElement(name), attributes, children);
  node.classList.add(...classes);
  return node;
}

export function shape(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function replace(node, ...children) {
  node.replaceChildren();
  return filled(node, {}, children);
}

/** Replaces the children, and gives the focus back to the control that had it, if a new one has its id. */
export function redraw(node, ...children) {
  const focused = node.contains(document.activeElement) ? document.activeElement : null;
  const { id, selectionStart, selectionEnd } = focused ?? {};
  replace(node, children);
  const successor = id && document.getElementById(id);
  if (!successor) return;
  successor.focus();
  if (selectionStart != null) successor.setSelectionRange(selectionStart, selectionEnd);
}

export const link = (href, ...children) => element("a", { href }, children);

/** The items, with this text between them. */
export function joined(items, separator) {
  const shown = items.filter((item) => present([item]).length);
  return shown.map((item, index) => (index ? [separator, item] : item));
}
