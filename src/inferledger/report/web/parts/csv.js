// Saving rows as a CSV file.

import { download } from "../base/download.js";

const BYTE_ORDER_MARK = "\uFEFF";

/** A spreadsheet would run text that starts like a formula, so such text gets an apostrophe before it. */
function cell(value) {
  if (typeof value !== "string") return value ?? "";
  const text = /^(\s*[=+\-@]|[\t\r])/.test(value) ? `'${value}` : value;
  return `"${text.replaceAll('"', '""')}"`;
}

/** `records` are objects with the same keys, which become the header. */
export function downloadCsv(name, records) {
  const lines = [Object.keys(records[0]), ...records.map(Object.values)].map((line) => line.map(cell).join(","));
  const file = new Blob([BYTE_ORDER_MARK, lines.join("\r\n"), "\r\n"], { type: "text/csv" });
  download(name, "csv", file);
}
