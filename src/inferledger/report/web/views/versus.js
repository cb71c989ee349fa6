// Two accelerators side by side, in each lane that they share. The figures are those of `inferledger versus`.

import { go, requireChoice, withChanges } from "../base/address.js";
import { block, data, roundNames } from "../base/data.js";
import { element, joined, link } from "../base/dom.js";
import { shellWord, times } from "../base/format.js";
import { alphabetical, distinct, firstOfEach, sortedBy } from "../base/lists.js";
import { saveRatios } from "../charts/ratios.js";
import { amongIn, amongToggle, amongWords } from "../parts/among.js";
import { card, commandLine, controls, folding, heading, nothing, notice, select } from "../parts/layout.js";
import { acceleratorLink, laneText, shortName, swatch } from "../parts/names.js";
import { chiefRival, contenders, contests } from "../parts/standings.js";
import { term } from "../parts/terms.js";
import { requireAccelerator } from "./accelerator.js";
import { laneRatio, meetingsOf } from "./versus-answer.js";
import { differenceTables, ratiosTable } from "./versus-tables.js";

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

/** A side is an accelerator's `name`, and the `round` that it is pinned to or null. `round` in the address pins both. */
function chosenSides(settings, among) {
  const [a, b] = chosenTwo(settings, among);
  for (const key of ["round", "a_round", "b_round"]) requireChoice(settings, key, roundNames());
  return [
    { name: a, round: settings.a_round ?? settings.round ?? null },
    { name: b, round: settings.b_round ?? settings.round ?? null },
  ];
}

const settingsOf = (a, b) => ({ a: a.name, b: b.name, a_round: a.round, b_round: b.round, round: null });
const sideText = (side, name = side.name) => (side.round ? `${name} in ${side.round}` : name);
const isBetween = (meeting, a, b) =>
  meeting.b.name === b.name && meeting.a.round === a.round && meeting.b.round === b.round;

function roundsOf(name, among) {
  const own = contenders(among).filter(({ best }) => best.accelerator === name);
  return roundNames().filter((round) => own.some(({ best }) => best.round === round));
}

function picker(a, b, rivals, among) {
  const all = alphabetical(distinct(contenders(among).map(({ best }) => best.accelerator)));
  const show = (one, other, more) => go({ ...settingsOf(one, other), ...more });
  const nameChoice = (id, label, names, side, onChoice) =>
    select(id, label, distinct([...names, side.name ?? ""]), side.name, onChoice);
  const roundChoice = (id, label, side, onChoice) => {
    const rounds = distinct([...roundsOf(side.name, among), side.round]).filter(Boolean);
    return select(id, label, [["", "Any official"], ...rounds], side.round, onChoice);
  };
  return controls(
    nameChoice("a", "Accelerator A", all, a, (name) => show({ ...a, name }, b)),
    roundChoice("a_round", "A's round", a, (round) => show({ ...a, round }, b)),
    element("button", { id: "swap", type: "button", "aria-label": "Swap the two", onclick: () => show(b, a) }, "⇄"),
    nameChoice(
      "b",
      "Against B",
      all.filter((name) => rivals.has(name)),
      b,
      (name) => show(a, { ...b, name }),
    ),
    roundChoice("b_round", "B's round", b, (round) => show(a, { ...b, round })),
    amongToggle(among, (isOn) => show(a, b, { availability: isOn && "any" })),
  );
}

/** `rows` come with the highest ratio first. Those whose ratio the sentence quotes bring their cautions with them. */
function verdict(rows, a, b) {
  const ends = distinct([rows.at(-1), rows[0]]);
  const span = firstOfEach(ends, (row) => times(row.ratio)).map((row) => element("b", {}, times(row.ratio)));
  const ahead = rows.filter((row) => row.ratio > 1).length;
  const lead = rows.length > 1 ? `It is ahead in ${ahead} of their ${rows.length} lanes.` : "They share one lane.";
  const named = (side) => [acceleratorLink(side.name), side.round && ` in ${side.round}`];
  const cautioned = rows.filter((row) => row.cautions.length);
  const quoted = cautioned.filter((row) => ends.some((end) => times(end.ratio) === times(row.ratio)));
  const others = cautioned.length - quoted.length;
  const cautions = [
    ...quoted.map((row) => `The ${times(row.ratio)} is of ${laneText(row.a.lane)}: ${row.cautions.join("; ")}.`),
    others > 0 &&
      `${others} of the lanes between these two ratios ${others === 1 ? "has" : "have"} cautions, on the rows below.`,
  ];
  return [
    element(
      "p.verdict",
      { id: "verdict" },
      ["At its best, ", named(a), " (A) serves ", joined(span, " to "), " the ", term("samples/s")],
      [" per accelerator", term("†"), " of ", named(b), ` (B). ${lead}`],
    ),
    cautioned.length > 0 &&
      element(
        "ul.cautions",
        { id: "cautions", "aria-label": "Cautions" },
        cautions.filter(Boolean).map((text) => element("li", {}, text)),
      ),
  ];
}

/** Why there is no ratio, and the nearest question that has one. */
function nothingShared(a, b, among, answers) {
  if (!a.name || !b.name) return nothing("Choose two accelerators that have results in the closed division.");
  const meetings = meetingsOf(a.name, among, answers).filter((meeting) => meeting.b.name === b.name);
  const other = meetings.find((meeting) => !meeting.a.round && !meeting.b.round) ?? meetings.at(-1);
  const withPreview = meetingsOf(a.name, "any", answers).some((meeting) => isBetween(meeting, a, b));
  const where = (name) => `${name} has rates per accelerator in ${roundsOf(name, among).join(", ") || "no round"}. `;
  const overlaps = a.name === b.name && (a.round === b.round || !a.round || !b.round);
  const offers = [
    withPreview && link(withChanges({ availability: "any" }), "They meet if Preview and RDI systems count."),
    other && link(withChanges(settingsOf(other.a, other.b)), `Compare ${sideText(other.a)} with ${sideText(other.b)}.`),
  ];
  return nothing(
    overlaps
      ? "A and B are one accelerator. To see what it gained, give each a different round. "
      : `${sideText(a)} and ${sideText(b)} share no lane that compares, so there is no fair ratio. `,
    distinct([a.name, b.name]).map(where),
    joined(offers, " "),
  );
}

function commandFor(a, b, among) {
  const sides = [a, b].map(({ name, round }) => shellWord(round ? `${name}@${round}` : name));
  return commandLine(["versus", ...sides, among === "any" && "--availability any"].filter(Boolean).join(" "));
}

export async function versus(settings) {
  const among = amongIn(settings);
  const [a, b] = chosenSides(settings, among);
  const answers = await block("versus");
  const meetings = meetingsOf(a.name, among, answers);
  const lanes = meetings.filter((meeting) => isBetween(meeting, a, b)).map((meeting) => laneRatio(meeting, answers));
  const rows = sortedBy(lanes, (row) => row.ratio, -1);
  const hasBoth = a.name && b.name;
  const title = hasBoth ? `${sideText(a)} against ${sideText(b)}` : "Compare two accelerators";
  const [inA, inB] = [a, b].map((side) => element("span.side", {}, swatch(side.name), sideText(side)));
  const top = [
    heading({ above: ["Compare"], title: hasBoth ? [inA, element("span.joiner", {}, " against "), inB] : title }),
    picker(a, b, new Set(meetings.map((meeting) => meeting.b.name)), among),
  ];
  if (!rows.length) {
    const why = card({ id: "ratios", title: "Lane by lane" }, nothingShared(a, b, among, answers));
    return { title, tab: "versus", body: [top, why] };
  }
  const quotedRounds = distinct(rows.flatMap((row) => [row.a.round, row.b.round]));
  const names = [a, b].map((side) =>
    a.name === b.name ? (side.round ?? "official rounds") : shortName(side.name, [a.name, b.name]),
  );
  const about = [
    ["The best run on each, among ", amongWords(among), ". The grey band spans every pair of their runs. "],
    rows.some((row) => row.like) && "Like for like is the fastest pair by one organization on as many accelerators. ",
    answers.what_a_ratio_is,
  ];
  const body = [
    top,
    distinct(quotedRounds.flatMap((name) => data.rounds.get(name).notes)).map((text) => notice(text)),
    verdict(rows, a, b),
    card(
      { id: "ratios", title: "Lane by lane", about },
      ratiosTable(rows, names),
      saveRatios(rows, names, title, answers.what_a_ratio_is),
    ),
    folding(
      { id: "differences", title: "What else differs between the two best runs" },
      differenceTables(rows, names, answers.qualifiers),
    ),
    commandFor(a, b, among),
  ];
  return { title, tab: "versus", body };
}
