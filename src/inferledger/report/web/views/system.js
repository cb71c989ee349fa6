// One submitted system: its configuration, and all its results.

import { NotFound, resultAddress } from "../base/address.js";
import { block, data, fullPath, resultDetails, resultsOfSystem, systemDetails } from "../base/data.js";
import { element } from "../base/dom.js";
import { capitalized, counted, valueText } from "../base/format.js";
import { RATE, badges, caveatLines, figureColumn, remarks, score } from "../parts/figures.js";
import { findingsTable } from "../parts/findings.js";
import { labelOf, unitOf } from "../parts/labels.js";
import { card, code, facts, folding, heading } from "../parts/layout.js";
import { machineAddress, machines } from "../parts/machines.js";
import { AVAILABILITY, laneLink, machineOf, organizationOf, sizeLink, systemText, tierText } from "../parts/names.js";
import { byLane, ownLaneText } from "../parts/namesakes.js";
import { place } from "../parts/source.js";
import { rankOf } from "../parts/standings.js";
import { table } from "../parts/table.js";
import { term } from "../parts/terms.js";
import { twinsApart } from "../parts/twins.js";

const CONFIGURATION =
  `accelerator_count node_count accelerator_memory_gb accelerator_form_factor accelerator_interconnect
  host_interconnect accelerator_stated_watts power_mode per_accelerator_note host_processor host_processors_per_node
  host_cores_per_processor host_memory_gb host_networking cooling software other_software operating_system
  hardware_notes software_notes`.split(/\s+/);

export function declarationsTable(round, declarations, run) {
  const line = (row) => place(round, run ? fullPath(run, row.path) : row.path, row.line, null, `line ${row.line}`);
  const columns = [
    { label: "Field", kind: "name", cell: (row) => code(row.field) },
    { label: "Declared", kind: "text", cell: (row) => row.declared_value },
    { label: "Source", kind: "number", cell: line },
  ];
  const [{ path }] = declarations;
  return [element("p.about", {}, place(round, run ? fullPath(run, path) : path)), table(columns, declarations)];
}

export const laneColumn = (label, remarkOf) => ({
  key: "lane",
  label,
  term: "lane",
  kind: "name",
  value: (run) => ownLaneText(run.lane),
  cell: (run) => [laneLink(run, ownLaneText(run.lane)), remarks(remarkOf?.(run), badges(run)), caveatLines(run)],
});

/** Results of several lanes, each with its rank in its own. `first` is the column that tells the rows apart. */
export function resultsTable(results, first, order) {
  const rank = (run) => rankOf(run, run.availability === "available" ? "available" : "any");
  const apart = twinsApart(results, (run) => [run.lane_id, run.system_row, run.accuracy_tier]);
  const columns = [
    { ...first, cell: (run) => [first.cell(run), apart.get(run).length > 0 && remarks(...apart.get(run))] },
    { label: "Score", term: "score", kind: "number main", cell: score },
    figureColumn(RATE, "Samples/s", { unit: "per accelerator†", term: "samples/s", highestFirst: true }),
    figureColumn("ttft_p99_ms", "TTFT", { unit: "p99, ms", term: "TTFT" }),
    figureColumn("tpot_p99_ms", "TPOT", { unit: "p99, ms", term: "TPOT" }),
    { key: "rank", label: "Rank", unit: "in its lane", term: "lane", kind: "number", value: rank },
    { label: "Precision", term: "precision", value: (run) => run.precision },
    { label: "Tier", term: "tier", value: tierText },
  ];
  return table(columns, results, { id: "results", limit: 25, order });
}

/** A value's source is recorded with each result, so it is shown on the page of `run`. */
function configuration(system, cells, run, lineage) {
  const shown = (column) => {
    if (cells[column] == null) return null;
    const text = [valueText(cells[column]), unitOf(column)].filter(Boolean).join(" ");
    const isTraced = lineage.some((input) => input.column_name === column);
    return isTraced ? element("a.figure.wrapping", { href: resultAddress(run, column) }, text) : text;
  };
  return facts([
    ...CONFIGURATION.map((column) => [labelOf(column), shown(column)]),
    ["System file", cells.source_path && place(system.round, cells.source_path)],
  ]);
}

function machineLink(system) {
  const machine = machines().get(system.hardware_key);
  if (!machine) return null;
  const words = `This machine: ${counted(machine.systems.length, "submission")} in ${machine.rounds.join(", ")}`;
  return element("a", { id: "machine", href: machineAddress(machine) }, words);
}

export async function system(settings) {
  const shown = data.systems.find((candidate) => candidate.system_key === settings.key);
  if (!shown) throw new NotFound(`This release has no system “${settings.key ?? ""}”.`);
  const [{ cells, declarations }, { findings }] = await Promise.all([systemDetails(shown), block("findings")]);
  const results = byLane(resultsOfSystem(shown));
  const { lineage } = results.length ? await resultDetails(results[0]) : { lineage: [] };
  const found = findings.filter((row) => row.system_row === shown.position);
  const status = AVAILABILITY[shown.availability];
  const body = [
    heading({
      above: [
        organizationOf(shown),
        shown.round,
        term(`${shown.division} division`, `${capitalized(shown.division)} division`),
        status && term(status),
      ],
      title: machineOf(shown),
      below: element("span.list", {}, sizeLink(shown), " ", badges(shown), " ", machineLink(shown)),
    }),
    card({ id: "results", title: counted(results.length, "result") }, resultsTable(results, laneColumn("Lane"))),
    card(
      { id: "configuration", title: "Configuration", about: "Batch size and parallelism are on each result's page." },
      configuration(shown, cells, results[0], lineage),
    ),
    declarations.length > 0 &&
      folding({ id: "declared", title: "The system file, as declared" }, declarationsTable(shown.round, declarations)),
    found.length > 0 &&
      card({ id: "findings", title: term("finding", "Findings") }, findingsTable(found, { limit: 10 })),
  ];
  return { title: systemText(shown), body };
}
