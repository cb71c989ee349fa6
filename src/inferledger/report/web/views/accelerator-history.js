// An accelerator's best in each round: a chart for each benchmark, and a table of them all.

import { address, withChanges } from "../base/address.js";
import { link } from "../base/dom.js";
import { figure } from "../base/format.js";
import { distinct, groups, sortedBy } from "../base/lists.js";
import { chart } from "../charts/chart.js";
import { creditOf } from "../charts/credit.js";
import { overRounds, runsOf } from "../charts/rounds.js";
import { pointOf } from "../charts/runs.js";
import { meritValue, roundColumns, taskText } from "../parts/by-round.js";
import { meritOf, meritUnit, remarks } from "../parts/figures.js";
import { card, grid, nothing } from "../parts/layout.js";
import { colourOf, laneLink } from "../parts/names.js";
import { table } from "../parts/table.js";

/** A scenario has the same dashes and symbol in every chart. */
const LOOKS = { Offline: 0, Server: 1, Interactive: 2, SingleStream: 0, MultiStream: 1 };

/** By unit. Any other is a rate. */
const MEASURES = { ms: "latency", streams: "streams served" };

const roundCount = (series) => distinct(series.flatMap(({ line }) => runsOf(line)).map((run) => run.round)).length;

/** `series` are the scenarios of one benchmark that share a unit. */
function benchmarkChart(history, series, among) {
  const [{ accelerator, benchmark, scenario, unit }] = series;
  const lines = series.map(({ line }) => line);
  const runs = lines.flatMap(runsOf);
  const [first] = runs;
  const { placeOf, ...axis } = overRounds(history.rounds, lines, runs, (run) => `${run.scenario} in ${run.round}`);
  const point = (run, index, own) => {
    const tip = `${figure(meritValue(run))} ${meritUnit(run)} in ${run.round}, ${run.scenario}`;
    const label = index === own.length - 1 && `${run.scenario}: ${figure(meritValue(run))}`;
    return {
      ...pointOf(run, placeOf(run.round), meritValue(run), meritOf(run), tip),
      label,
      symbol: LOOKS[run.scenario],
    };
  };
  const colour = colourOf(accelerator);
  const drawn = series.map((each) => ({ colour, dash: LOOKS[each.scenario], points: runsOf(each.line).map(point) }));
  const drawing = {
    ...axis,
    y: { title: meritUnit(first), log: "auto" },
    points: drawn.flatMap(({ points }) => points),
    lines: drawn,
    legend: series.map((each) => ({ text: each.scenario, colour, symbol: LOOKS[each.scenario] })),
  };
  const title = `${taskText(first)}, ${MEASURES[unit] ?? "throughput"}`;
  const about = `Its best run in each round. ${first.higher_is_better ? "Higher" : "Lower"} is better.`;
  const caption = {
    title: `${accelerator}: ${title}`,
    subtitle: `${about} ${among === "any" ? "All" : "Available"} systems, closed division. The system and its software may differ from point to point.`,
    ...creditOf(runs),
  };
  const trend = history.trends.find((each) => each.accelerator_rows.includes(lines[0].rows.at(-1)));
  const tools =
    trend && link(address({ view: "trend", benchmark, scenario, suite: trend.suite, unit }), "All accelerators");
  return card({ id: `history-${benchmark}-${unit}`, title, about, tools }, chart(drawing, caption));
}

function roundsCard(series) {
  const rows = series.map(({ line }) => runsOf(line));
  const name = (runs) => [
    laneLink(runs.at(-1), `${taskText(runs[0])}, ${runs[0].scenario}`),
    remarks(meritUnit(runs[0]), !runs[0].higher_is_better && "(lower is better)"),
  ];
  const columns = [{ label: "Benchmark", kind: "name", cell: name }, ...roundColumns(rows, (runs) => runs)];
  const about =
    "Its best run in each official round. The longest bar of a row is the fastest. Systems, software and rules change " +
    "between rounds. A benchmark that it ran in several rounds has a chart above.";
  return card({ id: "rounds", title: "Round by round", about }, table(columns, rows, { id: "rounds", limit: 25 }));
}

/** `history` is the trends' block. The benchmarks with the most rounds come first. */
export function historyCards(history, name, among) {
  const series = history.accelerator_lines[among].filter(({ accelerator }) => accelerator === name);
  if (roundCount(series) < 2) {
    const widerCount = roundCount(history.accelerator_lines.any.filter(({ accelerator }) => accelerator === name));
    const offer = link(withChanges({ availability: "any" }), `With Preview and RDI systems it has ${widerCount}.`);
    const why = "A line over the rounds needs runs that count in two official rounds. ";
    return card({ id: "rounds", title: "Round by round" }, nothing(why, widerCount > 1 && offer));
  }
  const charts = [...groups(series, ({ benchmark, unit }) => `${benchmark} ${unit}`).values()];
  const longestFirst = sortedBy(charts, roundCount, -1).filter((some) => roundCount(some) > 1);
  return [grid(longestFirst.map((some) => benchmarkChart(history, some, among))), roundsCard(series)];
}
