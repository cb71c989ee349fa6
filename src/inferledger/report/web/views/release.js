// The release itself: what it covers, how it was checked, what was odd in the files, and what changed.

import { address, current, go, requireChoice, resultAddress } from "../base/address.js";
import { block, data, resultsOfRound, roundNames } from "../base/data.js";
import { element, link, replace } from "../base/dom.js";
import { capitalized, counted, countedOf, filtered, whole } from "../base/format.js";
import { alphabetical, distinct, groups } from "../base/lists.js";
import { badge } from "../parts/figures.js";
import { findingTexts, findingsTable } from "../parts/findings.js";
import {
  card,
  code,
  controls,
  filterBox,
  heading,
  keptOpen,
  nothing,
  select,
  tabs,
  withCode,
} from "../parts/layout.js";
import { resultText } from "../parts/names.js";
import { table } from "../parts/table.js";
import { term } from "../parts/terms.js";

const SECTIONS = { coverage: "Coverage", validation: "Checks", findings: "Findings", changes: "Changes" };
const FILTERS = { round: "round", severity: "severity", code: "code", submitter: "organization" };

function section(name, ...content) {
  const { id, published } = data.release;
  const size = `${counted(data.results.length, "result")} in ${counted(data.rounds.size, "round")}`;
  const curves = data.curves.size > 0 && `, and ${counted(data.curves.size, "curve")} of MLPerf Endpoints`;
  const sections = Object.entries(SECTIONS).map(([view, text]) => [address({ view }), text, view === name]);
  const top = heading({ title: "This release", below: [code(id), `, published ${published}: ${size}`, curves, "."] });
  return { title: SECTIONS[name], tab: "coverage", body: [top, controls(tabs("Section", sections)), content] };
}

const countColumn = (label, valueOf) => ({ label, kind: "number", value: valueOf, cell: (row) => whole(valueOf(row)) });

function roundsTable() {
  const count = (valueOf) => (round) => distinct(resultsOfRound(round.round).map(valueOf)).length;
  const official = ({ round }) => {
    const statuses = groups(resultsOfRound(round), (run) => run.official_status);
    const of = (status) => whole(statuses.get(status)?.length ?? 0);
    if (!statuses.size) return null;
    return statuses.has("no_table")
      ? "There is none"
      : `${of("matches")} match, ${of("differs")} differ, ${of("absent")} absent`;
  };
  const name = ({ round }) =>
    resultsOfRound(round).length ? link(address({ view: "overview", round }), round) : round;
  const status = (round) => [badge(round.status, null, round.status === "ok" ? "passed" : "error"), " ", round.error];
  const columns = [
    { label: "Round", kind: "name", cell: name },
    { label: "Published", value: (round) => round.published_on?.slice(0, 10) },
    countColumn(
      "Results",
      count((run) => run),
    ),
    countColumn("Distinct runs", (round) => round.run_count),
    countColumn(
      "Systems",
      count((run) => run.system),
    ),
    countColumn(
      "Submitters",
      count((run) => run.system.organization),
    ),
    { label: "Against the official table", value: official },
    { label: "Commit", value: (round) => round.commit, cell: (round) => code(round.commit.slice(0, 12)) },
    { label: "Status", cell: status },
  ];
  return table(columns, [...data.rounds.values()].reverse());
}

function benchmarksTable(isOpen) {
  const isCounted = (run) => (run.division === "open") === isOpen;
  const column = (round) => {
    const counts = groups(resultsOfRound(round).filter(isCounted), (run) => run.benchmark_family);
    const value = (benchmark) => counts.get(benchmark)?.length;
    const cell = (benchmark) =>
      link(address({ round, division: isOpen && "open", benchmark }), whole(value(benchmark)));
    return { label: round, kind: "number", value, cell };
  };
  const names = alphabetical(distinct(data.results.filter(isCounted).map((run) => run.benchmark_family)));
  const first = { label: isOpen ? "Filed under" : "Benchmark", kind: "name", cell: (name) => name };
  return names.length ? table([first, ...roundNames().reverse().map(column)], names) : nothing("There are none.");
}

export function coverage() {
  const about = "These may have run any model. Each lane names the one that ran.";
  return section(
    "coverage",
    card({ id: "coverage", title: "Rounds" }, roundsTable()),
    card({ id: "benchmarks", title: "Results on each benchmark's own model" }, benchmarksTable(false)),
    card({ id: "open", title: ["Results in the ", term("open division")], about }, benchmarksTable(true)),
  );
}

function unmetRows(rule, [round, { problems = [], failing_rows: count = 0, examples = [] }]) {
  const example = ({ key }) => {
    const run = data.results.find((candidate) => candidate.result_id === key);
    return element("p", {}, run ? link(resultAddress(run), resultText(run)) : code(key));
  };
  const summary = element("summary", {}, `${round}, ${counted(count, "row")}: ${problems.join("; ")}`);
  const rest = examples.length < count && element("p", {}, `The release names ${whole(examples.length)} of them.`);
  return keptOpen(`${rule.rule}.${round}`, element("details.remarks", {}, summary, examples.map(example), rest));
}

export async function validation() {
  const { rules } = await block("checks");
  const { passed, warned } = data.release.checks;
  const what = (rule) => [
    element("p", {}, withCode(rule.description)),
    Object.entries(rule.unmet).map((unmet) => unmetRows(rule, unmet)),
  ];
  const columns = [
    { label: "Rule", kind: "name", cell: (rule) => code(rule.rule) },
    {
      label: "Outcome",
      kind: "main",
      cell: (rule) =>
        Object.keys(rule.unmet).length ? badge("warned", null, "warning") : badge("passed", null, "passed"),
    },
    { label: "What it checks", kind: "text", cell: what },
    { label: "If unmet", cell: (rule) => (rule.blocking ? "blocks" : "warns") },
    countColumn("Rows checked", (rule) => rule.rows_checked),
  ];
  const title = `${counted(passed, "check")} passed and ${whole(warned)} warned`;
  const about = "A rule about a round is checked on each round. What fails a blocking check is not published.";
  return section("validation", card({ id: "validation", title, about }, table(columns, rules)));
}

/** Whether a finding is of what the lists ask for, apart from the list `except`. */
function isChosen(finding, settings, except) {
  const agrees = ([name, column]) => name === except || !settings[name] || finding[column] === settings[name];
  return Object.entries(FILTERS).every(agrees);
}

/** Each choice of the list has the number of findings that it would show. `matching` are those that the box keeps. */
function findingsList(name, all, matching, settings) {
  const valueOf = (finding) => finding[FILTERS[name]];
  const found = alphabetical(distinct(all.map(valueOf).filter(Boolean)));
  const known = name === "round" ? distinct([...data.rounds.keys(), ...found]) : found;
  requireChoice(settings, name, known, "The list of findings");
  const reachable = matching.filter((finding) => isChosen(finding, settings, name));
  const byValue = groups(reachable, valueOf);
  const offered = known.filter((value) => byValue.has(value) || value === settings[name]);
  const options = offered.map((value) => [value, `${value} (${whole(byValue.get(value)?.length ?? 0)})`]);
  return select(name, capitalized(name), [["", "Any"], ...options], settings[name], (value) => go({ [name]: value }));
}

export async function findings(settings) {
  const all = (await block("findings")).findings;
  const lists = element("div", { style: "display: contents" });
  const [holder, title] = [element("div"), element("span", { role: "status" })];

  function draw() {
    const matching = filtered(all, current().filter, findingTexts);
    const rows = matching.filter((finding) => isChosen(finding, settings));
    const none = all.length ? "No finding matches." : "Nothing odd was found.";
    title.textContent = countedOf(rows.length, all.length, "finding");
    replace(
      lists,
      Object.keys(FILTERS).map((name) => findingsList(name, all, matching, settings)),
    );
    replace(holder, rows.length ? findingsTable(rows) : nothing(none));
  }

  draw();
  const about = [
    "Each ",
    term("finding"),
    " is a fact about upstream's files, and never stops a round. The gravest come first.",
  ];
  const filter = filterBox("Any words of a row", draw);
  const meaning = data.finding_meanings[settings.code];
  const explained = meaning && element("p.notice", {}, code(settings.code), ": ", withCode(meaning));
  return section("findings", card({ id: "findings", title, about }, controls(lists, filter), explained, holder));
}

function changedValue(text) {
  const isNumber = /^-?[\d.]+(e[+-]?\d+)?$/.test(text);
  return isNumber ? element("span.unbroken", {}, text) : (text ?? "null");
}

export async function changes() {
  const { kinds, listed, count } = await block("changes");
  const { parent } = data.release;
  if (!parent || !count) {
    const why = parent
      ? `No value changed since ${parent}.`
      : "This is the first release, so there is nothing to compare it with.";
    return section("changes", card({ id: "changes", title: "Changes" }, nothing(why)));
  }
  const plain = (label, column, kind) => ({ key: column, label, kind, value: (row) => row[column] });
  const key = (row) =>
    row.result_row === null ? code(row.row_key) : link(resultAddress(data.results[row.result_row]), code(row.row_key));
  const side = (label, column) => ({
    label,
    kind: "text",
    cell: (row) => row.change_type === "changed" && changedValue(row[column]),
  });
  const summary = [
    { ...plain("Table", "table_name", "name"), cell: (row) => code(row.table_name) },
    plain("Round", "round"),
    plain("Change", "change_type"),
    plain("Cause", "cause"),
    { ...countColumn("Count", (row) => row.len), key: "count", kind: "number main", highestFirst: true },
  ];
  const what = (row) => (row.change_type === "changed" ? code(row.column_name) : `Row ${row.change_type}`);
  const each = [
    { label: "Row", kind: "name subject", cell: key },
    plain("Table", "table_name"),
    { label: "What changed", cell: what },
    side("Was", "old_value"),
    side("Is", "new_value"),
  ];
  const about = listed.length < count && [
    `This list has ${whole(listed.length)} of the ${whole(count)}. `,
    code("inferledger diff"),
    " has them all.",
  ];
  const whatIsCounted =
    "A change is one row added or removed, or one value changed. Its cause is what differs in the inputs: upstream's " +
    "files (source), or inferledger's catalog or code.";
  const order = "Those of the results first";
  return section(
    "changes",
    card(
      { id: "changes", title: `${counted(count, "change")} since ${parent}`, about: whatIsCounted },
      table(summary, kinds, { id: "kinds", limit: 12, order }),
    ),
    card({ id: "each-change", title: "Each change", about }, table(each, listed, { limit: 50, order })),
  );
}
