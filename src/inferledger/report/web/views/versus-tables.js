// The Compare view's tables: the ratio in each lane, and what else differs between its two runs.

import { element, joined } from "../base/dom.js";
import { counted, times, valueText } from "../base/format.js";
import { directions, leadersColour, ratioScale } from "../charts/ratios.js";
import { RATE, TOKENS, caveatSign, number, quotient, remarks, workedOut } from "../parts/figures.js";
import { labelOf, unitOf } from "../parts/labels.js";
import { aside } from "../parts/layout.js";
import { laneLink, laneText, organizationOf } from "../parts/names.js";
import { table } from "../parts/table.js";

function ratioColumn(rows, names) {
  const shareOf = ratioScale(rows);
  const at = (ratio) => `${100 * shareOf(ratio)}%`;
  const cell = (row) => {
    const colour = leadersColour(row);
    const style = `--at: ${at(row.ratio)}; --from: ${at(row.lowest)}; --to: ${at(row.highest)}; --colour: ${colour}`;
    return element("span.ratio", { style, "aria-hidden": "true" }, element("span.range"), element("span.dot"));
  };
  return { label: directions(names), kind: "scale", cell };
}

const tokensRatio = ({ a, b, countTokensAlike }) =>
  a[TOKENS] && b[TOKENS] && countTokensAlike ? a[TOKENS] / b[TOKENS] : null;

function range(row) {
  if (row.pairCount === 1) return remarks("1 pair");
  return [
    workedOut(times(row.lowest), quotient(row.slowest[0], row.b, RATE)),
    " to ",
    workedOut(times(row.highest), quotient(row.a, row.slowest[1], RATE)),
    remarks(caveatSign(...row.slowest.filter((run) => run !== row.a && run !== row.b)), counted(row.pairCount, "pair")),
  ];
}

function likeForLike({ like: { a, b, ratio } }) {
  return [
    workedOut(times(ratio), quotient(a, b, RATE)),
    remarks(caveatSign(a, b), number(a, RATE), "÷", number(b, RATE)),
    remarks(`${organizationOf(a.system)}, with ${a.accelerator_count}`),
  ];
}

export function ratiosTable(rows, names) {
  const side = (key, label) => ({
    key,
    label,
    unit: "samples/s each†",
    kind: "number",
    value: (row) => row[key][RATE],
    cell: ({ [key]: run }) => [
      caveatSign(run),
      number(run, RATE),
      remarks(organizationOf(run.system)),
      remarks(element("span.unbroken", {}, `with ${run.accelerator_count}, in ${run.round}`)),
    ],
  });
  const columns = [
    {
      key: "lane",
      label: "Lane",
      term: "lane",
      kind: "name",
      value: (row) => laneText(row.a.lane),
      cell: (row) => [laneLink(row.a), row.cautions.map((text) => element("span.caveat", {}, text))],
    },
    {
      key: "ratio",
      label: "Ratio†",
      unit: "best over best",
      kind: "number main",
      value: (row) => row.ratio,
      cell: (row) => element("b", {}, workedOut(times(row.ratio), quotient(row.a, row.b, RATE))),
      highestFirst: true,
    },
    ratioColumn(rows, names),
    side("a", `A: ${names[0]}`),
    side("b", `B: ${names[1]}`),
    { key: "like", label: "Like for like†", kind: "number", value: (row) => row.like?.ratio, cell: likeForLike },
    {
      key: "tokens",
      label: "In tokens/s†",
      term: "tokens/s",
      kind: "number",
      value: tokensRatio,
      cell: (row) => workedOut(times(tokensRatio(row)), quotient(row.a, row.b, TOKENS)),
    },
    {
      key: "range",
      label: "Over all pairs†",
      unit: "of their runs",
      kind: "number",
      value: (row) => row.lowest,
      cell: range,
    },
  ];
  return table(columns, rows);
}

/** A table for each lane. `qualifiers` has the values, and each row's `differences` name those that differ. */
export function differenceTables(rows, names, qualifiers) {
  const side = (run, label) => {
    const values = qualifiers.find((row) => row.result_row === run.position);
    return { label, kind: "text", cell: (column) => valueText(values[column]) };
  };
  return rows.map(({ a, b, differences, ruleChanges }) => {
    const columns = [
      {
        label: "Differs in",
        kind: "name",
        cell: (column) => element("span", { "data-name": column }, joined([labelOf(column), unitOf(column, a)], ", ")),
      },
      side(a, `A: ${names[0]}`),
      side(b, `B: ${names[1]}`),
    ];
    return element(
      "section",
      { "data-lane": a.lane_id },
      element("h3", {}, laneText(a.lane)),
      ruleChanges.map((change) => aside(`A rule changed between the two rounds. ${change}`)),
      differences.length ? table(columns, differences) : aside("Nothing else that the two runs declare differs."),
    );
  });
}
