// One accelerator across benchmarks and rounds.

import { NotFound, acceleratorAddress, address } from "../base/address.js";
import { block, data, newestFirst, resultsOfAccelerator } from "../base/data.js";
import { counted, matches, percent, wordsOf } from "../base/format.js";
import { distinct, firstOfEach, groups, sortedBy } from "../base/lists.js";
import { amongIn, amongToggle, amongWords } from "../parts/among.js";
import { shareOfBest } from "../parts/by-round.js";
import {
  badges,
  caveatLines,
  caveatSign,
  meritOf,
  meritUnit,
  meter,
  number,
  quotient,
  remarks,
  workedOut,
} from "../parts/figures.js";
import { card, controls, folding, heading, notice, select } from "../parts/layout.js";
import { acceleratorLink, laneLink, laneText, swatch, systemLink, systemText } from "../parts/names.js";
import { bestOnEachAccelerator, contenders, laneResults, rankOf, ranked } from "../parts/standings.js";
import { table } from "../parts/table.js";
import { twinsApart } from "../parts/twins.js";
import { historyCards } from "./accelerator-history.js";
import { resultsTable } from "./system.js";

/** Throws, with similar names, unless the release has an accelerator of this name. */
export function requireAccelerator(name) {
  if (data.accelerators.has(name)) return;
  const similar = [...data.accelerators.keys()].filter((other) => matches(wordsOf(name ?? ""), [other]));
  const offers = similar.map((other) => [acceleratorAddress(other), other]);
  throw new NotFound(`This release has no accelerator “${name ?? ""}”.`, offers);
}

/** Its best run in each lane of its newest round, each with the best runs of all accelerators there, best first. */
function standings(results, among) {
  const [newest] = newestFirst(
    ranked(results, among).filter((run) => run.division === "closed" && run.has_one_accelerator),
  );
  const closed = results.filter((run) => run.round === newest?.round && run.division === "closed");
  return distinct(closed.map((run) => run.lane)).flatMap((lane) => {
    const rivals = bestOnEachAccelerator(ranked(laneResults(newest.round, lane), among));
    const run = rivals.find((rival) => rival.accelerator === newest.accelerator);
    return run ? [{ run, rivals }] : [];
  });
}

function standingCard(rows, among) {
  if (!rows.length) {
    return notice("It has no ranked run of its own among ", amongWords(among), ", so it is in no comparison.");
  }
  const share = ({ run, rivals }) => shareOfBest(run, rivals);
  const position = ({ run, rivals }) => 1 + rivals.filter((rival) => rankOf(rival, among) < rankOf(run, among)).length;
  const arithmetic = ({ run, rivals: [best] }) =>
    run.higher_is_better ? quotient(run, best, meritOf(run)) : quotient(best, run, meritOf(run));
  const leader = ({ run, rivals: [best] }) =>
    best === run ? null : [acceleratorLink(best.accelerator), remarks(caveatSign(best), number(best, meritOf(best)))];
  const columns = [
    {
      key: "lane",
      label: "Lane",
      term: "lane",
      kind: "name",
      value: ({ run }) => laneText(run.lane),
      cell: ({ run }) => [laneLink(run), remarks(systemLink(run.system), badges(run)), caveatLines(run)],
    },
    {
      label: "Its best",
      kind: "number main",
      cell: (row) => [number(row.run, meritOf(row.run)), meter(row.run, share(row)), remarks(meritUnit(row.run))],
    },
    {
      key: "share",
      label: "Of the leader's speed†",
      kind: "number",
      value: share,
      cell: (row) => workedOut(percent(share(row)), arithmetic(row)),
      highestFirst: true,
    },
    {
      key: "place",
      label: "Place",
      unit: "among accelerators",
      kind: "number",
      value: position,
      cell: (row) => `${position(row)} of ${row.rivals.length}`,
    },
    { label: "The leader", kind: "text", value: leader },
  ];
  const about = ["Its best run in each lane, among ", amongWords(among), "."];
  const byLane = sortedBy(rows, ({ run }) => laneText(run.lane));
  return card(
    { id: "standing", title: `Where it stands in ${rows[0].run.round}`, about },
    table(columns, byLane, { id: "standing", limit: 10 }),
  );
}

function systemsCard(results) {
  const bySystem = groups(results, (run) => run.system);
  const apart = twinsApart([...bySystem.keys()], (system) => [systemText(system), system.round, system.division]);
  const columns = [
    {
      key: "system",
      label: "System",
      kind: "name",
      value: systemText,
      cell: (system) => [systemLink(system), " ", badges(system), apart.get(system).map((text) => remarks(text))],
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
    table(columns, newestFirst([...bySystem.keys()]), { id: "systems", limit: 10, order: "Newest first" }),
  );
}

function resultsCard(results) {
  const apart = twinsApart(results, (run) => [run.lane_id, run.accuracy_tier, run.round, systemText(run.system)]);
  const first = {
    label: "Lane and system",
    kind: "name",
    cell: (run) => [
      laneLink(run),
      remarks(run.round, systemLink(run.system), badges(run)),
      apart.get(run).map((text) => remarks(text)),
      caveatLines(run),
    ],
  };
  const title = `All ${counted(results.length, "result")}, of every division and availability`;
  return folding({ id: "results", title }, resultsTable(newestFirst(results), first));
}

function rivalPicker(name, bests, among) {
  const own = new Set(bests.map((run) => `${run.round} ${run.lane_id}`));
  const rivals = contenders(among)
    .map(({ best }) => best)
    .filter((run) => run.accelerator !== name && own.has(`${run.round} ${run.lane_id}`));
  const names = firstOfEach(newestFirst(rivals), (run) => run.accelerator).map((run) => run.accelerator);
  const compare = (other) =>
    location.assign(address({ view: "versus", a: name, b: other, availability: among === "any" && among }));
  return names.length > 0 && select("rival", "Compare with", [["", "Choose an accelerator"], ...names], "", compare);
}

export async function accelerator(settings) {
  const { name } = settings;
  requireAccelerator(name);
  const among = amongIn(settings);
  const about = data.accelerators.get(name);
  const results = resultsOfAccelerator(name);
  const bests = newestFirst(contenders(among).flatMap(({ best }) => (best.accelerator === name ? [best] : [])));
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
    controls(rivalPicker(name, bests, among), amongToggle(among)),
    standingCard(standings(results, among), among),
    historyCards(await block("trends"), name, among),
    systemsCard(results),
    resultsCard(results),
  ];
  return { title: name, tab: "accelerators", body };
}
