// All that a search finds. A match is found by the words that it shows: its `text` and its `remark`.

import { acceleratorAddress, address, resultAddress, systemAddress, versusAddress } from "../base/address.js";
import { data, resultsOfLane, resultsOfSystem, roundNames } from "../base/data.js";
import { element } from "../base/dom.js";
import { counted, filtered, wordsOf } from "../base/format.js";
import { distinct, once, sortedBy } from "../base/lists.js";
import { curveText, pointAddress } from "./curve-points.js";
import { machineAddress, machineText, machines, newestAndClosedFirst, partsText } from "./machines.js";
import { leaderboardOf, sizeText, swatch, systemText } from "./names.js";
import { ownLaneText } from "./namesakes.js";
import { TERMS } from "./terms.js";

const PAGES = [
  ["overview", "Overview", "Home, with the news and the matrix of best results"],
  ["trend", "Trends", "Progress and history over the rounds"],
  ["accelerators", "All accelerators", "The list"],
  ["versus", "Compare two accelerators", "Which is faster, one versus the other"],
  ["size", "Sizing: how many do I need?", "The size, price and cost of a fleet within a latency budget"],
  ["coverage", "Coverage of this release", "Its rounds"],
  ["validation", "Checks of this release", "The validation rules"],
  ["findings", "Findings", "Caveats and warnings"],
  ["changes", "Changes since the last release", "The diff"],
  ["glossary", "Glossary", "All terms"],
];

const listed = (...parts) => parts.filter(Boolean).join(" · ");
const shownTexts = (match) => [match.text, match.remark];

function likeliestFirst(rows) {
  const rounds = roundNames();
  const largestFirst = sortedBy([...rows], (row) => row.result_count, -1);
  return sortedBy(largestFirst, (row) => rounds.indexOf(row.last_round));
}

const allAccelerators = once(() =>
  likeliestFirst(data.accelerators.values()).map(({ accelerator }) => ({
    href: acceleratorAddress(accelerator),
    text: accelerator,
    accelerator,
  })),
);

const allLanes = once(() =>
  sortedBy(likeliestFirst(data.lanes.values()), (lane) => Number(lane.division !== "closed")).map((lane) => {
    const rounds = roundNames().filter((name) => resultsOfLane(lane).some((run) => run.round === name));
    return {
      lane,
      rounds,
      text: ownLaneText(lane),
      remark: listed(lane.benchmark_family, lane.task, rounds.join(", ")),
    };
  }),
);

const allMachines = once(() =>
  [...machines().values()].map((machine) => ({
    href: machineAddress(machine),
    text: machineText(machine),
    remark: listed(partsText(machine), machine.rounds.join(", "), counted(machine.systems.length, "submission")),
    textsWithoutHost: [machineText(machine), sizeText(machine.newest)],
  })),
);

const allSystems = once(() =>
  newestAndClosedFirst(sortedBy(data.systems, (system) => system.accelerator_count, -1)).map((system) => {
    const processor = system.accelerator_count === 0 && system.host_processor;
    const publicIds = distinct(resultsOfSystem(system).flatMap((run) => run.public_id ?? []));
    const remark = listed(sizeText(system), processor, system.system_key, publicIds.join(", "));
    return { system, href: systemAddress(system), text: systemText(system), remark };
  }),
);

const allCurves = once(() =>
  [...data.curves.values()].map((curve) => ({
    href: pointAddress(curve),
    text: curveText(curve),
    remark: listed(sizeText(curve), "a curve of MLPerf Endpoints", curve.public_id),
  })),
);

const allPages = once(() => [
  ...PAGES.map(([view, text, remark]) => ({ href: address({ view }), text, remark })),
  ...Object.keys(TERMS).map((text) => ({ href: address({ view: "glossary" }), text, remark: "Glossary" })),
]);

function findComparisons(query) {
  const sides = query.trim().split(/\s+(?:vs\.?|versus|against)\s+/i);
  if (sides.length !== 2 || !sides.every((side) => wordsOf(side).length)) return [];
  const [first, second] = sides.map((side) => filtered(allAccelerators(), side, shownTexts).map(({ text }) => text));
  const pairs = first.flatMap((a) => second.filter((b) => b !== a).map((b) => [a, b]));
  return pairs.map(([a, b]) => ({ href: versusAddress(a, b), text: `${a} against ${b}` }));
}

/** A lane opens in the round that the query names, or else in its last. */
function findLanes(query) {
  const words = wordsOf(query);
  return filtered(allLanes(), query, shownTexts).map((match) => {
    const round = match.rounds.find((name) => words.includes(name)) ?? match.rounds[0];
    const inRound = resultsOfLane(match.lane).filter((run) => run.round === round);
    return { ...match, href: leaderboardOf(inRound.find((run) => run.availability === "available") ?? inRound[0]) };
  });
}

/** "AMD" means AMD's accelerators before the machines that only have its processors. */
function findMachines(query) {
  const found = filtered(allMachines(), query, shownTexts);
  return distinct([...filtered(found, query, (match) => match.textsWithoutHost), ...found]);
}

const workOf = (run) => `${run.model_and_tier}, ${run.scenario}`;

/** `works` are the few texts that results have beside those of their systems. */
const resultIndex = once(() => {
  const results = allSystems().flatMap((match) =>
    resultsOfSystem(match.system).map((run) => ({ run, system: match, work: `${workOf(run)} ${run.benchmark}` })),
  );
  return { results, works: distinct(results.map(({ work }) => work)) };
});

/** There are too many results to try one by one, so a word is tried on the systems and on the works. */
function findResults(query) {
  const { results, works } = resultIndex();
  const named = results.filter(({ run }) => run.result_id === query.trim());
  if (named.length) return named;
  let kept = results;
  for (const word of query.split(/\s+/).filter((part) => wordsOf(part).length)) {
    const systems = new Set(filtered(allSystems(), word, shownTexts));
    const matchingWorks = new Set(filtered(works, word, (work) => [work]));
    const isInId = (run) => word.includes("/") && run.result_id.toLowerCase().includes(word.toLowerCase());
    kept = kept.filter(({ run, system, work }) => systems.has(system) || matchingWorks.has(work) || isInId(run));
  }
  return kept;
}

const resultMatch = ({ run }) => ({
  href: resultAddress(run),
  text: `${workOf(run)}: ${systemText(run.system)}`,
  remark: listed(sizeText(run), run.accelerator_count === 0 && run.system.host_processor, run.result_id, run.public_id),
});

/** `matchOf` is for a kind with too many items to describe them all. */
const KINDS = [
  { noun: "comparison", find: findComparisons },
  { noun: "accelerator", find: (query) => filtered(allAccelerators(), query, shownTexts) },
  { noun: "lane", find: findLanes },
  { noun: "machine", find: findMachines },
  { noun: "system", find: (query) => filtered(allSystems(), query, shownTexts) },
  { noun: "curve", find: (query) => filtered(allCurves(), query, shownTexts) },
  { noun: "result", find: findResults, matchOf: resultMatch },
  { noun: "page", find: (query) => filtered(allPages(), query, shownTexts) },
];

export const MATCH_KINDS = KINDS.map(({ noun }) => noun);
export const NO_MATCH = "Nothing matches. Try an accelerator, a model, a submitter or a result's id.";
export const searchAddress = (q, kind) => address({ view: "search", q, kind });

/** Each kind that has matches, with its `noun`, all its `items`, likeliest first, and the `matchOf` an item. */
export function search(query) {
  if (!wordsOf(query).length) return [];
  const kinds = KINDS.map(({ noun, find, matchOf = (item) => item }) => ({ noun, items: find(query), matchOf }));
  return kinds.filter(({ items }) => items.length);
}

export const matchWords = ({ accelerator, text, remark }) =>
  element("span", {}, accelerator && swatch(accelerator), text, remark && element("small", {}, remark));
