// The search box, which offers the first few matches of each kind, and the page that has them all.

import { element, find, replace } from "../base/dom.js";
import { capitalized, counted, whole } from "../base/format.js";
import { NO_MATCH, matchWords, search, searchAddress } from "./matches.js";

const MOST_OF_A_KIND = 4;

const offer = (tag, href, ...words) => element(tag, { href, role: "option", tabindex: -1 }, words);

function offersOfKind({ noun, items, matchOf }, query) {
  const first = items.slice(0, MOST_OF_A_KIND).map(matchOf);
  const shown = first.map((match) =>
    offer("a", match.href, matchWords(match), element("span.kind", {}, capitalized(noun))),
  );
  if (first.length === items.length) return shown;
  const words = `${whole(first.length)} of ${counted(items.length, noun)} shown. See them all`;
  return [...shown, offer("a.rest", searchAddress(query, noun), words)];
}

function offers(query) {
  const kinds = search(query);
  if (!kinds.length) return [];
  const everything = offer("a.everything", searchAddress(query), `All matches for “${query.trim()}”`);
  return [...kinds.flatMap((kind) => offersOfKind(kind, query)), everything];
}

export function startSearch() {
  const [box, list] = [find("#search"), find("#offers")];
  let active = 0;
  const options = () => [...list.querySelectorAll("a")];

  function activate(index) {
    const all = options();
    if (!all.length) return box.removeAttribute("aria-activedescendant");
    active = (index + all.length) % all.length;
    all.forEach((option, position) => option.setAttribute("aria-selected", position === active));
    box.setAttribute("aria-activedescendant", all[active].id);
    all[active].scrollIntoView({ block: "nearest" });
  }

  function setOpen(isOpen) {
    list.hidden = !isOpen;
    box.setAttribute("aria-expanded", isOpen);
  }

  function suggest() {
    const found = offers(box.value);
    found.forEach((option, index) => (option.id = `offer-${index}`));
    replace(list, found.length ? found : element("p.nothing", {}, NO_MATCH));
    setOpen(box.value.trim() !== "");
    activate(0);
  }

  const keys = {
    ArrowDown: () => activate(active + 1),
    ArrowUp: () => activate(active - 1),
    Enter: () => options()[active]?.click(),
    Escape: () => setOpen(false),
  };
  box.addEventListener("input", suggest);
  box.addEventListener("focus", suggest);
  box.addEventListener("blur", () => setOpen(false));
  box.addEventListener("keydown", (event) => {
    if (list.hidden || !Object.hasOwn(keys, event.key)) return;
    event.preventDefault();
    keys[event.key]();
  });
  // Pressing on an offer must not take the focus from the box, or the list would close before the click.
  list.addEventListener("mousedown", (event) => event.preventDefault());
  list.addEventListener("click", ({ target }) => {
    if (!target.closest("a")) return;
    box.value = "";
    box.blur();
  });
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target.matches("input, select, textarea")) return;
    event.preventDefault();
    box.focus();
  });
}
