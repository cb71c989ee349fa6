// A result's numbers, each a link to its source, and the marks that have to stand beside them.

import { resultAddress } from "../base/address.js";
import { data } from "../base/data.js";
import { element, joined } from "../base/dom.js";
import { capitalized, exact, figure } from "../base/format.js";
import { distinct } from "../base/lists.js";
import { AVAILABILITY, acceleratorLink, acceleratorText, colourOf, sizeText, systemText } from "./names.js";
import { TERMS } from "./terms.js";

export const RATE = "samples_per_second_per_accelerator";
export const TOKENS = "tokens_per_second_per_accelerator";
export const RATE_UNIT = "samples/s per accelerator†";

/** The column that orders a result's lane, and its unit. */
export const meritOf = (run) => (run.is_by_score ? "score" : RATE);
export const meritUnit = (run) => (run.is_by_score ? run.score_unit : RATE_UNIT);

export function number(run, column, format = figure) {
  if (run[column] == null) return null;
  return element("a.figure", { href: resultAddress(run, column) }, format(run[column]));
}

/** A figure that the page works out from others beside it. It shows its arithmetic. */
export const workedOut = (text, arithmetic) =>
  element("span.worked-out", { tabindex: 0, "data-tip": arithmetic }, text);

export const quotient = (run, other, column) => `${exact(run[column])} ÷ ${exact(other[column])}`;

export const score = (run) => [number(run, "score"), element("small", {}, ` ${run.score_unit}`)];

export const caveatsOf = (run) => run.caveats?.split(",").map((code) => data.caveat_words[code] ?? code) ?? [];

/** For where there is no room for the words. */
export function caveatSign(...runs) {
  const words = distinct(runs.flatMap(caveatsOf));
  if (!words.length) return null;
  const tip = `Caveat: ${words.join("; ")}.`;
  return element("span.doubt", { tabindex: 0, role: "img", "aria-label": tip, "data-tip": tip }, "!");
}

export function caveatLines(...runs) {
  const line = (words) =>
    element(
      "span.caveat",
      { "data-term": "caveat" },
      element("span.doubt", { "aria-hidden": "true" }, "!"),
      capitalized(words),
    );
  return distinct(runs.flatMap(caveatsOf)).map(line);
}

export function badge(text, termName, kind) {
  const explained = TERMS[termName] && { tabindex: 0, "data-term": termName, "data-tip": TERMS[termName] };
  return element("span.badge", { class: kind, ...explained }, text);
}

/** What sets a result or a system apart from the usual one, beside its caveats. Each is [text, term, kind]. */
export function peculiarities(item) {
  const status = AVAILABILITY[item.availability];
  return [
    item.availability !== "available" && [status ?? "Availability unknown", status],
    (item.system ?? item).suite === "edge" && ["Edge", "edge suite"],
    item.power_mode && !item.accelerator?.includes(item.power_mode) && [item.power_mode, "power mode"],
    item.derived_from_scenario && [`Derived from ${item.derived_from_scenario}`, "derived result"],
    item.is_valid === false && ["Not valid", null, "error"],
    item.official_status === "absent" && ["Not in the official table", null, "warning"],
    item.official_status === "differs" && ["The official score differs", null, "warning"],
    item.division === "open" &&
      item.meets_accuracy_target === false && ["Below the accuracy target", "open division", "warning"],
  ].filter(Boolean);
}

export const badges = (item) =>
  joined(
    peculiarities(item).map((words) => badge(...words)),
    " ",
  );

export function tipOf(run, ...figures) {
  const doubts = caveatsOf(run).map((words) => `Caveat: ${words}`);
  const apart = peculiarities(run).map(([text]) => text);
  return [sizeText(run), systemText(run.system), ...figures, ...apart, ...doubts].join("\n");
}

/** A bar of `share` of the full width, in the accelerator's colour. */
export function meter(run, share) {
  const style = `--colour: ${colourOf(run.accelerator)}; --share: ${Math.min(share, 1)}`;
  return element("span.meter", { style, class: run.caveats && "in-doubt", "aria-hidden": "true" });
}

/** A column of a table of results. */
export function figureColumn(column, label, options = {}) {
  return {
    key: column,
    label,
    kind: "number",
    value: (run) => run[column],
    cell: (run) => number(run, column),
    ...options,
  };
}

export const nameOrCpu = (run) =>
  data.accelerators.has(run.accelerator) ? acceleratorLink(run.accelerator) : acceleratorText(run);

export const remarks = (...parts) => element("span.remarks", {}, joined(parts, " "));
