// One benchmark over the rounds, in one suite and one task: the fastest run of each, and the most frugal.

import { NotFound, go, requireChoice, resultAddress, withChanges } from "../base/address.js";
import { block, data } from "../base/data.js";
import { element } from "../base/dom.js";
import { capitalized, counted, exact, figure, times, whole } from "../base/format.js";
import { distinct, firstOfEach, groups, highest, lowest, sortedBy } from "../base/lists.js";
import { chart } from "../charts/chart.js";
import { creditOf } from "../charts/credit.js";
import { overRounds, runsOf } from "../charts/rounds.js";
import { briefName, byAccelerator, pointOf } from "../charts/runs.js";
import { meritValue, roundColumns, shareOfBest, taskText } from "../parts/by-round.js";
import { badges, caveatLines, meritOf, meritUnit, nameOrCpu, number, remarks, workedOut } from "../parts/figures.js";
import { card, controls, heading, nothing, select, tabs } from "../parts/layout.js";
import { laneLink, sizeLink, systemLink } from "../parts/names.js";
import { table } from "../parts/table.js";
import { term } from "../parts/terms.js";

const JOULES = "joules_per_sample";
const CHOICES = ["benchmark", "scenario", "suite", "unit"];
/** Slower runs would stretch the scale until the leaders' line is flat. */
const LEAST_SHARE_DRAWN = 0.1;
const WIDEST_LINEAR_RANGE = 10;
const OTHERS = {
  text: "Another accelerator's best, if a tenth as fast as the leader or more",
  colour: "var(--faint)",
  isMinor: true,
};
const PER_JOULE = {
  unit: "samples per joule†",
  column: JOULES,
  valueOf: (run) => 1 / run[JOULES],
  isHigherBetter: true,
  verb: "does",
  better: "as many samples per joule as",
};

const speedOf = (run) => ({
  unit: meritUnit(run),
  column: meritOf(run),
  valueOf: meritValue,
  isHigherBetter: run.higher_is_better,
  verb: "is",
  better: run.is_by_score ? "as fast as" : "as fast per accelerator as",
});

const anyRunOf = (trend) => runsOf(trend.fastest).at(-1) ?? runsOf(trend.most_frugal).at(-1);
const scopeOf = ({ suite }) => (suite ? `${suite} suite` : "no suite stated");

/** Where the address leaves a choice open, a datacenter's throughput comes first, then the most rounds and runs. */
function chosenTrend(trends, settings) {
  const byRuns = sortedBy(trends, (trend) => trend.run_count, -1);
  const byRounds = sortedBy(byRuns, (trend) => trend.fastest.rows.length, -1);
  let left = sortedBy(byRounds, (trend) => (trend.unit === "rate" ? Number(trend.suite !== "datacenter") : 2));
  for (const name of CHOICES) {
    const where = name === "benchmark" ? undefined : `The trend of ${left[0].benchmark}`;
    requireChoice(settings, name, distinct(left.map((trend) => trend[name])).filter(Boolean), where);
    const chosen = settings[name] ?? left[0][name];
    left = left.filter((trend) => trend[name] === chosen);
  }
  return left[0];
}

/** A change of one choice keeps the others, as far as there is such a trend. */
function picker(trends, shown) {
  const nearest = (changes) => {
    const wanted = { ...shown, ...changes };
    let left = trends;
    for (const name of [...Object.keys(changes), ...CHOICES]) {
      const alike = left.filter((trend) => trend[name] === wanted[name]);
      if (alike.length) left = alike;
    }
    const [trend] = sortedBy(left, (each) => each.run_count, -1);
    return Object.fromEntries(CHOICES.map((name) => [name, trend[name]]));
  };
  const own = trends.filter((trend) => trend.benchmark === shown.benchmark);
  const alike = own.filter((trend) => trend.scenario === shown.scenario);
  const tabsOf = (name, among) => {
    const values = distinct(among.map((trend) => trend[name])).filter(Boolean);
    const tab = (value) => [
      withChanges(nearest({ benchmark: shown.benchmark, [name]: value })),
      value,
      value === shown[name],
    ];
    return values.length > 1 && tabs(capitalized(name), values.map(tab));
  };
  const benchmarks = firstOfEach(trends, (trend) => trend.benchmark).map(({ benchmark }) => benchmark);
  return controls(
    select("benchmark", "Benchmark", benchmarks, shown.benchmark, (benchmark) => go(nearest({ benchmark }))),
    tabsOf("scenario", own),
    tabsOf("suite", alike),
    tabsOf("unit", alike),
  );
}

/** A score is the whole system's, so its size belongs to its name. */
const nameOf = (run) =>
  (run.is_by_score && run.accelerator_count > 1 ? `${run.accelerator_count} × ` : "") + briefName(run);

/** From the first round to the last, and where the peak is if the last is not. */
function verdict(runs, hasRuleChanges, { valueOf, isHigherBetter, verb, better }) {
  if (runs.length < 2) return null;
  const [first, last] = [runs[0], runs.at(-1)];
  const [peak] = sortedBy(runs.toReversed(), valueOf, isHigherBetter ? -1 : 1);
  const [above, below] = (isHigherBetter ? [last, first] : [first, last]).map(valueOf);
  const ratio = element("b", {}, workedOut(times(above / below), `${exact(above)} ÷ ${exact(below)}`));
  const best = (run) => `best of ${run.round} (${nameOf(run)})`;
  const words = [
    [`The ${best(last)} ${verb} `, ratio, ` ${better} the ${best(first)}`],
    hasRuleChanges ? ", under rules that changed." : ".",
    peak !== last && ` The peak is the ${best(peak)}.`,
  ];
  return element("div.verdict", {}, element("p", {}, words), caveatLines(first, last, peak));
}

function leadersTable(id, leaders, measure) {
  const perJoule = (run) => element("a.per-joule", { href: resultAddress(run, JOULES) }, figure(measure.valueOf(run)));
  const columns = [
    {
      label: "Round, accelerator and system",
      kind: "name",
      cell: (run) => [
        laneLink(run, run.round),
        " · ",
        sizeLink(run),
        remarks(systemLink(run.system), badges(run)),
        caveatLines(run),
      ],
    },
    {
      label: "Best",
      unit: measure.unit,
      kind: "number main",
      cell: (run) => (measure === PER_JOULE ? perJoule(run) : number(run, measure.column)),
    },
    measure === PER_JOULE && {
      label: "Energy",
      unit: "J per sample†",
      kind: "number",
      cell: (run) => number(run, JOULES),
    },
    { label: "Precision", term: "precision", value: (run) => run.precision },
  ];
  return table(columns, leaders, { id });
}

/** `others` are drawn small, behind the line. A round without suites is not joined to those that have them. */
function leadersCard({ id, title, about }, history, trend, { line, measure, others = [] }) {
  const leaders = runsOf(line);
  const isApart = (run) => trend.suite && history.rounds_without_suites.includes(run.round);
  const [apart, joined] = [leaders.filter(isApart), leaders.filter((run) => !isApart(run))];
  const { placeOf, notes, ...axis } = overRounds(history.rounds, [line], leaders, (run) => run.round);
  const series = byAccelerator(leaders);
  const point = (run, pointAt = pointOf) => {
    const value = measure.valueOf(run);
    return pointAt(run, placeOf(run.round), value, measure.column, `${figure(value)} ${measure.unit} in ${run.round}`);
  };
  const leaderOf = (run) => leaders.find((leader) => leader.round === run.round);
  const isNear = (run) => shareOfBest(run, [leaderOf(run)]) >= LEAST_SHARE_DRAWN;
  const field = others.filter((run) => run !== leaderOf(run) && !isApart(run) && isNear(run));
  // The leaders are what has to be readable, so the scale goes by the lowest of them.
  const range = highest([...leaders, ...field].map(measure.valueOf)) / lowest(leaders.map(measure.valueOf));
  const drawing = {
    ...axis,
    y: { title: measure.unit, log: range > WIDEST_LINEAR_RANGE },
    points: [
      ...leaders
        .map((run) => ({ ...point(run, series.point), label: `${nameOf(run)}: ${figure(measure.valueOf(run))}` }))
        .reverse(),
      ...field.map((run) => ({ ...point(run), ...OTHERS })),
    ],
    lines: [{ colour: "var(--quiet)", points: joined.map((run) => point(run)) }],
    legend: field.length ? [...series.legend, OTHERS] : series.legend,
    notes: [
      ...apart.map((run) => `${run.round} had no suites. Its point is the best of all systems, and stands apart.`),
      ...notes,
    ],
    isWide: true,
  };
  const caption = {
    title: `${taskText(leaders.at(-1))}, ${trend.scenario}: ${title.toLowerCase()}`,
    subtitle: `Available systems, closed division, ${scopeOf(trend)}. ${about}`,
    ...creditOf([...leaders, ...field], leaders),
  };
  return card(
    { id, title, about },
    verdict(
      joined,
      line.rules.some(([since]) => placeOf(since) > placeOf(joined[0]?.round)),
      measure,
    ),
    leaders.length > 1 && chart(drawing, caption),
    leadersTable(id, leaders, measure),
  );
}

function fastestCard(history, trend, bests) {
  const [first] = runsOf(trend.fastest);
  if (!first) return null;
  const about = [
    first.higher_is_better ? "Higher is better." : "Lower is better.",
    first.is_by_score && "The figure is the whole system's.",
    "A round's best can be worse than an earlier one, if the leader didn't return.",
    trend.unrated_count > 0 && `Left out: ${counted(trend.unrated_count, "run")} with no figure per accelerator.`,
  ];
  const title = first.is_by_score ? "The best score of each round" : "The best per accelerator in each round";
  const words = { id: "fastest", title, about: about.filter(Boolean).join(" ") };
  return leadersCard(words, history, trend, { line: trend.fastest, measure: speedOf(first), others: bests });
}

function frugalCard(history, trend) {
  const words = { id: "frugal", title: "The most samples per joule in each round" };
  if (!trend.metered_count) return card(words, nothing("None of these runs measured its power."));
  const about =
    `Power was measured in ${whole(trend.metered_count)} of ${counted(trend.run_count, "run")}, and the others may use ` +
    "less energy or more. The joules are the whole system's.";
  return leadersCard({ ...words, about }, history, trend, { line: trend.most_frugal, measure: PER_JOULE });
}

function acceleratorsCard(bests) {
  if (!bests.length) return null;
  const rows = [...groups(bests, (run) => run.accelerator).values()];
  const columns = [
    { label: "Accelerator", kind: "name", cell: ([run]) => nameOrCpu(run) },
    ...roundColumns(rows, () => bests),
  ];
  const about = `In ${meritUnit(bests[0])}. The longest bar is the fastest run of all these rounds.`;
  return card(
    { id: "rounds", title: "Each accelerator's best, round by round", about },
    table(columns, rows, { id: "rounds", limit: 12, order: "Fastest first" }),
  );
}

export async function trend(settings) {
  const history = await block("trends");
  const trends = history.trends.filter(anyRunOf);
  if (!trends.length) throw new NotFound("This release has no closed, Available run to follow over the rounds.");
  const shown = chosenTrend(trends, settings);
  const run = anyRunOf(shown);
  const bests = shown.accelerator_rows.map((row) => data.results[row]);
  const isPassedOver = ({ round, run_count }) =>
    run_count && !history.rounds.some((each) => each.round === round && each.is_held);
  const passedOver = [...data.rounds.values()].filter(isPassedOver).map(({ round }) => round);
  const body = [
    heading({
      above: ["Trend", shown.benchmark, capitalized(scopeOf(shown))],
      title: [`${taskText(run)}, `, term(shown.scenario), ", over the rounds"],
      below: [
        run.lane.task && `${capitalized(run.lane.task)}. `,
        [counted(shown.run_count, "run"), " of ", term("Available"), " systems in the ", term("closed division"), "."],
        shown.unstated_count > 0 && ` Left out: ${counted(shown.unstated_count, "run")} with no suite stated.`,
        passedOver.length > 0 && ` Left out as unofficial: ${passedOver.join(", ")}.`,
      ],
    }),
    picker(trends, shown),
    fastestCard(history, shown, bests),
    frugalCard(history, shown),
    acceleratorsCard(bests),
  ];
  return { title: `Trend of ${shown.benchmark}, ${shown.scenario}`, tab: "trend", body };
}
