// Two accelerators side by side, in each lane that they share. The figures are those of `inferledger versus`.

import { address, go, requireChoice, versusAddress } from "../base/address.js";
import { block, cellsOf, data, roundNames } from "../base/data.js";
import { element, joined, link } from "../base/dom.js";
import { counted, shellWord, times, valueText } from "../base/format.js";
import { alphabetical, distinct, highest, lowest, sortedBy } from "../base/lists.js";
import { amongIn, amongToggle, amongWords } from "../parts/among.js";
import {
  RATE,
  TOKENS,
  badges,
  caveatLines,
  caveatSign,
  number,
  quotient,
  remarks,
  workedOut,
} from "../parts/figures.js";
import { labelOf } from "../parts/labels.js";
import { card, commandLine, controls, folding, heading, nothing, notice, select } from "../parts/layout.js";
import { acceleratorLink, colourOf, laneLink, laneText, organizationOf, shortName, swatch } from "../parts/names.js";
import { chiefRival, contenders, contests } from "../parts/standings.js";
import { table } from "../parts/table.js";
import { term } from "../parts/terms.js";
import { requireAccelerator } from "./accelerator.js";

/** The duels that report/duels.py found for A, each with its ratio and the range over all pairs of runs. */
function duelsOf(name, among, everyDuel) {
  const own = everyDuel.filter((duel) => duel.among === among && data.results[duel.a_row].accelerator === name);
  return own.map((duel) => {
    const [a, b] = [data.results[duel.a_row], data.results[duel.b_row]];
    const slowest = [data.results[duel.a_slowest_row], data.results[duel.b_slowest_row]];
    return {
      a,
      b,
      pinnedRound: duel.round,
      ratio: a[RATE] / b[RATE],
      lowest: slowest[0][RATE] / b[RATE],
      highest: a[RATE] / slowest[1][RATE],
      slowest,
      pairCount: duel.pair_count,
      countTokensAlike: duel.count_tokens_alike,
      cautions: duel.cautions.split("\n").filter(Boolean),
    };
  });
}

/** Those that the address leaves out are the leaders of the most contested lane. */
function chosenTwo(settings, among) {
  for (const name of [settings.a, settings.b].filter(Boolean)) requireAccelerator(name);
  const lanes = roundNames().flatMap((round) => contests(round, among));
  const named = settings.a ?? settings.b;
  const isWanted = (runs) =>
    named ? runs.some((run) => run.accelerator === named) : runs[0].round === data.default_round;
  const leaders = lanes.find(isWanted) ?? [];
  const a = settings.a ?? (settings.b ? chiefRival(settings.b, leaders) : leaders[0]?.accelerator);
  return [a, settings.b ?? chiefRival(a, leaders)];
}

function picker(a, b, rivals, rounds, round, among) {
  const all = alphabetical(distinct(contenders(among).map(({ best }) => best.accelerator)));
  const choices = (names, chosen) => distinct([...names, chosen ?? ""]);
  return controls(
    select("a", "Accelerator", choices(all, a), a, (name) => go({ a: name, b: name === b ? a : b, round: null })),
    element(
      "button",
      { id: "swap", type: "button", "aria-label": "Swap the two", onclick: () => go({ a: b, b: a }) },
      "⇄",
    ),
    select(
      "b",
      "Against",
      choices(
        all.filter((name) => name !== a && rivals.has(name)),
        b,
      ),
      b,
      (name) => go({ a, b: name, round: null }),
    ),
    rounds.length > 0 &&
      select("round", "Round", [["", "Any official"], ...rounds], round, (name) => go({ a, b, round: name })),
    amongToggle(among),
  );
}

function verdict(rows, round) {
  const [{ a, b }] = rows;
  const ratios = rows.map((row) => row.ratio);
  const span = distinct([lowest(ratios), highest(ratios)].map(times)).map((text) => element("b", {}, text));
  const ahead = ratios.filter((ratio) => ratio > 1).length;
  const lead = rows.length > 1 ? `It is ahead in ${ahead} of their ${rows.length} lanes.` : "They share one lane.";
  return element(
    "p.verdict",
    { id: "verdict" },
    [
      round ? `In ${round}, ` : "At its best, ",
      acceleratorLink(a.accelerator),
      " serves ",
      joined(span, " to "),
      " the ",
      term("samples/s"),
    ],
    [" per accelerator", term("†"), " of ", acceleratorLink(b.accelerator), `. ${lead} `],
    caveatSign(...rows.flatMap((row) => [row.a, row.b])),
  );
}

/** The scale is logarithmic, so that twice and half are as far from the middle. */
function ratioColumn(rows, names) {
  const reach = Math.max(
    0.1,
    highest(rows.flatMap((row) => [row.lowest, row.highest].map((ratio) => Math.abs(Math.log(ratio))))),
  );
  const at = (ratio) => `${50 + (46 * Math.log(ratio)) / reach}%`;
  const cell = (row) => {
    const colour = colourOf((row.ratio >= 1 ? row.a : row.b).accelerator);
    const style = `--at: ${at(row.ratio)}; --from: ${at(row.lowest)}; --to: ${at(row.highest)}; --colour: ${colour}`;
    return element("span.ratio", { style, "aria-hidden": "true" }, element("span.range"), element("span.dot"));
  };
  return { label: `← ${names[1]} ahead · ${names[0]} ahead →`, kind: "scale", cell };
}

function ratiosTable(rows, names) {
  const side = (key, label) => ({
    key,
    label,
    unit: "samples/s each†",
    kind: "number",
    value: (row) => row[key][RATE],
    cell: ({ [key]: run }) => [
      number(run, RATE),
      remarks(`${organizationOf(run.system)}, with ${run.accelerator_count}, in ${run.round}`, badges(run)),
    ],
  });
  const tokensRatio = (row) =>
    row.a[TOKENS] && row.b[TOKENS] && row.countTokensAlike ? row.a[TOKENS] / row.b[TOKENS] : null;
  const range = (row) =>
    row.pairCount === 1
      ? remarks("1 pair")
      : [
          caveatSign(...row.slowest),
          workedOut(times(row.lowest), quotient(row.slowest[0], row.b, RATE)),
          " to ",
          workedOut(times(row.highest), quotient(row.a, row.slowest[1], RATE)),
          remarks(counted(row.pairCount, "pair")),
        ];
  const columns = [
    {
      key: "lane",
      label: "Lane",
      term: "lane",
      kind: "name",
      value: (row) => laneText(row.a.lane),
      cell: (row) => [laneLink(row.a), caveatLines(row.a, row.b), row.cautions.map((text) => remarks(text))],
    },
    {
      key: "ratio",
      label: "Ratio†",
      unit: "best over best",
      kind: "number main",
      value: (row) => row.ratio,
      cell: (row) => element("b", {}, workedOut(times(row.ratio), quotient(row.a, row.b, RATE))),
      highestFirst: true,
    },
    ratioColumn(rows, names),
    side("a", `A: ${names[0]}`),
    side("b", `B: ${names[1]}`),
    {
      key: "tokens",
      label: "In tokens/s†",
      term: "tokens/s",
      kind: "number",
      value: tokensRatio,
      cell: (row) => workedOut(times(tokensRatio(row)), quotient(row.a, row.b, TOKENS)),
    },
    {
      key: "range",
      label: "Over all pairs†",
      unit: "of their runs",
      kind: "number",
      value: (row) => row.lowest,
      cell: range,
    },
  ];
  return table(columns, rows);
}

function differencesTable(rows, names, qualifiers) {
  const qualifiersOf = (run) => cellsOf(qualifiers.find((row) => row.result_row === run.position));
  const side = (name, label, other) => ({
    label,
    kind: "text",
    cell: (row) => {
      const [own, others] = [qualifiersOf(row[name]), qualifiersOf(row[other])];
      const differing = Object.keys(own).filter((column) => column !== "result_row" && own[column] !== others[column]);
      return differing.map((column) =>
        element("p", {}, element("small", {}, `${labelOf(column)} `), valueText(own[column])),
      );
    },
  });
  return table(
    [
      { label: "Lane", kind: "name", cell: (row) => laneText(row.a.lane) },
      side("a", names[0], "b"),
      side("b", names[1], "a"),
    ],
    rows,
  );
}

function nothingShared(a, b, among, everyDuel) {
  if (!a || !b || a === b)
    return nothing("Choose two different accelerators that have results in the closed division.");
  const roundsOf = (name) =>
    distinct(contenders(among).flatMap(({ best }) => (best.accelerator === name ? [best.round] : [])));
  const where = (name) => `${name} has rates per accelerator in ${roundsOf(name).join(", ") || "no round"}. `;
  const withPreview = among !== "any" && duelsOf(a, "any", everyDuel).some((row) => row.b.accelerator === b);
  return nothing(
    `These two share no lane that compares, so there is no fair ratio. ${where(a)}${where(b)}`,
    withPreview
      ? link(`${versusAddress(a, b)}&availability=any`, "They meet if Preview and RDI systems count.")
      : link(address({ view: "size" }), "Sizing sets runs of several rounds side by side."),
  );
}

export async function versus(settings) {
  const among = amongIn(settings);
  const [a, b] = chosenTwo(settings, among);
  const { duels: everyDuel, qualifiers } = await block("versus");
  const duels = duelsOf(a, among, everyDuel);
  const rivals = new Set(duels.map((row) => row.b.accelerator));
  const all = duels.filter((row) => row.b.accelerator === b);
  const rounds = roundNames().filter((name) => all.some((row) => row.pinnedRound === name));
  requireChoice(settings, "round", rounds, `${a} against ${b}`);
  const round = settings.round ?? null;
  const rows = sortedBy(
    all.filter((row) => row.pinnedRound === round),
    (row) => row.ratio,
    -1,
  );
  const title = a && b ? `${a} against ${b}` : "Compare two accelerators";
  const top = [
    heading({
      above: ["Compare"],
      title: a && b ? [swatch(a), a, element("span.joiner", {}, " against "), swatch(b), b] : title,
    }),
    picker(a, b, rivals, rounds, round, among),
  ];
  if (!rows.length) {
    const why = rounds.length
      ? nothing("These two meet only in an unofficial round. Choose it above.")
      : nothingShared(a, b, among, everyDuel);
    return { title, tab: "versus", body: [top, card({ id: "ratios", title: "Lane by lane" }, why)] };
  }
  const quotedRounds = distinct(rows.flatMap((row) => [row.a.round, row.b.round]));
  const options = [round && `--round ${round}`, among === "any" && "--availability any"].filter(Boolean);
  const names = [a, b].map((name) => shortName(name, [a, b]));
  const about = [
    ["The best run on each, among ", amongWords(among), ". The grey band spans every pair of their runs. "],
    "A ratio is that of two whole systems with their software and tuning, divided by their accelerators.",
  ];
  const body = [
    top,
    distinct(quotedRounds.flatMap((name) => data.rounds.get(name).notes)).map((text) => notice(text)),
    verdict(rows, round),
    card({ id: "ratios", title: "Lane by lane", about }, ratiosTable(rows, names)),
    folding(
      { id: "differences", title: "What else differs between the two best runs" },
      differencesTable(rows, names, qualifiers),
    ),
    commandLine(["versus", shellWord(a), shellWord(b), ...options].join(" ")),
  ];
  return { title, tab: "versus", body };
}
