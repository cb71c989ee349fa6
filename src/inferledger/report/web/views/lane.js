// One round of one lane: its leaderboard, then its charts and pairs.

import { laneAddress, withChanges } from "../base/address.js";
import { data, resultsOfLane, resultsOfRound, resultsOfSystem } from "../base/data.js";
import { element, joined, link } from "../base/dom.js";
import { capitalized, counted, whole } from "../base/format.js";
import { distinct, firstOfEach, groups } from "../base/lists.js";
import { amongIn } from "../parts/among.js";
import { laneFootnote } from "../parts/citation.js";
import { cutList } from "../parts/cut.js";
import { score } from "../parts/figures.js";
import { keyFigures } from "../parts/key-figures.js";
import { card, copyable, facts, folding, grid, heading, nothing, notice } from "../parts/layout.js";
import { laneText, leaderboardOf, tierText, tiersText } from "../parts/names.js";
import { progressTable, scalingTable } from "../parts/pairs.js";
import { ranked } from "../parts/standings.js";
import { table } from "../parts/table.js";
import { term } from "../parts/terms.js";
import { laneCharts } from "./lane-charts.js";
import { chosenLane, lanePicker } from "./lane-choice.js";
import { leaderboard, systemColumn } from "./leaderboard.js";

const LIMITS = { ttft_limit_ms: "TTFT", tpot_limit_ms: "TPOT", latency_limit_ms: "p99 latency" };
const FIRST_NEIGHBOURS = 12;

const limitSets = (runs) =>
  firstOfEach(runs, (run) =>
    Object.keys(LIMITS)
      .map((column) => run[column])
      .join(),
  );

function laneHeading(results, runs) {
  const [{ lane, round, division, scenario, benchmark_family }] = results;
  const tiers = tiersText(results);
  const [limited, ...others] = limitSets(runs);
  const limits = Object.entries(LIMITS)
    .filter(([column]) => !others.length && limited?.[column])
    .map(([column, name]) => [term(name), ` at most ${whole(limited[column])} ms`]);
  const task = division === "open" ? `Filed under the ${benchmark_family} benchmark` : benchmark_family;
  return heading({
    above: [term("round", round), term(`${division} division`, `${capitalized(division)} division`), task],
    title: [`${lane.model_name}, `, term(scenario), tiers && [" ", element("small", {}, term("tier", tiers))]],
    below: [
      lane.task && `${capitalized(lane.task)}. `,
      ["These runs form one ", term("lane"), limits.length > 0 && [", with ", joined(limits, " and ")], "."],
    ],
  });
}

function notes(results, runs) {
  const [{ round, division }] = results;
  return [
    ...data.rounds.get(round).notes,
    division === "open" &&
      "Open division: the model, its accuracy and the latency limits are each submitter's own choice.",
    ...distinct(runs.map((run) => data.token_bases[run.token_basis])),
    limitSets(runs).length > 1 && "These runs were held to different latency limits. Each result's page gives its own.",
  ].filter(Boolean);
}

function leftOut(results, among) {
  const reason = (run) => run[`${among}_left_out`];
  const rows = results.filter(reason);
  if (!rows.length) return null;
  const reasons = [...groups(rows, reason)].map(([words, runs]) => `${whole(runs.length)} ${words}`).join("; ");
  const columns = [
    systemColumn(rows),
    { label: "Score", kind: "number main", cell: score },
    { label: "Precision", value: (run) => run.precision },
    { label: "Tier", value: tierText },
    { label: "Left out as", kind: "text", cell: reason },
  ];
  return folding(
    { id: "left-out", title: `Left out: ${reasons}` },
    table(columns, rows, { id: "left-out", limit: 10 }),
  );
}

/** A lane with one run has nothing to chart, so it shows that run, and where there is more to compare. */
function lonelyRun(run, results) {
  const hasRivals = ranked(results, "any").length > 1;
  const title = hasRivals ? "The only Available run in this lane" : "The only ranked run in this lane";
  const about = hasRivals
    ? "Its rivals are Preview or RDI systems. Tick the box above to rank them too."
    : "Nothing else in this round may be ranked against it.";
  return card({ id: "only", title, about }, keyFigures(run));
}

function neighbours(shown, runs, among) {
  const others = (results) => firstOfEach(results, (run) => run.lane).filter((run) => run.lane !== shown.lane);
  const addressOf = (run) => (among === "any" ? laneAddress(run, { availability: among }) : leaderboardOf(run));
  const list = (id, results, textOf = (run) => laneText(run.lane)) => {
    const linkTo = (run) => link(addressOf(run), textOf(run));
    const links = (listed) => element("span.list", {}, joined(listed.map(linkTo), " "));
    return results.length > 0 && cutList(results, { id, limit: FIRST_NEIGHBOURS }, links);
  };
  const benchmark = resultsOfRound(shown.round).filter(
    (run) => run.benchmark_family === shown.benchmark_family && run.division === "closed",
  );
  const rounds = firstOfEach(resultsOfLane(shown.lane), (run) => run.round).filter((run) => run.round !== shown.round);
  const items = [
    ["This lane in other rounds", list("other-rounds", rounds, (run) => run.round)],
    ["This benchmark, closed division", list("other-lanes", others(benchmark))],
    ["This system elsewhere", runs.length === 1 && list("same-system", others(resultsOfSystem(runs[0].system)))],
  ];
  return items.some(([, links]) => links) && card({ id: "neighbours", title: "Related lanes" }, facts(items));
}

function noRuns(results, among) {
  const wider = among === "available" && ranked(results, "any").length;
  const offer =
    wider > 0 && link(withChanges({ availability: "any" }), `Show ${counted(wider, "run")} on Preview or RDI systems.`);
  return card({ id: "leaderboard", title: "Leaderboard" }, nothing("No result of this lane is ranked. ", offer));
}

export async function lane(settings) {
  const results = chosenLane(settings);
  const among = amongIn(settings);
  const runs = ranked(results, among);
  const [shown] = results;
  const isShown = ({ base, run }) =>
    run.lane === shown.lane && (among === "any" || [base, run].every((end) => end.availability === "available"));
  const scaling = data.scaling.filter((pair) => isShown(pair) && pair.run.round === shown.round);
  const progress = data.progress.filter(isShown);
  const body = [
    laneHeading(results, runs),
    lanePicker(shown, among),
    notes(results, runs).map((text) => notice(text)),
    runs.length ? leaderboard(runs, among) : noRuns(results, among),
    runs.length === 1 && lonelyRun(runs[0], results),
    leftOut(results, among),
    grid(await laneCharts(runs, scaling, progress)),
    scaling.length > 0 && folding({ id: "scaling-pairs", title: "Scaling, pair by pair" }, scalingTable(scaling)),
    progress.length > 0 && folding({ id: "progress-pairs", title: "Progress, pair by pair" }, progressTable(progress)),
    neighbours(shown, runs, among),
    card({ title: "Footnote for quoting" }, copyable(await laneFootnote(shown, among), "footnote")),
  ];
  return { title: `${shown.lane.title}, ${shown.round}`, tab: "lane", body };
}
