// Tables that sort, and that show a long list a part at a time.

import { setting } from "../base/address.js";
import { element, redraw } from "../base/dom.js";
import { sortedBy } from "../base/lists.js";
import { cut } from "./cut.js";
import { TERMS } from "./terms.js";

/**
 * A column has a `label`, and a `value` of a row to sort by, a `cell` to draw, or both. One with a `key` can be
 * sorted. `kind` is its class: "number" aligns right, and on a phone "rank", "name" and "main" share the first line.
 * A column with no value in any row is left out, unless it has a `sortValue` instead.
 *
 * The sort and "Show all" are kept in the address under the table's `id`. Only a view's main table may have none.
 * `order` names the order that the rows come in, as in "Best first". Say it nowhere else, since a sort makes it untrue.
 * The table has a `redraw()`, for when the values that it may be sorted by have changed.
 */
export function table(allColumns, rows, { id, limit = Infinity, order, rowClass } = {}) {
  const columns = allColumns.filter((column) => column && (!column.value || rows.some((row) => has(column, row))));
  const holder = element("div.table");
  // A column's key, with "-" before it for a falling order.
  const sort = setting("sort", id);

  function draw() {
    const asked = sort.get();
    const column = columns.find(({ key }) => key && [key, `-${key}`].includes(asked));
    const valueOf = column?.sortValue ?? column?.value;
    const sorted = column && rows.some((row) => valueOf(row) != null) ? column : null;
    const direction = asked?.startsWith("-") ? -1 : 1;
    const inOrder = sorted ? sortedBy(rows, valueOf, direction) : rows;
    const { shown, more } = cut(inOrder, { id, limit }, (firstNew) => {
      draw();
      holder.querySelectorAll("tbody tr")[firstNew].querySelector("a")?.focus({ preventScroll: true });
    });
    const headings = columns.map((each) => headingCell(each, each === sorted && direction, sortBy));
    const line = (row) =>
      element(
        "tr",
        { class: rowClass?.(row) },
        columns.map((each) => bodyCell(each, row)),
      );
    const head = element("thead", {}, element("tr", {}, headings));
    const body = element("table", {}, head, element("tbody", {}, shown.map(line)));
    const words = sorted ? ["Sorted by ", sorted.label, direction > 0 ? ", rising" : ", falling"] : order;
    const caption = order && rows.length > 1 && element("p.about.order", {}, words, ".");
    redraw(holder, caption, element("div.scroll", {}, body), more);
  }

  function sortBy(column) {
    const { key, highestFirst } = column;
    const [first, second] = highestFirst ? [`-${key}`, key] : [key, `-${key}`];
    sort.set(sort.get() === first ? second : first);
    draw();
    holder.querySelectorAll("thead th")[columns.indexOf(column)].querySelector("button").focus();
  }

  draw();
  return Object.assign(holder, { redraw: draw });
}

const has = (column, row) => column.value(row) != null;

function headingCell(column, direction, sortBy) {
  const explained = { "data-term": column.term, "data-tip": TERMS[column.term] };
  const words = [element(column.term ? "span.term" : "span", {}, column.label), column.unit && unit(column.unit)];
  const content = column.key
    ? element("button", { type: "button", onclick: () => sortBy(column), ...explained }, words)
    : element("span", { tabindex: column.term && 0, ...explained }, words);
  const order = direction && (direction > 0 ? "ascending" : "descending");
  return element("th", { scope: "col", class: column.kind, "aria-sort": order }, content);
}

const unit = (text) => element("small", {}, ` ${text}`);

function bodyCell(column, row) {
  const content = column.value && !has(column, row) ? null : (column.cell ?? column.value)(row);
  const label = [column.label, column.unit].filter(Boolean).join(" ");
  return element("td", { class: column.kind, "data-label": label, "data-column": column.key }, content);
}
