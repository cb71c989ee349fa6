// The pieces that views are laid out with: headings, cards, controls and lists of facts.

import { setting } from "../base/address.js";
import { element, joined } from "../base/dom.js";

export function heading({ above = [], title, below }) {
  return element(
    "header.heading",
    {},
    above.length > 0 && element("p.above", {}, joined(above, " · ")),
    element("h1", {}, title),
    below && element("p.lead", {}, below),
  );
}

export function card({ id, title, about, tools }, ...content) {
  const words = element("div", {}, element("h2", {}, title), about && element("p.about", {}, about));
  return element(
    "section.card",
    { id },
    element("header", {}, words, tools && element("div.tools", {}, tools)),
    content,
  );
}

export const grid = (...cards) => element("div.grid", {}, cards);
export const notice = (...text) => element("p.notice", {}, text);
export const aside = (...text) => element("p.about", {}, text);
export const nothing = (...text) => element("p.nothing", {}, text);
export const code = (text) => element("code", {}, text);
export const controls = (...fields) => element("div.controls", {}, fields);

/** Keeps in the address whether this <details> is open. `name` must be the only one of its kind in the view. */
export function keptOpen(name, details) {
  const kept = setting("open", name);
  let wasOpen = kept.get() === "yes";
  details.open = wasOpen;
  // The event also follows the line above, and may come when the address is already another view's.
  details.ontoggle = () => {
    if (details.open !== wasOpen && details.isConnected) kept.set(details.open && "yes");
    wasOpen = details.open;
  };
  return details;
}

export function folding({ id, title }, ...content) {
  return keptOpen(id, element("details.card", { id }, element("summary", {}, title), content));
}

/** Each is [label, large value, remark, whether it stands out]. */
export function highlights(items) {
  const item = ([label, value, remark, isChosen]) =>
    element(
      "div",
      { class: isChosen && "chosen" },
      element("dt", {}, label),
      element("dd.value", {}, value),
      remark && element("dd", {}, remark),
    );
  return element("dl.highlights", {}, items.filter(Boolean).map(item));
}

/** Each is [label, value]. Those without a value are left out. */
export function facts(items) {
  const item = ([label, value]) => element("div", {}, element("dt", {}, label), element("dd", {}, value));
  return element("dl.facts", {}, items.filter(([, value]) => value).map(item));
}

const field = (label, control) => element("div.field", {}, element("label", { for: control.id }, label), control);

/** An option is a value, or [value, text]. */
export function select(id, label, options, chosen, onChoice) {
  const choices = options.map((option) => {
    const [value, text] = Array.isArray(option) ? option : [option, option];
    return element("option", { value, selected: value === (chosen ?? "") }, text);
  });
  return field(label, element("select", { id, onchange: ({ target }) => onChoice(target.value) }, choices));
}

export function input(id, label, attributes, onText) {
  const oninput = ({ target }) => onText(target.value);
  return field(label, element("input", { id, autocomplete: "off", oninput, ...attributes }));
}

export function toggle(id, label, checked, onToggle) {
  const box = element("input", { id, type: "checkbox", checked, onchange: ({ target }) => onToggle(target.checked) });
  return element("label.toggle", {}, box, element("span", {}, label));
}

/** A box whose text is kept in the address, as the setting `name`. `onChange` draws what depends on it. */
export function keptInput(name, label, attributes, onChange) {
  const kept = setting(name);
  return input(name, label, { ...attributes, value: kept.get() ?? attributes.value }, (text) => {
    // An emptied box that started with a text is noted as a space, or a reload would bring that text back.
    kept.set(text || (attributes.value ? " " : null));
    onChange();
  });
}

/** The box for a list's filter. The list is then `filtered(rows, current().filter, textsOf)`. */
export const filterBox = (placeholder, onChange) =>
  keptInput("filter", "Filter", { type: "search", placeholder }, onChange);

/** A tick that is kept in the address, as `name=yes`. */
export function keptToggle(name, label, onChange) {
  const kept = setting(name);
  return toggle(name, label, kept.get() === "yes", (isOn) => {
    kept.set(isOn && "yes");
    onChange();
  });
}

/** Each is [address, text, whether it is the one shown]. */
export function tabs(label, items) {
  const tab = ([href, text, isShown], index) =>
    element("a", { href, id: `${label}-${index}`, "aria-current": isShown && "true" }, text);
  return element("nav.tabs", { "aria-label": label }, items.map(tab));
}

/** Text with a button that copies it. Where the browser refuses, the text is selected instead. */
export function copyable(text, id) {
  const words = element("p", { id }, text);
  const onclick = async ({ target }) => {
    try {
      await navigator.clipboard.writeText(text);
      target.textContent = "Copied";
    } catch {
      getSelection().selectAllChildren(words);
    }
  };
  return element("div.copyable", {}, words, element("button", { type: "button", onclick }, "Copy"));
}

export const commandLine = (words) =>
  element("p.about.command", {}, "The same on the command line: ", code(`inferledger ${words}`));

/** Our own descriptions put names between backticks. */
export const withCode = (text) => text.split("`").map((part, index) => (index % 2 ? code(part) : part));
