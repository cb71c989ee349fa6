// Where a value comes from: its formula, and each input's key, raw text, file and line.

import { data, fullPath } from "../base/data.js";
import { element } from "../base/dom.js";
import { valueText } from "../base/format.js";
import { code, facts } from "./layout.js";
import { labelOf, unitOf } from "./labels.js";

/** A place in the repository of `origin`: a round's name, or a curve's point. It is a link where there are permalinks. */
export function place(origin, path, line, lastLine, text) {
  const last = lastLine && lastLine !== line ? lastLine : null;
  const words = code(text ?? `${path}${line ? `:${line}` : ""}${last ? `-${last}` : ""}`);
  const href = permalink(origin, path, line, last);
  return href ? element("a.place", { href, target: "_blank", rel: "noopener noreferrer" }, words) : words;
}

/** As Python's `quote` does it, so that a link here is the very one that the tables hold. */
const quoted = (name) =>
  encodeURIComponent(name).replace(/[!'()*]/g, (sign) => `%${sign.charCodeAt(0).toString(16).toUpperCase()}`);

export function permalink(origin, path, line, lastLine) {
  const base = (data.rounds.get(origin) ?? origin)?.permalink_base;
  if (!base) return null;
  const lines = line ? `#L${line}${lastLine ? `-L${lastLine}` : ""}` : "";
  return base + path.split("/").map(quoted).join("/") + lines;
}

/** One reading of a file: a row of `lineage`, or of `latencies`, `accuracy` or `compliance`. */
export function reading(run, { log_key, raw_text, path, line, line_end, note, input_value }) {
  return facts([
    ["Key", log_key && code(log_key)],
    ["Raw text", raw_text != null && element("code.raw", {}, raw_text)],
    ["Value", input_value != null && Number(raw_text ?? NaN) !== input_value && valueText(input_value)],
    ["Note", note],
    ["File and line", path && place(run.round ?? run, fullPath(run, path), line, line_end)],
  ]);
}

export const formulaLine = (formula) => element("p.formula", {}, element("span", {}, "Formula"), code(formula));

const KINDS = { catalog: "from the catalog", correction: "a correction", span: "over several lines" };

/** `details` are those of `resultDetails`. An input that is another column is followed down to the files. */
export function sourceTree(run, details, column, above = []) {
  const inputs = above.includes(column) ? [] : details.lineage.filter((input) => input.column_name === column);
  if (!inputs.length) return element("p.about", {}, "The release records no line for this value.");
  const [{ formula }] = inputs;
  if (!formula && inputs.length === 1 && inputs[0].input_kind === "file") return reading(run, inputs[0]);

  const branch = (input) => {
    const name = input.input_name;
    if (input.input_kind !== "column") {
      const kind = KINDS[input.input_kind];
      const isTitled = kind || name !== input.log_key;
      return [isTitled && element("p.input", {}, code(name), kind && ` ${kind}`), reading(run, input)];
    }
    const value = [valueText(details.cells[name]), unitOf(name, run)].filter(Boolean).join(" ");
    return [
      element("p.input", { title: labelOf(name) }, code(name), " = ", element("b", {}, value)),
      input.note && element("p.about", {}, input.note),
      sourceTree(run, details, name, [...above, column]),
    ];
  };
  const branches = inputs.map((input) => element("li", {}, branch(input)));
  return [formula && formulaLine(formula), element("ul.inputs", {}, branches)];
}
