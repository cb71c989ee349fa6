// The page of all that a search finds.

import { current, requireChoice } from "../base/address.js";
import { element, link, replace } from "../base/dom.js";
import { counted, wordsOf } from "../base/format.js";
import { cutList } from "../parts/cut.js";
import { card, heading, keptInput, nothing } from "../parts/layout.js";
import { MATCH_KINDS, NO_MATCH, matchWords, search, searchAddress } from "../parts/matches.js";

const ROWS_AMONG_OTHER_KINDS = 20;
const ROWS_ALONE = 200;

function kindCard({ noun, items, matchOf }, limit) {
  const line = (match) => element("li", {}, link(match.href, matchWords(match)));
  const lines = (shown) => element("ul.matches", {}, shown.map(matchOf).map(line));
  return card({ id: `${noun}s`, title: counted(items.length, noun) }, cutList(items, { id: `${noun}s`, limit }, lines));
}

function kindLinks(kinds, query, chosen) {
  const choice = (noun, text) =>
    element(
      "li",
      {},
      element("a", { href: searchAddress(query, noun), "aria-current": noun === chosen && "true" }, text),
    );
  const choices = kinds.map(({ noun, items }) => choice(noun, counted(items.length, noun)));
  return element("ul.offers", { id: "kinds" }, choice(undefined, "All kinds"), choices);
}

function matchesOf({ q: query = "", kind: chosen }) {
  if (!wordsOf(query).length) return nothing("Type an accelerator, a model, a submitter or a result's id.");
  const kinds = search(query);
  if (!kinds.length) return nothing(NO_MATCH);
  const shown = kinds.filter(({ noun }) => !chosen || noun === chosen);
  return [
    kindLinks(kinds, query, chosen),
    shown.map((kind) => kindCard(kind, chosen ? ROWS_ALONE : ROWS_AMONG_OTHER_KINDS)),
    !shown.length && nothing(`No ${chosen} matches.`),
  ];
}

export function searchPage(settings) {
  requireChoice(settings, "kind", MATCH_KINDS, "The search");
  const holder = element("div", { id: "matches" });
  const draw = () => replace(holder, matchesOf(current()));
  draw();
  const box = keptInput("q", "Search for", { type: "search", spellcheck: "false" }, draw);
  const form = element("div", { id: "search-form" }, box);
  return { title: "Search", body: [heading({ title: "Search" }), form, holder] };
}
