// The sizing's question: its controls, what they hold, and the same question as a command.

import { NotFound, current, go, requireChoice, withChanges } from "../base/address.js";
import { cellsOf, data, roundNames } from "../base/data.js";
import { exact, shellWord, typedNumber } from "../base/format.js";
import { distinct, firstOfEach, lowest, sortedBy } from "../base/lists.js";
import { amongToggle } from "../parts/among.js";
import { commandLine, controls, keptInput, select } from "../parts/layout.js";
import { modelText } from "../parts/names.js";
import { term } from "../parts/terms.js";

const FIRST_AMOUNT = "1000";
const latency = (key, name, termName = name) => ({
  key,
  name,
  column: `${key}_p99_ms`,
  option: `--max-${key}-ms`,
  label: () => ["Most ", term(termName), ", ms"],
});
export const LIMITS = [
  latency("ttft", "TTFT"),
  latency("tpot", "TPOT"),
  latency("latency", "latency", "p99 latency"),
  {
    key: "min_tokens_per_user",
    name: "tokens/s per user",
    column: "tokens_per_second_per_user",
    option: "--min-tokens-per-user",
    label: () => "Least tokens/s per user",
    isLeast: true,
  },
];

/** A load's setting in the address is its option on the command line: `--tokens-per-second` is `tokens_per_second`. */
const keyOf = (measure) => measure.option.slice(2).replaceAll("-", "_");
const measuresIn = (settings, { measures }) => measures.filter((measure) => keyOf(measure) in settings);

export const firstRun = (choice) => data.results[choice.rows[0]];

/** A choice's runs, with the figures that only a sizing needs. */
export function runsOf(choice, { figures }) {
  const figuresByRow = new Map(figures.map((row) => [row.result_row, row]));
  return choice.rows.map((row) => ({
    ...cellsOf(data.results[row]),
    ...data.results[row],
    ...cellsOf(figuresByRow.get(row)),
  }));
}

export const roundsOf = (choice) =>
  roundNames().filter((name) => choice.rows.some((row) => data.results[row].round === name));

/** Of the newest round first, then those that log the most kinds of latency, then those with the most runs. */
function likeliestFirst(choices) {
  const rounds = roundNames();
  const age = (choice) => lowest(choice.rows.map((row) => rounds.indexOf(data.results[row].round)));
  const weight = (choice) => choice.rows.length * (firstRun(choice).ttft_p99_ms === null ? 1 : 10);
  return sortedBy(sortedBy(choices, weight, -1), age);
}

/**
 * The `choice` of runs that the address asks for, which is undefined if only Preview or RDI systems ran it. `widest`
 * is the same choice with those, and `siblings` are all the choices of its benchmark.
 */
export function chosen(settings, among, { choices: all }) {
  if (!all.length) throw new NotFound("This release has no closed run with a rate per accelerator to size by.");
  const choices = likeliestFirst(all);
  const counted = choices.filter((choice) => choice.among === among);
  requireChoice(settings, "benchmark", distinct(choices.map((choice) => choice.benchmark)), "The sizing");
  requireChoice(settings, "scenario", ["Offline"], "Beside Server and Interactive together, the sizing");
  const benchmark = settings.benchmark ?? (counted[0] ?? choices[0]).benchmark;
  const siblings = choices.filter((choice) => choice.benchmark === benchmark);
  const isBatch = Boolean(settings.scenario) || siblings.every((choice) => choice.is_batch);
  const ofWork = siblings.filter((choice) => choice.is_batch === isBatch);
  if (!ofWork.length)
    throw new NotFound(`${benchmark} has no Offline run to size by.`, [
      [withChanges({ scenario: null }), "Online serving"],
    ]);
  requireChoice(
    settings,
    "round",
    distinct(ofWork.map((choice) => choice.round).filter(Boolean)),
    `The sizing of ${benchmark}`,
  );
  const ofRound = ofWork.filter((choice) => choice.round === (settings.round ?? null));
  return {
    choice: ofRound.find((choice) => choice.among === among),
    widest: ofRound[0] ?? ofWork[0],
    ofWork: ofWork.filter((choice) => choice.among === among),
    siblings,
    models: [...counted, ...siblings],
  };
}

/** The numbers in the form, or the first complaint about one. A limit on what no run logs is `unlogged`. */
export function question(choice, runs, answers) {
  const settings = current();
  const complaint = (key, text) => ({ complaint: { key, text } });
  const [measure = answers.measures[0], ...others] = measuresIn(settings, answers);
  if (others.length) return complaint("unit", "The address states the load in more than one unit. Choose one.");
  const reason = choice.why_unmeasured[measure.column];
  if (reason) return complaint("unit", `${reason} Give the load in ${answers.measures[0].unit}.`);
  const amount = typedNumber(settings[keyOf(measure)] ?? FIRST_AMOUNT);
  if (!(amount > 0 && amount < answers.most_load))
    return complaint(keyOf(measure), `Give the ${measure.unit} to serve as a number above 0, such as 1,000 or 2.5.`);
  const headroom = (typedNumber(settings.headroom?.replace(/%\s*$/, "") ?? "") ?? 0) / 100;
  if (!(headroom >= 0 && headroom < answers.most_headroom))
    return complaint(
      "headroom",
      `Give the headroom in percent, such as 20, and under ${exact(100 * answers.most_headroom)}.`,
    );
  const limits = LIMITS.map((limit) => ({ ...limit, bound: typedNumber(settings[limit.key] ?? "") })).filter(
    ({ bound }) => bound !== null,
  );
  const wrong = limits.find(({ bound }) => !(bound > 0 && bound < Infinity));
  if (wrong) return complaint(wrong.key, `Give the limit on ${wrong.name} as a number above 0.`);
  const budget = limits.filter((limit) => isLogged(limit, runs));
  return { measure, amount, headroom, budget, unlogged: limits.filter((limit) => !budget.includes(limit)) };
}

export const isLogged = ({ column }, runs) => runs.some((run) => run[column] !== null);

/** Whatever is typed stays when the model or the work changes. A limit that doesn't apply keeps its box. */
export function form({ choice, widest, ofWork, siblings, models }, runs, among, answers, redraw) {
  const shown = choice ?? widest;
  const settings = current();
  const show = (changes) => go({ benchmark: shown.benchmark, ...changes });
  const typed = (key, label, attributes) => keptInput(key, label, { inputmode: "decimal", ...attributes }, redraw);
  const [measure = answers.measures[0]] = measuresIn(settings, answers);

  /** The work and the round stay too, as far as the benchmark has them. */
  function showRuns(benchmark, scenario) {
    const own = answers.choices.filter(
      (other) => other.benchmark === benchmark && other.is_batch === Boolean(scenario),
    );
    const round = own.some((other) => other.round === shown.round) ? shown.round : null;
    show({ benchmark, scenario: own.length ? scenario : null, round });
  }
  function showUnit(key) {
    const noLoad = Object.fromEntries(answers.measures.map((other) => [keyOf(other), null]));
    show({ ...noLoad, [key]: current()[keyOf(measure)] ?? FIRST_AMOUNT });
  }
  const modelOptions = firstOfEach(models, (other) => other.benchmark).map((other) => [
    other.benchmark,
    modelText(firstRun(other).lane),
  ]);
  const workOptions = sortedBy(distinct(siblings.map((other) => other.is_batch)), Number).map((isBatch) =>
    isBatch ? ["Offline", "Batch (Offline)"] : ["", "Online serving"],
  );
  const roundOptions = firstOfEach([...ofWork, shown], (other) => other.round).map((other) => [
    other.round ?? "",
    roundsOf(other).join(", "),
  ]);
  const unitOptions = answers.measures
    .filter((other) => other === measure || !shown.why_unmeasured[other.column])
    .map((other) => [keyOf(other), other.unit]);
  return [
    controls(
      select("benchmark", "Model", modelOptions, shown.benchmark, (benchmark) =>
        showRuns(benchmark, settings.scenario),
      ),
      select("scenario", "Work", workOptions, shown.is_batch ? "Offline" : "", (scenario) =>
        showRuns(shown.benchmark, scenario),
      ),
      roundOptions.length > 1 && select("round", "Rounds", roundOptions, shown.round, (round) => show({ round })),
      amongToggle(among, (isOn) => show({ availability: isOn && "any" })),
    ),
    controls(
      typed(keyOf(measure), "Load to serve", { value: FIRST_AMOUNT }),
      select("unit", "In", unitOptions, keyOf(measure), showUnit),
      LIMITS.filter((limit) => isLogged(limit, runs) || settings[limit.key]).map((limit) =>
        typed(limit.key, limit.label(), { placeholder: "any" }),
      ),
      typed("headroom", [term("headroom", "Headroom"), ", %"], { placeholder: "0" }),
    ),
  ];
}

export function commandFor(choice, { measure, amount, headroom, budget }) {
  const options = [
    `size --benchmark ${shellWord(choice.benchmark)} ${measure.option} ${amount}`,
    choice.is_batch && "--scenario Offline",
    choice.round && `--round ${choice.round}`,
    ...budget.map(({ option, bound }) => `${option} ${bound}`),
    headroom > 0 && `--headroom ${exact(100 * headroom)}%`,
    choice.among === "any" && "--availability any",
  ];
  return commandLine(options.filter(Boolean).join(" "));
}
