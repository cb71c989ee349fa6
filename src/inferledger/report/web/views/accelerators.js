// The list of all accelerators.

import { current } from "../base/address.js";
import { data } from "../base/data.js";
import { element, replace } from "../base/dom.js";
import { countedOf, filtered, whole } from "../base/format.js";
import { sortedBy } from "../base/lists.js";
import { card, filterBox, heading, nothing } from "../parts/layout.js";
import { acceleratorLink } from "../parts/names.js";
import { table } from "../parts/table.js";

export function accelerators() {
  const count = (key, label) => ({
    key,
    label,
    kind: "number",
    value: (row) => row[key],
    cell: (row) => whole(row[key]),
    highestFirst: true,
  });
  const columns = [
    {
      key: "name",
      label: "Accelerator",
      kind: "name",
      value: (row) => row.accelerator,
      cell: (row) => acceleratorLink(row.accelerator),
    },
    { ...count("accelerator_memory_gb", "Memory"), unit: "GB" },
    { key: "first", label: "First round", value: (row) => row.first_round },
    { key: "last", label: "Last round", value: (row) => row.last_round, highestFirst: true },
    count("system_count", "Systems"),
    count("result_count", "Results"),
  ];
  const named = [...data.accelerators.values()].filter((row) => row.accelerator !== "mixed");
  const mostResultsFirst = sortedBy(named, (row) => row.result_count, -1);
  const all = sortedBy(mostResultsFirst, (row) => row.last_round, -1);
  const [holder, title] = [element("div"), element("span", { role: "status" })];
  const draw = () => {
    const rows = filtered(all, current().filter, (row) => [row.accelerator, row.first_round, row.last_round]);
    const options = { limit: 30, order: "Those of the newest round first" };
    title.textContent = countedOf(rows.length, all.length, "accelerator");
    replace(holder, rows.length ? table(columns, rows, options) : nothing("No accelerator matches the filter."));
  };
  draw();
  const about = "CPU-only systems, and those that mix accelerators, are on the leaderboards.";
  const body = [
    heading({
      title: "Accelerators",
      below: "Each has one name and one colour here, however its submitters spelled it.",
    }),
    card({ id: "accelerators", title, about, tools: filterBox("Vendor or model", draw) }, holder),
  ];
  return { title: "Accelerators", tab: "accelerators", body };
}
