// The prices that the reader types into a sizing, and the costs that follow.

import { element } from "../base/dom.js";
import { money, typedPrice } from "../base/format.js";
import { TOKENS } from "../parts/figures.js";
import { costs } from "./size-answer.js";

/** Prices by accelerator, as typed. They last while the page is open, and stay out of an address that may be shared. */
const prices = new Map();
const priceOf = (row) => typedPrice(prices.get(row.run.accelerator) ?? "");

export const costOf = (row, name) => (priceOf(row) > 0 ? costs(row, priceOf(row))[name] : null);

function priceBox(row, onChange) {
  const name = row.run.accelerator;
  const isWrong = priceOf(row) !== null && !(priceOf(row) > 0);
  const oninput = ({ target }) => {
    prices.set(name, target.value);
    onChange();
  };
  return [
    element("input", {
      id: `price-${row.run.position}`,
      inputmode: "decimal",
      autocomplete: "off",
      placeholder: "price",
      value: prices.get(name),
      "aria-label": `Price of ${name}`,
      "aria-invalid": String(isWrong),
      oninput,
    }),
    isWrong && element("span.remarks.worse", { role: "alert" }, "Give a number above 0 with no comma, such as 2.50"),
  ];
}

/** `onChange` draws the table again, since it may be sorted by a cost. */
export function costColumns(rows, choice, onChange) {
  const column = (name, label, unit) => ({
    key: name,
    label,
    unit,
    kind: "number",
    sortValue: (row) => costOf(row, name),
    cell: (row) => element("span.cost", {}, costOf(row, name) !== null && money(costOf(row, name))),
  });
  const hasTokens = choice.prices_tokens && rows.some((row) => row.run[TOKENS] !== null);
  return [
    { label: "Your price", unit: "each, per hour", kind: "number", cell: (row) => priceBox(row, onChange) },
    column("cost_per_hour", "Cost†", "per hour"),
    hasTokens
      ? column("cost_per_million_tokens", "Unit cost†", "per 1M tokens")
      : column("cost_per_thousand_samples", "Unit cost†", "per 1K samples"),
  ];
}
