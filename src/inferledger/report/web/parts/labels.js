// What the columns of `results` and `systems` are called on the page.

import { data } from "../base/data.js";
import { TERMS } from "./terms.js";

export function labelOf(column) {
  const { label = column, is_derived: isDerived } = data.column_notes[column] ?? {};
  return isDerived ? `${label}†` : label;
}

export const unitOf = (column, run) => (column === "score" ? run.score_unit : data.column_notes[column]?.unit);
export const meaningOf = (column) => TERMS[column] ?? data.column_notes[column]?.description.replaceAll("`", "");
