// One accelerator across benchmarks and rounds.

import { NotFound, acceleratorAddress, versusAddress } from "../base/address.js";
import { data, resultsOfAccelerator, roundNames } from "../base/data.js";
import { element } from "../base/dom.js";
import { counted, matches, percent, wordsOf } from "../base/format.js";
import { distinct, firstOfEach, groups, highest, sortedBy } from "../base/lists.js";
import {
  RATE,
  badges,
  caveatLines,
  caveatSign,
  meter,
  number,
  quotient,
  remarks,
  tipOf,
  workedOut,
} from "../parts/figures.js";
import { card, heading, notice, select } from "../parts/layout.js";
import { acceleratorLink, laneLink, laneText, swatch, systemLink, systemText } from "../parts/names.js";
import { contenders, contests } from "../parts/standings.js";
import { table } from "../parts/table.js";
import { term } from "../parts/terms.js";
import { resultsTable } from "./system.js";

const newestFirst = (items) => sortedBy(items, (item) => roundNames().indexOf(item.round));

/** Throws, with similar names, unless the release has an accelerator of this name. */
export function requireAccelerator(name) {
  if (data.accelerators.has(name)) return;
  const similar = [...data.accelerators.keys()].filter((other) => matches(wordsOf(name ?? ""), [other]));
  const offers = similar.map((other) => [acceleratorAddress(other), other]);
  throw new NotFound(`This release has no accelerator “${name ?? ""}”.`, offers);
}

function standingCard(bests) {
  const [{ round }] = bests;
  const rivalsIn = new Map(contests(round).map((runs) => [runs[0].lane, runs]));
  const rows = bests.filter((run) => run.round === round);
  const rivals = (run) => rivalsIn.get(run.lane);
  const share = (run) => run[RATE] / rivals(run)[0][RATE];
  const position = (run) => 1 + rivals(run).filter((other) => other[RATE] > run[RATE]).length;
  const leader = (run) => {
    const [best] = rivals(run);
    return best === run ? null : [acceleratorLink(best.accelerator), remarks(caveatSign(best), number(best, RATE))];
  };
  const columns = [
    {
      key: "lane",
      label: "Lane",
      term: "lane",
      kind: "name",
      value: (run) => laneText(run.lane),
      cell: (run) => [laneLink(run), remarks(systemLink(run.system)), caveatLines(run)],
    },
    {
      label: "Samples/s",
      unit: "per accelerator†",
      term: "samples/s",
      kind: "number main",
      cell: (run) => [number(run, RATE), meter(run, share(run))],
    },
    {
      key: "share",
      label: "Of the lane's best†",
      kind: "number",
      value: share,
      cell: (run) => workedOut(percent(share(run)), quotient(run, rivals(run)[0], RATE)),
      highestFirst: true,
    },
    {
      key: "place",
      label: "Place",
      unit: "among accelerators",
      kind: "number",
      value: position,
      cell: (run) => `${position(run)} of ${rivals(run).length}`,
    },
    { label: "The leader", kind: "text", value: leader },
  ];
  const about = [
    "Its best run in each lane, among ",
    term("Available"),
    " systems in the ",
    term("closed division"),
    ".",
  ];
  return card(
    { id: "standing", title: `Where it stands in ${round}`, about },
    table(
      columns,
      sortedBy(rows, (run) => laneText(run.lane)),
    ),
  );
}

function roundsCard(bests) {
  const rounds = distinct(bests.map((run) => run.round)).reverse();
  if (rounds.length < 2) return null;
  const column = (round) => ({
    label: round,
    kind: "number",
    value: (runs) => runs.find((run) => run.round === round),
    cell: (runs) => {
      const run = runs.find((other) => other.round === round);
      const figure = number(run, RATE);
      figure.dataset.tip = tipOf(run);
      const share = run[RATE] / highest(runs.map((other) => other[RATE]));
      return [caveatSign(run), figure, meter(run, share), remarks(badges(run))];
    },
  });
  const name = ([run]) => [laneText(run.lane), run.workload].filter(Boolean).join(", on ");
  const lanes = sortedBy([...groups(bests, (run) => `${run.lane_id} ${run.workload}`).values()], name);
  const columns = [
    { label: "Lane", term: "lane", kind: "name", cell: (runs) => laneLink(runs[0], name(runs)) },
    ...rounds.map(column),
  ];
  const about = "Its best samples/s per accelerator† in each round. Systems, software and rules change between rounds.";
  return card({ id: "rounds", title: "Round by round", about }, table(columns, lanes, { limit: 25 }));
}

function systemsCard(results) {
  const bySystem = groups(results, (run) => run.system);
  const columns = [
    {
      key: "system",
      label: "System",
      kind: "name",
      value: systemText,
      cell: (system) => [systemLink(system), " ", badges(system)],
    },
    { key: "count", label: "Accelerators", kind: "number", value: (system) => system.accelerator_count },
    { key: "round", label: "Round", value: (system) => system.round },
    { key: "division", label: "Division", value: (system) => system.division },
    {
      key: "results",
      label: "Results",
      kind: "number",
      value: (system) => bySystem.get(system).length,
      highestFirst: true,
    },
  ];
  return card(
    { id: "systems", title: counted(bySystem.size, "system") },
    table(columns, newestFirst([...bySystem.keys()]), { limit: 10 }),
  );
}

function otherResults(results) {
  const first = {
    label: "Lane and system",
    kind: "name",
    cell: (run) => [laneLink(run), remarks(run.round, systemLink(run.system), badges(run)), caveatLines(run)],
  };
  const about =
    "It has no Available run with a rate per accelerator in the closed division, so it is in no comparison.";
  return card(
    { id: "results", title: counted(results.length, "result"), about },
    resultsTable(newestFirst(results), first),
  );
}

function rivalPicker(name, bests) {
  const own = new Set(bests.map((run) => `${run.round} ${run.lane_id}`));
  const rivals = contenders()
    .map(({ best }) => best)
    .filter((run) => run.accelerator !== name && own.has(`${run.round} ${run.lane_id}`));
  const names = firstOfEach(newestFirst(rivals), (run) => run.accelerator).map((run) => run.accelerator);
  const compare = (other) => location.assign(versusAddress(name, other));
  return (
    names.length > 0 &&
    element("div.controls", {}, select("rival", "Compare with", [["", "Choose an accelerator"], ...names], "", compare))
  );
}

export function accelerator({ name }) {
  requireAccelerator(name);
  const about = data.accelerators.get(name);
  const results = resultsOfAccelerator(name);
  const bests = newestFirst(contenders().flatMap(({ best }) => (best.accelerator === name ? [best] : [])));
  const body = [
    heading({
      above: [
        "Accelerator",
        about.accelerator_vendor,
        about.accelerator_form_factor,
        about.accelerator_memory_gb && `${about.accelerator_memory_gb} GB`,
      ],
      title: [swatch(name), name],
      below: `${counted(results.length, "result")} in ${distinct(newestFirst(results).map((run) => run.round))
        .reverse()
        .join(", ")}.`,
    }),
    about.counting_note && notice(about.counting_note),
    rivalPicker(name, bests),
    bests.length ? [standingCard(bests), roundsCard(bests)] : otherResults(results),
    systemsCard(results),
  ];
  return { title: name, tab: "accelerators", body };
}
