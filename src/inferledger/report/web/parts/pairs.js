// Tables of the pairs of runs in `scaling` and `progress`.

import { element, joined } from "../base/dom.js";
import { change, percent } from "../base/format.js";
import { RATE, TOKENS, badges, caveatLines, number, quotient, remarks, workedOut } from "./figures.js";
import { acceleratorLink, laneLink, machineOf, organizationOf, sizeLink } from "./names.js";
import { table } from "./table.js";

/** The column whose change a pair of `progress` reports, and that change. */
export const changedColumn = (pair) => (pair.samples_change === null ? "score" : "samples_per_second");
export const changeOf = (pair) => pair.samples_change ?? pair.score_change;

function signedChange(pair) {
  const isBetter = changeOf(pair) > 0 === (pair.samples_change !== null || pair.run.higher_is_better);
  return element(
    "b",
    { class: changeOf(pair) !== 0 && (isBetter ? "better" : "worse") },
    workedOut(change(changeOf(pair)), `${quotient(pair.run, pair.base, changedColumn(pair))} − 1`),
  );
}

function whatChanged(pair) {
  const { base, run } = pair;
  const changes = [
    pair.software_changed && ["Software", `${base.system.software} → ${run.system.software}`],
    pair.precision_changed && [`Precision (${base.precision} → ${run.precision})`],
    base.availability !== run.availability && [`Availability (${base.availability} → ${run.availability})`],
    pair.host_changed && ["Host"],
    pair.hardware_changed && ["Another machine", `${machineOf(base.system)} → ${machineOf(run.system)}`],
    base.power_watts &&
      run.power_watts && [`Power (${Math.round(base.power_watts)} → ${Math.round(run.power_watts)} W)`],
    pair.rule_changes && ["The rules", pair.rule_changes],
  ].filter(Boolean);
  const item = ([text, tip]) => (tip ? element("span.term", { tabindex: 0, "data-tip": tip }, text) : text);
  return changes.length ? joined(changes.map(item), ", ") : "Nothing declared";
}

function end(run, column, text) {
  return [number(run, column), remarks(text, badges(run))];
}

export function progressTable(pairs, { withLane = false, limit = 10, order } = {}) {
  const who = ({ base, run }) => [
    sizeLink(run),
    remarks(joined([organizationOf(run.system), withLane && laneLink(run)], " · ")),
    caveatLines(base, run),
  ];
  const side = (label, name) => ({
    label,
    kind: "number",
    cell: (pair) => {
      const unit = pair.samples_change === null ? pair.run.score_unit : "samples/s";
      return end(pair[name], changedColumn(pair), `${unit} in ${pair[name].round}`);
    },
  });
  const columns = [
    { label: "System", kind: "name", cell: who },
    { key: "change", label: "Change†", kind: "number main", value: changeOf, cell: signedChange, highestFirst: true },
    side("Before", "base"),
    side("After", "run"),
    { label: "What else changed", kind: "text", cell: whatChanged },
  ];
  return table(columns, pairs, { id: "progress", limit, order });
}

export function scalingTable(pairs) {
  const who = ({ base, run }) => [
    acceleratorLink(run.accelerator),
    remarks(organizationOf(run.system)),
    caveatLines(base, run),
  ];
  const side = (label, name) => ({
    label,
    unit: "samples/s per accelerator†",
    kind: "number",
    cell: (pair) => end(pair[name], RATE, `with ${pair[name].accelerator_count}`),
  });
  const efficiency = (column, rate, label, kind) => ({
    key: column,
    label,
    kind,
    value: (pair) => pair[column],
    cell: (pair) => workedOut(percent(pair[column]), quotient(pair.run, pair.base, rate)),
  });
  const differences = (pair) => [pair.software_changed && "Software", pair.host_changed && "Host"].filter(Boolean);
  const columns = [
    { label: "Accelerator", kind: "name", cell: who },
    efficiency("samples_efficiency", RATE, "In samples/s†", "number main"),
    efficiency("tokens_efficiency", TOKENS, "In tokens/s†", "number"),
    side("Smallest", "base"),
    side("Larger", "run"),
    { label: "What else differs", cell: (pair) => differences(pair).join(", ") || "Nothing declared" },
  ];
  return table(columns, pairs, { id: "scaling", limit: 10 });
}
