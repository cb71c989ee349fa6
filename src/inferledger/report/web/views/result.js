// One result, in which each value opens its source.

import { NotFound, resultAddress } from "../base/address.js";
import { block, data, resultDetails, resultsOfSystem, systemDetails } from "../base/data.js";
import { element, joined, link } from "../base/dom.js";
import { capitalized, exact, figure, shellWord, valueText, whole } from "../base/format.js";
import { distinct, groups } from "../base/lists.js";
import { badge, badges, caveatsOf } from "../parts/figures.js";
import { findingsTable } from "../parts/findings.js";
import { keyFigures } from "../parts/key-figures.js";
import { labelOf, meaningOf, unitOf } from "../parts/labels.js";
import { card, code, copyable, facts, folding, grid, heading, keptOpen, notice } from "../parts/layout.js";
import { laneLink, leaderboardOf, resultText, sizeLink, systemLink, tierText } from "../parts/names.js";
import { formulaLine, place, reading, sourceTree } from "../parts/source.js";
import { laneResults, rankOf, ranked } from "../parts/standings.js";
import { term } from "../parts/terms.js";
import { declarationsTable } from "./system.js";

const METRICS = {
  end_to_end: "End to end",
  per_sample: "Per sample",
  time_in_queue: "Time in the queue",
  ttft: "TTFT",
  tpot: "TPOT",
};
const OFFICIAL = {
  matches: "The score is the one in the round's own table.",
  differs: "The round's own table gives another score.",
  absent: "The round's own table doesn't list this result.",
  no_table: "The round's repository has no table to check against.",
};
const TIES = {
  target_rate:
    "The submitted configuration with this system's name and the target rate that the log records. " +
    "A command line could still have overridden a setting.",
  readme: "The configuration that the command in the result's README names. The log can't confirm it.",
  name: "A configuration has this system's name, but nothing ties it to this run, so none of its settings is used.",
};
const SETTINGS = [
  "is_disaggregated",
  "batch_size",
  "max_batch_tokens",
  "tensor_parallel",
  "pipeline_parallel",
  "expert_parallel",
  "kv_cache_precision",
  "speculative_decoding",
  "configuration_match",
];
const LINKS = ["instructions_path", "configuration_path", "code_path"];
const BOOKKEEPING = ["round_order", "source_line", "hardware_key"];
const FIGURES = /^score$|_per_|latency|ttft|tpot|power_watts|joules|^concurrent_samples$/;

function standing(run) {
  const among = run.availability === "available" ? "available" : "any";
  const rankedCount = ranked(laneResults(run.round, run.lane), among).filter((other) => rankOf(other, among)).length;
  const [rank, leftOut] = [rankOf(run, among), run[`${among}_left_out`]];
  const board = link(leaderboardOf(run), "its leaderboard");
  const words = rank
    ? [
        `Number ${rank} of ${whole(rankedCount)} on `,
        board,
        leftOut && ", which lists this run once, under another result",
      ]
    : ["Not ranked on ", board, leftOut ? `, being ${leftOut}` : ` (${run.per_accelerator_note ?? "no rate"})`];
  return [words, ". ", OFFICIAL[run.official_status]];
}

/** A value that unfolds into its source. */
function entry(name, label, value, source) {
  const summary = element("summary", {}, element("span", {}, label), element("span.amount", {}, value));
  return keptOpen(name, element("details.entry", { "data-name": name }, summary, element("div.source", {}, source)));
}

function withUnit(column, run, value, format = valueText) {
  const unit = unitOf(column, run);
  return [format(value), unit && element("small", {}, ` ${unit}`)];
}

function columnEntry(run, details, column) {
  const source = [element("p.about", {}, meaningOf(column)), sourceTree(run, details, column)];
  const format = (value) =>
    Number.isInteger(value) || typeof value !== "number" || !FIGURES.test(column) ? valueText(value) : figure(value);
  return entry(column, labelOf(column), withUnit(column, run, details.cells[column], format), source);
}

function askedSource(run, details, column) {
  const title = [`${labelOf(column)}: `, withUnit(column, run, details.cells[column])];
  const { repository, commit } = data.rounds.get(run.round);
  const origin = ["Read from ", code(repository), commit ? [" at commit ", code(commit)] : ", a plain folder", "."];
  return card(
    { id: "source", title, about: meaningOf(column) },
    element("div.source", {}, sourceTree(run, details, column)),
    element("p.about", {}, origin),
  );
}

function configurationCard(run, details) {
  const { cells } = details;
  const about = TIES[cells.configuration_match] ?? "No configuration was found, so the batch shape is unknown.";
  const settings = SETTINGS.filter((column) => cells[column] != null);
  return card(
    { id: "configuration", title: "Configuration, and how to repeat the run", about },
    settings.map((column) => columnEntry(run, details, column)),
    facts(LINKS.map((column) => [labelOf(column), cells[column] && place(run.round, cells[column])])),
  );
}

const isInNanoseconds = (row) => Math.abs(Number(row.raw_text) / 1e6 - row.latency_ms) <= 1e-9 * row.latency_ms;

function latencyCard(run, { latencies }) {
  if (!latencies.length) return null;
  const statistic = (row) =>
    entry(
      `${row.metric}.${row.statistic}`,
      row.statistic.replace("_", " "),
      [figure(row.latency_ms), element("small", {}, " ms")],
      [isInNanoseconds(row) && formulaLine(`${row.log_key} / 1e6`), reading(run, row)],
    );
  const metric = ([name, rows]) => [element("h3", {}, term(METRICS[name] ?? name)), rows.map(statistic)];
  return card(
    { id: "latencies", title: "Latency, as logged" },
    [...groups(latencies, (row) => row.metric)].map(metric),
  );
}

function qualityCard(run, { accuracy, compliance }) {
  if (!accuracy.length && !compliance.length) return null;
  const metric = (row) => {
    const bounds = [
      row.at_least !== null && `at least ${exact(row.at_least)}`,
      row.at_most !== null && `at most ${exact(row.at_most)}`,
    ];
    const label = [row.metric, element("small", {}, " ", joined(bounds, ", "))];
    const verdict =
      row.meets_bounds !== null && (row.meets_bounds ? badge("met", null, "passed") : badge("missed", null, "warning"));
    return entry(`accuracy.${row.metric}`, label, [verdict, " ", exact(row.metric_value)], reading(run, row));
  };
  const test = (row) =>
    entry(row.test_name, row.test_name, badge(row.verdict, null, row.verdict === "pass" ? "passed" : "warning"), [
      element("p.about", {}, capitalized(row.basis)),
      reading(run, row),
    ]);
  const about = run.division === "open" && "The bounds bind only the closed division.";
  return card({ id: "quality", title: "Accuracy and compliance", about }, accuracy.map(metric), compliance.map(test));
}

/** A setting's field begins with the result's model and scenario, which this page has in its title. */
const withoutRun = ({ path, line, field, declared_value }) => ({
  path,
  line,
  declared_value,
  field: field.replace(/^[^/]+\/[^:]+:/, ""),
});

function otherTiers(run) {
  const twins = resultsOfSystem(run.system).filter((other) => other !== run && other.lane === run.lane);
  return (
    twins.length > 0 &&
    joined(
      twins.map((other) => link(resultAddress(other), tierText(other) ?? other.model_and_tier)),
      ", ",
    )
  );
}

function findResult(id) {
  const run = data.results.find((candidate) => candidate.result_id === id);
  if (!run) throw new NotFound(`This release has no result “${id ?? ""}”.`);
  return run;
}

export async function result(settings) {
  const run = findResult(settings.id);
  const [own, system, { findings }] = await Promise.all([
    resultDetails(run),
    systemDetails(run.system),
    block("findings"),
  ]);
  const details = { ...own, cells: { ...system.cells, ...own.cells } };
  const traced = new Set(details.lineage.map((input) => input.column_name));
  const columns = Object.keys(data.column_notes).filter(
    (column) => traced.has(column) && !BOOKKEEPING.includes(column) && details.cells[column] != null,
  );
  const asked = settings.column ?? "score";
  if (details.cells[asked] == null || !Object.hasOwn(data.column_notes, asked)) {
    const offers = columns.map((column) => [resultAddress(run, column), labelOf(column)]);
    throw new NotFound(`This result has no value “${asked}”.`, offers);
  }
  const entries = (isFigure) =>
    columns
      .filter((column) => !SETTINGS.includes(column) && !LINKS.includes(column))
      .filter((column) => (FIGURES.test(column) && !column.startsWith("host")) === isFigure)
      .map((column) => columnEntry(run, details, column));
  const found = findings.filter((row) =>
    row.result_id ? row.result_row === run.position : row.system_row === run.system.position,
  );
  const doubts = distinct(caveatsOf(run));
  const body = [
    heading({
      above: [run.round, laneLink(run), run.public_id && `Result ${run.public_id}`],
      title: `${run.model_and_tier}, ${run.scenario}`,
      below: [
        element("span.list", {}, sizeLink(run), " ", systemLink(run.system), " ", badges(run)),
        element("span.remarks", {}, standing(run)),
      ],
    }),
    data.rounds.get(run.round).notes.map((text) => notice(text)),
    doubts.length > 0 &&
      notice(
        element("b", {}, term("caveat", "Caveat")),
        `: ${doubts.join("; ")}. The findings below have the evidence.`,
      ),
    keyFigures(run, asked),
    askedSource(run, details, asked),
    found.length > 0 &&
      card({ id: "findings", title: term("finding", "Findings") }, findingsTable(found, { withSubject: false })),
    grid(
      element(
        "div",
        {},
        card({ id: "figures", title: "Figures", about: "Open any row for its source." }, entries(true)),
        card({ id: "setup", title: "The run and its system" }, entries(false)),
      ),
      element("div", {}, configurationCard(run, details), qualityCard(run, details), latencyCard(run, details)),
    ),
    details.declarations.length > 0 &&
      folding(
        { id: "declared", title: "The measurement file and the configuration, as written" },
        [...groups(details.declarations, (row) => row.path).values()].map((rows) =>
          declarationsTable(run.round, rows.map(withoutRun), run),
        ),
      ),
    card(
      { title: "Footnote for quoting" },
      copyable(details.cells.footnote, "footnote"),
      facts([
        ["This system in other tiers", otherTiers(run)],
        ["Result id", code(run.result_id)],
        ["On the command line", code(`inferledger lineage ${shellWord(run.result_id)}`)],
      ]),
    ),
  ];
  return { title: resultText(run), body };
}
