// A lane's charts. One that would have a single point is left out.

import { block } from "../base/data.js";
import { element } from "../base/dom.js";
import { change, figure, percent } from "../base/format.js";
import { distinct, groups, highest, sortedBy } from "../base/lists.js";
import { bars } from "../charts/bars.js";
import { chart } from "../charts/chart.js";
import { creditOf } from "../charts/credit.js";
import { overRounds } from "../charts/rounds.js";
import { briefName, byAccelerator } from "../charts/runs.js";
import { shareOfBest } from "../parts/by-round.js";
import { RATE, RATE_UNIT, TOKENS, meritOf, meritUnit } from "../parts/figures.js";
import { card } from "../parts/layout.js";
import { colourOf, laneText, organizationOf, sizeText } from "../parts/names.js";
import { changeOf, changedColumn } from "../parts/pairs.js";
import { bestOnEachAccelerator } from "../parts/standings.js";
import { term } from "../parts/terms.js";

const MOST_BARS = 15;

/** A saved picture names the lane, which the page has in its heading. */
function captionOf({ title, about }, runs, named) {
  const rounds = distinct(runs.map((run) => run.round));
  const where = [laneText(runs[0].lane), rounds.length === 1 && rounds[0]].filter(Boolean).join(", ");
  return { title: `${title}: ${where}`, subtitle: element("p", {}, about).textContent, ...creditOf(runs, named) };
}

function chartCard(heading, drawing, runs, { labelled, legend }) {
  return card(heading, chart({ ...drawing, legend }, captionOf(heading, runs, labelled)));
}

/** As in the leaderboard, the longest bar is the best run's, whether its figure is a rate or a latency. */
function bestBars(runs) {
  const all = bestOnEachAccelerator(runs);
  if (all.length < 2) return null;
  const bests = all.slice(0, MOST_BARS);
  const [best] = bests;
  const column = meritOf(best);
  const shareOf = (run) => shareOfBest(run, bests);
  const about = [
    `In ${meritUnit(best)}. `,
    best.higher_is_better ? "Higher is better." : "Lower is better, and a longer bar is a faster run.",
    all.length > bests.length && ` These are the first ${bests.length} of ${all.length}.`,
  ];
  const heading = { id: "bests", title: "The best run on each accelerator", about };
  return card(heading, bars(bests, column, shareOf, captionOf(heading, bests)));
}

/** Says so where a chart can't show every run of the leaderboard. */
const lacking = (runs, all) =>
  runs.length < all.length && ` These are the ${runs.length} of ${all.length} runs that have both figures.`;

function latencyChart(all, column, limitColumn, name, title) {
  const runs = all.filter((run) => run[RATE] !== null && run[column] !== null);
  if (runs.length < 2) return null;
  const series = byAccelerator(runs);
  const points = runs.map((run) =>
    series.point(
      run,
      run[column],
      run[RATE],
      RATE,
      `${figure(run[RATE])} ${RATE_UNIT}`,
      `${figure(run[column])} ms ${name}`,
    ),
  );
  const limits = distinct(runs.map((run) => run[limitColumn]));
  const x = { title: `${name}, ms`, limit: limits.length === 1 ? limits[0] : null };
  const about = ["What a rate costs in ", term(name), ". Up and to the left is better.", lacking(runs, all)];
  return chartCard({ id: column, title, about }, { points, x, y: { title: RATE_UNIT, log: "auto" } }, runs, series);
}

function lengthChart(all) {
  const runs = all.filter((run) => run[RATE] !== null && run[TOKENS] !== null && run.length_ratio !== null);
  if (runs.length < 2 || runs.some((run) => run.token_basis !== "counted")) return null;
  const series = byAccelerator(runs);
  const points = runs.map((run) => {
    const figures = [
      `${figure(run[TOKENS])} tokens/s per accelerator†`,
      `Answers ${change(run.length_ratio - 1)} against the median`,
    ];
    return series.point(run, run.length_ratio - 1, run[TOKENS], "measured_tokens_per_sample", ...figures);
  });
  const x = { title: "answer length against the lane's median†", text: change };
  const about = [
    "A run to the right writes longer answers, which raises its ",
    term("tokens/s"),
    " but serves no more requests.",
    lacking(runs, all),
  ];
  const y = { title: "tokens/s per accelerator†", log: "auto" };
  return chartCard({ id: "lengths", title: "Tokens/s against answer length", about }, { points, x, y }, runs, series);
}

const endsOf = (pairs) => pairs.flatMap(({ base, run }) => [base, run]);

function scalingChart(pairs) {
  if (!pairs.length) return null;
  const largestFirst = sortedBy(pairs, (pair) => pair.run.accelerator_count, -1);
  const series = byAccelerator(largestFirst.map((pair) => pair.run));
  const sized = (run, efficiency) =>
    series.point(
      run,
      Math.log2(run.accelerator_count),
      efficiency,
      RATE,
      `${percent(efficiency)} of the smallest system's rate`,
    );
  const lines = [...groups(largestFirst, (pair) => pair.base)].map(([base, larger]) => ({
    colour: colourOf(base.accelerator),
    points: [...larger.map((pair) => sized(pair.run, pair.samples_efficiency)), { ...sized(base, 1), label: null }],
  }));
  const points = lines.flatMap((line) => line.points);
  const ticks = Array.from({ length: Math.ceil(highest(points.map(({ x }) => x))) + 1 }, (_, power) => power);
  const x = { title: "accelerators", ticks, text: (power) => String(2 ** power) };
  const y = { title: "rate per accelerator, against the smallest†", text: percent, fromZero: false };
  const about = "Each line is one submitter's systems on one accelerator. 100% is linear scaling.";
  return chartCard({ id: "scaling", title: "Scaling", about }, { points, lines, x, y }, endsOf(pairs), series);
}

async function progressChart(all) {
  const pairs = all.filter(({ base, run }) => base[meritOf(base)] !== null && run[meritOf(run)] !== null);
  if (!pairs.length) return null;
  const column = meritOf(pairs[0].run);
  const history = await block("trends");
  const nameOf = (run) => `${briefName(run)} in ${run.round}`;
  const { placeOf, ...axis } = overRounds(history.rounds_with_unofficial, [], endsOf(pairs), nameOf);
  const highestFirst = sortedBy(pairs, ({ run }) => run[column], -1);
  const series = byAccelerator(highestFirst.map((pair) => pair.run));
  const lines = highestFirst.map((pair) => {
    const moved = `${organizationOf(pair.run.system)}, ${sizeText(pair.run)}: ${change(changeOf(pair))} in ${changedColumn(pair) === "score" ? "score" : "samples/s"}`;
    const end = (run) =>
      series.point(run, placeOf(run.round), run[column], column, `${figure(run[column])} in ${run.round}`, moved);
    return { colour: colourOf(pair.run.accelerator), points: [end(pair.run), { ...end(pair.base), label: null }] };
  });
  const y = { title: meritUnit(pairs[0].run), log: "auto" };
  const drawing = { ...axis, points: lines.flatMap((line) => line.points), lines, y };
  const about =
    "Each line is one submitter's best on the same accelerator and count. The files can't prove what caused a change.";
  return chartCard({ id: "progress", title: "Progress over rounds", about }, drawing, endsOf(pairs), series);
}

export async function laneCharts(runs, scaling, progress) {
  const hasTokenLatency = runs.some((run) => run.ttft_p99_ms !== null);
  return [
    bestBars(runs),
    latencyChart(runs, "ttft_p99_ms", "ttft_limit_ms", "TTFT", "Throughput against time to first token"),
    latencyChart(runs, "tpot_p99_ms", "tpot_limit_ms", "TPOT", "Throughput against time per output token"),
    !hasTokenLatency &&
      latencyChart(runs, "latency_p99_ms", "latency_limit_ms", "p99 latency", "Throughput against latency"),
    lengthChart(runs),
    scalingChart(scaling),
    await progressChart(progress),
  ];
}
