// One machine, across its rounds and submissions.

import { NotFound, current, systemAddress } from "../base/address.js";
import { data, resultsOfSystem } from "../base/data.js";
import { element, joined, link, redraw } from "../base/dom.js";
import { counted, filtered, whole } from "../base/format.js";
import { sortedBy } from "../base/lists.js";
import { badges, caveatsOf, peculiarities, remarks } from "../parts/figures.js";
import { aside, card, filterBox, heading, nothing } from "../parts/layout.js";
import { machineAddress, machineText, machines, partsText } from "../parts/machines.js";
import { machineOf, organizationOf, sizeLink, tierText } from "../parts/names.js";
import { byLane, ownLaneText } from "../parts/namesakes.js";
import { progressTable } from "../parts/pairs.js";
import { table } from "../parts/table.js";
import { laneColumn, resultsTable } from "./system.js";

const resultCount = (system) => resultsOfSystem(system).length;

function submissionsCard({ systems }) {
  const name = (system) => [link(systemAddress(system), machineOf(system)), remarks(system.system_id, badges(system))];
  const columns = [
    { label: "Submitted as", kind: "name", cell: name },
    { label: "Round", term: "round", kind: "main", cell: (system) => system.round },
    { label: "Division", cell: (system) => system.division },
    { label: "Software", kind: "text", value: (system) => system.software },
    { label: "Results", kind: "number", cell: (system) => whole(resultCount(system)) },
  ];
  const about =
    "These have the same submitter, accelerators and host processor, and the same model number if they name one. " +
    "No file says that they are one machine.";
  return card(
    { id: "submissions", title: counted(systems.length, "submission"), about: systems.length > 1 && about },
    table(columns, systems, { id: "submissions", limit: 12, order: "Newest first" }),
  );
}

function progressCard({ key }) {
  const pairs = data.progress.filter(({ base, run }) => [base, run].every((end) => end.system.hardware_key === key));
  if (!pairs.length) return null;
  const about =
    "Only the lanes in which this machine gave its submitter's best run with these accelerators in both rounds. " +
    "The files can't prove what caused a change.";
  const inOrder = sortedBy(pairs, (pair) => ownLaneText(pair.run.lane));
  return card({ id: "moved", title: "From round to round", about }, progressTable(inOrder, { withLane: true }));
}

const shownTexts = (run) => [
  ownLaneText(run.lane),
  run.round,
  run.system.system_id,
  ...peculiarities(run).map(([text]) => text),
  ...caveatsOf(run),
  run.score_unit,
  run.precision,
  tierText(run),
];

function resultsCard({ systems }) {
  const results = byLane(systems.flatMap(resultsOfSystem));
  const submission = (run) => joined([run.round, link(systemAddress(run.system), run.system.system_id)], " · ");
  const first = laneColumn("Lane and submission", submission);
  const holder = element("div");
  function draw() {
    const kept = filtered(results, current().filter, shownTexts);
    if (!kept.length) return redraw(holder, nothing("No result matches."));
    const passing = kept.length < results.length && aside(`${whole(kept.length)} of ${whole(results.length)} match.`);
    redraw(holder, passing, resultsTable(kept, first, "By lane, then newest first"));
  }
  draw();
  const about = "A benchmark's rules may change between rounds, and a rank is within one round.";
  const tools = filterBox("Model, scenario or round", draw);
  return card({ id: "results", title: counted(results.length, "result"), about, tools }, holder);
}

function relativesCard(shown) {
  const { chassis } = shown.newest;
  const relatives = [...machines().values()].filter((other) => other !== shown && other.newest.chassis === chassis);
  if (!chassis || !relatives.length) return null;
  const columns = [
    { label: "Machine", kind: "name", cell: (other) => link(machineAddress(other), machineText(other)) },
    { label: "Parts", kind: "text", cell: partsText },
    { label: "Rounds", cell: (other) => other.rounds.join(", ") },
  ];
  const title = `${counted(relatives.length, "other machine")} with the model number ${chassis.toUpperCase()}`;
  return card(
    { id: "relatives", title, about: "They have other parts, or another submitter." },
    table(columns, relatives, { id: "relatives", limit: 15, order: "The last submitted first" }),
  );
}

export function machine(settings) {
  const shown = machines().get(settings.key);
  if (!shown) throw new NotFound(`This release has no machine “${settings.key ?? ""}”.`);
  const { newest, names, rounds } = shown;
  const host = newest.accelerator_count !== 0 && newest.host_processor;
  const body = [
    heading({
      above: ["Machine", organizationOf(newest), rounds.join(", ")],
      title: names[0],
      below: element("span.list", {}, sizeLink(newest), " ", host && element("span", {}, `Host: ${host}`)),
    }),
    submissionsCard(shown),
    progressCard(shown),
    resultsCard(shown),
    relativesCard(shown),
  ];
  return { title: machineText(shown), body };
}
