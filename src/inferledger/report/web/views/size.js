// How many accelerators serve a rate within a latency budget, and at what cost. It answers as `inferledger size` does.

import { NotFound, address, current, go, note, requireChoice } from "../base/address.js";
import { block, data, roundNames } from "../base/data.js";
import { element, joined, replace } from "../base/dom.js";
import { counted, exact, money, shellWord, typedNumber, whole } from "../base/format.js";
import { distinct, firstOfEach, highest, sortedBy } from "../base/lists.js";
import { amongIn, amongToggle, amongWords } from "../parts/among.js";
import { RATE, TOKENS, badges, caveatLines, caveatSign, number, remarks, workedOut } from "../parts/figures.js";
import { card, commandLine, controls, heading, input, nothing, notice, select } from "../parts/layout.js";
import { acceleratorLink, laneLink, modelText, systemLink } from "../parts/names.js";
import { table } from "../parts/table.js";
import { term } from "../parts/terms.js";
import { costs, sized } from "./size-answer.js";

const FIRST_RATE = "1000";
const BOUNDS = [
  { key: "ttft", name: "TTFT", column: "ttft_p99_ms" },
  { key: "tpot", name: "TPOT", column: "tpot_p99_ms" },
  { key: "latency", name: "latency", term: "p99 latency", column: "latency_p99_ms" },
];

/** Prices by accelerator, as typed. They last while the page is open, and stay out of an address that may be shared. */
const prices = new Map();
/** A price of "1,250" is one and a quarter in much of the world, so a comma needs a decimal point after it. */
const typedPrice = (text) => (/,[^.]*$/.test(text) ? NaN : typedNumber(text));
const priceOf = (row) => typedPrice(prices.get(row.run.accelerator) ?? "");
const costOf = (row, name) => (priceOf(row) > 0 ? costs(row, priceOf(row))[name] : null);

const runsOf = (choice) => choice.rows.map((row) => data.results[row]);

/** Of the newest round first, then those that log the most kinds of latency, then those with the most runs. */
function likeliestFirst(choices) {
  const age = (choice) => -highest(runsOf(choice).map((run) => -roundNames().indexOf(run.round)));
  const weight = (choice) => choice.rows.length * (runsOf(choice)[0].ttft_p99_ms === null ? 1 : 10);
  return sortedBy(sortedBy(choices, weight, -1), age);
}

function chosen(all, settings, among) {
  const choices = likeliestFirst(all.filter((choice) => choice.among === among));
  if (!choices.length) throw new NotFound("This release has no closed run with a rate per accelerator to size by.");
  requireChoice(settings, "benchmark", distinct(choices.map((choice) => choice.benchmark)), "The sizing");
  requireChoice(settings, "scenario", ["Offline"], "Beside Server and Interactive together, the sizing");
  const ofBenchmark = choices.filter((choice) => choice.benchmark === (settings.benchmark ?? choices[0].benchmark));
  const choice = ofBenchmark.find((other) => other.is_batch === Boolean(settings.scenario));
  if (choice || !settings.scenario) return { choices, choice: choice ?? ofBenchmark[0] };
  const offer = [address({ ...settings, scenario: null }), "Online serving"];
  throw new NotFound(`${ofBenchmark[0].benchmark} has no Offline run to size by.`, [offer]);
}

/** The numbers in the form, or the first complaint about one. */
function question(settings, bounds) {
  const complaint = (key, text) => ({ complaint: { key, text } });
  const rate = typedNumber(settings.rate ?? FIRST_RATE);
  if (!(rate > 0 && rate < 1e12))
    return complaint("rate", "Give the samples per second to serve as a number above 0, such as 1,000 or 2.5.");
  const headroom = typedNumber(settings.headroom?.replace(/%\s*$/, "") ?? "") ?? 0;
  if (!(headroom >= 0)) return complaint("headroom", "Give the headroom in percent, such as 20.");
  const budget = bounds
    .map((bound) => ({ ...bound, most: typedNumber(settings[bound.key] ?? "") }))
    .filter(({ most }) => most !== null);
  const wrong = budget.find(({ most }) => !(most > 0));
  if (wrong) return complaint(wrong.key, `Give the most ${wrong.name} in milliseconds, as a number above 0.`);
  return { rate, headroom: headroom / 100, budget };
}

function form(choices, choice, bounds, settings, among, redraw) {
  const typed = (key, label, attributes) =>
    input(key, label, { inputmode: "decimal", value: settings[key], ...attributes }, (text) => {
      note({ benchmark: choice.benchmark, [key]: key === "rate" ? text || " " : text });
      redraw();
    });
  const models = firstOfEach(choices, (other) => other.benchmark).map((other) => [
    other.benchmark,
    modelText(runsOf(other)[0].lane),
  ]);
  const kinds = choices
    .filter((other) => other.benchmark === choice.benchmark)
    .map((other) => (other.is_batch ? ["Offline", "Batch (Offline)"] : ["", "Online serving"]));
  const noBudget = Object.fromEntries(BOUNDS.map(({ key }) => [key, null]));
  return controls(
    select("benchmark", "Model", models, choice.benchmark, (benchmark) =>
      go({ benchmark, scenario: null, ...noBudget }),
    ),
    select("scenario", "Work", kinds, choice.is_batch ? "Offline" : "", (scenario) =>
      go({ benchmark: choice.benchmark, scenario, ...noBudget }),
    ),
    typed("rate", term("samples/s", "Samples/s to serve"), { value: settings.rate ?? FIRST_RATE }),
    bounds.map((bound) => typed(bound.key, ["Most ", term(bound.term ?? bound.name), ", ms"], { placeholder: "any" })),
    typed("headroom", [term("headroom", "Headroom"), ", %"], { placeholder: "0" }),
    amongToggle(among),
  );
}

/** A price redraws only the costs, so that the box keeps the focus. */
function costColumns(rows, choice) {
  const cells = [];
  const fill = ({ row, name, node }) => (node.textContent = costOf(row, name) === null ? "" : money(costOf(row, name)));
  const cost = (row, name) => {
    const node = element("span.cost", { "data-name": name });
    cells.push({ row, name, node });
    fill(cells.at(-1));
    return node;
  };
  const priceBox = (row) => {
    const name = row.run.accelerator;
    const isWrong = () => priceOf(row) !== null && !(priceOf(row) > 0);
    const complaint = element(
      "span.remarks.worse",
      { role: "alert", hidden: !isWrong() },
      "Give a number with no comma, such as 2.50",
    );
    const oninput = ({ target }) => {
      prices.set(name, target.value);
      target.setAttribute("aria-invalid", isWrong());
      complaint.hidden = !isWrong();
      cells.forEach(fill);
    };
    return [
      element("input", {
        inputmode: "decimal",
        placeholder: "price",
        value: prices.get(name),
        "aria-label": `Price of ${name}`,
        oninput,
      }),
      complaint,
    ];
  };
  const column = (name, label, unit) => ({
    key: name,
    label,
    unit,
    kind: "number",
    sortValue: (row) => costOf(row, name),
    cell: (row) => cost(row, name),
  });
  const hasTokens = choice.counts_tokens_alike && rows.some((row) => row.run[TOKENS] !== null);
  return [
    { label: "Your price", unit: "each, per hour", kind: "number", cell: priceBox },
    column("cost_per_hour", "Cost†", "per hour"),
    hasTokens
      ? column("cost_per_million_tokens", "Cost†", "per 1M tokens")
      : column("cost_per_thousand_samples", "Cost†", "per 1K samples"),
  ];
}

const who = ({ run }) => [
  acceleratorLink(run.accelerator),
  remarks(laneLink(run, `${run.round} ${run.scenario}`), "·", systemLink(run.system), badges(run)),
  caveatLines(run),
];

function answerTable(rows, choice, bounds, rate) {
  const copies = (count, each) => workedOut(whole(count), `${exact(rate)} ÷ ${exact(each)} samples/s, rounded up`);
  const measured = (column, label, unit) => ({
    key: column,
    label,
    unit,
    kind: "number",
    value: (row) => row.run[column],
    cell: (row) => number(row.run, column),
  });
  const shownBounds = bounds.length > 1 ? bounds.filter(({ key }) => key !== "latency" || current().latency) : bounds;
  const columns = [
    { label: "Accelerator and measured run", kind: "name", cell: who },
    {
      key: "needed",
      label: "Needed†",
      unit: "accelerators",
      kind: "number main",
      value: (row) => row.accelerators,
      cell: (row) =>
        element("b", {}, workedOut(whole(row.accelerators), `${whole(row.systems)} × ${row.run.accelerator_count}`)),
    },
    {
      key: "systems",
      label: "In systems†",
      unit: "as measured",
      kind: "number",
      value: (row) => row.systems,
      cell: (row) => [copies(row.systems, row.run.samples_per_second), remarks(`of ${row.run.accelerator_count} each`)],
    },
    measured(RATE, "Samples/s", "each†"),
    ...shownBounds.map(({ column, name }) => measured(column, name, "p99, ms")),
    ...costColumns(rows, choice),
  ];
  return table(columns, rows, { limit: 20 });
}

function missesCard(rows) {
  const columns = [
    { label: "Accelerator and nearest run", kind: "name", cell: who },
    { label: "Samples/s", unit: "each†", kind: "number main", cell: (row) => number(row.run, RATE) },
    { label: "Why it misses", kind: "text", cell: (row) => row.misses.join("; ") },
  ];
  const about = "A miss doesn't show that an accelerator can't meet the budget: submitters tune to the lane's limits.";
  return card({ id: "misses", title: "No measured run within the budget", about }, table(columns, rows, { limit: 10 }));
}

function commandFor(choice, { rate, headroom, budget }) {
  const options = [
    `size --benchmark ${shellWord(choice.benchmark)} --rate ${rate}`,
    choice.is_batch && "--scenario Offline",
    ...budget.map(({ key, most }) => `--max-${key}-ms ${most}`),
    headroom > 0 && `--headroom ${headroom}`,
    choice.among === "any" && "--availability any",
  ];
  return commandLine(options.filter(Boolean).join(" "));
}

function answer(choice, bounds, asked, assumptions) {
  const rate = asked.rate * (1 + asked.headroom);
  const all = sized(runsOf(choice), rate, asked.budget);
  const [rows, missing] = [all.filter((row) => !row.misses.length), all.filter((row) => row.misses.length)];
  const [first] = rows;
  const work = `${modelText(all[0].run.lane)} ${choice.is_batch ? "as batch work" : "online"}`;
  const fewest = first && [element("b", {}, `${whole(first.accelerators)} × `), acceleratorLink(first.run.accelerator)];
  const leftOut = Object.entries(choice.left_out).map(([reason, count]) => `${whole(count)} ${reason}`);
  const about = [
    [
      "For each accelerator, the measured system that needs the fewest, in any round, among ",
      amongWords(choice.among),
      ". ",
    ],
    "Type your own prices for costs; they never leave this page. Costs per token or sample take every accelerator to be busy all the time.",
  ];
  return [
    distinct(all.flatMap(({ run }) => data.rounds.get(run.round).notes)).map((text) => notice(text)),
    element(
      "p.verdict",
      { id: "verdict", role: "status" },
      first
        ? [`To serve ${exact(rate)} samples/s of ${work}, the fewest are `, fewest, ". ", caveatSign(first.run)]
        : "No measured run is within this budget.",
    ),
    first &&
      card(
        { id: "needs", title: `${counted(rows.length, "accelerator")}, fewest needed first`, about },
        answerTable(rows, choice, bounds, rate),
      ),
    missing.length > 0 && missesCard(missing),
    element("p.about", {}, assumptions, leftOut.length > 0 && [" Results left out: ", joined(leftOut, "; "), "."]),
    commandFor(choice, asked),
  ];
}

export async function size(settings) {
  const among = amongIn(settings);
  const { choices: all, assumptions } = await block("sizing");
  const { choices, choice } = chosen(all, settings, among);
  const bounds = BOUNDS.filter(({ column }) => runsOf(choice).some((run) => run[column] !== null));
  const unlogged = BOUNDS.find((bound) => settings[bound.key] && !bounds.includes(bound));
  if (unlogged) {
    const offer = [address({ ...settings, [unlogged.key]: null }), `The sizing with no limit on ${unlogged.name}`];
    throw new NotFound(`These runs of ${choice.benchmark} log no ${unlogged.name}.`, [offer]);
  }
  const holder = element("div");
  const fields = element(
    "div",
    { id: "sizing-form" },
    form(choices, choice, bounds, settings, among, () => draw(current())),
  );

  function draw(typed) {
    const asked = question(typed, bounds);
    for (const box of fields.querySelectorAll("input[inputmode]"))
      box.setAttribute("aria-invalid", box.id === asked.complaint?.key);
    replace(
      holder,
      asked.complaint
        ? nothing(element("span.worse", { role: "alert" }, asked.complaint.text))
        : answer(choice, bounds, asked, assumptions),
    );
  }

  draw(settings);
  const below =
    "Give the rate that you have to serve and the latency that you can accept. Each answer rests on one measured run.";
  return {
    title: "Sizing",
    tab: "size",
    body: [heading({ title: "How many accelerators do I need?", below }), fields, holder],
  };
}
