// The one way to show the first part of a long list: with a word about the rest, and a button that shows it.

import { setting } from "../base/address.js";
import { element, replace } from "../base/dom.js";
import { whole } from "../base/format.js";

const MOST_AT_ONCE = 1000;

/**
 * The items that are `shown`, and the line that tells of `more`, if there are any. How many the reader has asked for
 * is kept in the address under `id`. `onMore` draws the list again, and gets the position of the first new item.
 */
export function cut(items, { id, limit }, onMore) {
  const asked = setting("rows", id);
  const askedCount = /^[1-9]\d*$/.test(asked.get()) ? Number(asked.get()) : null;
  const shown = items.slice(0, askedCount ?? limit);
  if (shown.length === items.length) return { shown, more: null };

  const showsAll = items.length - shown.length <= MOST_AT_ONCE;
  const onclick = () => {
    asked.set(shown.length + MOST_AT_ONCE);
    onMore(shown.length);
  };
  const text = showsAll ? `Show all ${whole(items.length)}` : `Show ${whole(MOST_AT_ONCE)} more`;
  const button = element("button", { type: "button", onclick, "data-shows-all": showsAll }, text);
  return { shown, more: element("p.more", {}, `${whole(shown.length)} of ${whole(items.length)} shown. `, button) };
}

/** For what is not a table, such as links or bars. `drawn` makes the elements for the items that are shown. */
export function cutList(items, { id, limit }, drawn) {
  const holder = element("div.cut");
  function draw() {
    const { shown, more } = cut(items, { id, limit }, (firstNew) => {
      draw();
      holder.querySelectorAll("a")[firstNew]?.focus({ preventScroll: true });
    });
    replace(holder, drawn(shown), more);
  }
  draw();
  return holder;
}

/** Paper has no buttons, so before printing every list shows all its items. */
export function showAll() {
  for (const button of document.querySelectorAll("button[data-shows-all]")) button.click();
}
