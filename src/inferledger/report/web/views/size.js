// How many accelerators serve a load within a budget, and at what cost. It answers as `inferledger size` does.

import { note, current, withChanges } from "../base/address.js";
import { block, data } from "../base/data.js";
import { element, joined, link, replace } from "../base/dom.js";
import { capitalized, counted, exact, figure, money, whole } from "../base/format.js";
import { distinct, sortedBy } from "../base/lists.js";
import { amongIn, amongWords } from "../parts/among.js";
import { RATE, badges, caveatLines, caveatSign, number, remarks, workedOut } from "../parts/figures.js";
import { aside, card, folding, heading, nothing, notice } from "../parts/layout.js";
import { acceleratorLink, laneLink, modelText, systemLink } from "../parts/names.js";
import { table } from "../parts/table.js";
import { sized } from "./size-answer.js";
import { costColumns, costOf } from "./size-costs.js";
import { LIMITS, chosen, commandFor, firstRun, form, isLogged, question, roundsOf, runsOf } from "./size-form.js";

const MOST_TIED = 3;
const USERS = "concurrent_samples";
const USER_SPEED = "tokens_per_second_per_user";

const who = ({ run }) => [
  acceleratorLink(run.accelerator),
  remarks(laneLink(run, `${run.round} ${run.scenario}`), "·", systemLink(run.system), badges(run)),
  caveatLines(run),
];

/** Those that the budget is about, and what a user feels: of a model that streams, the wait and then the pace. */
function speedsToShow(runs, budget) {
  const felt = isLogged({ column: "ttft_p99_ms" }, runs) ? ["ttft_p99_ms", USER_SPEED] : ["latency_p99_ms"];
  return LIMITS.filter(({ column }) => felt.includes(column) || budget.some((limit) => limit.column === column));
}

function fleetsTable(rows, choice, { measure, budget }, load, onPrice) {
  const worked = (key, label, unit, cell) => ({ key, label, unit, kind: "number", value: (row) => row[key], cell });
  const speed = ({ column, name, isLeast }) => ({
    key: column,
    label: isLeast ? "Per user†" : capitalized(name),
    unit: isLeast ? "tokens/s" : "p99, ms",
    kind: "number",
    value: (row) => row.run[column],
    cell: (row) => number(row.run, column),
  });
  const needed = ({ accelerators, systems, run }) =>
    element("b", {}, workedOut(whole(accelerators), `${whole(systems)} × ${run.accelerator_count}`));
  const copies = ({ systems, run }) => [
    workedOut(whole(systems), `${exact(load.amount)} ÷ ${exact(run[load.column])} ${measure.unit}, rounded up`),
    remarks(`of ${run.accelerator_count} each`),
  ];
  const capacity = ({ capacity: served, systems, run }) => [
    workedOut(figure(served), `${whole(systems)} × ${exact(run[load.column])}`),
    remarks("at", number(run, load.column), "each"),
  ];
  const memory = ({ memory: gigabytes, accelerators, run }) =>
    workedOut(whole(gigabytes), `${whole(accelerators)} × ${exact(run.accelerator_memory_gb)} GB`);
  const columns = [
    { label: "Accelerator and measured run", kind: "name", cell: who },
    { ...worked("accelerators", "Needed†", "accelerators", needed), key: "needed", kind: "number main" },
    worked("systems", "In systems†", "as measured", copies),
    worked("capacity", "They serve†", measure.unit, capacity),
    worked("memory", "Memory†", "GB in all", memory),
    ...speedsToShow(
      rows.map((row) => row.run),
      budget,
    ).map(speed),
    ...costColumns(rows, choice, onPrice),
  ];
  return table(columns, rows, { limit: 20, order: "Fewest needed first" });
}

function missesCard(rows, about) {
  const columns = [
    { label: "Accelerator and nearest run", kind: "name", cell: who },
    { label: "Samples/s", unit: "each†", kind: "number main", cell: (row) => number(row.run, RATE) },
    { label: "Why it misses", kind: "text", cell: (row) => row.misses.join("; ") },
  ];
  return card(
    { id: "misses", title: "No measured run within the budget", about },
    table(columns, rows, { id: "misses", limit: 10 }),
  );
}

const named = ({ run }) => [caveatSign(run), acceleratorLink(run.accelerator)];
const count = (row) => element("b", {}, `${whole(row.accelerators)} × `);

function fewest(rows, { measure, budget }) {
  const [first] = rows;
  const tied = rows.filter((row) => row.accelerators === first.accelerators).map(named);
  if (tied.length > MOST_TIED) tied.splice(MOST_TIED - 1, Infinity, `${tied.length - MOST_TIED + 1} others`);
  if (tied.length > 1) return [count(first), joined(tied.slice(0, -1), ", "), " or ", tied.at(-1)];
  // Slow answers keep more requests in flight, so a count of users means little without their speed.
  const lacksSpeed =
    measure.column === USERS && !budget.some((limit) => limit.isLeast) && first.run[USER_SPEED] !== null;
  return [count(first), named(first), lacksSpeed && `, at ${figure(first.run[USER_SPEED])} tokens/s per user`];
}

function cheapest(rows) {
  const hourly = (row) => costOf(row, "cost_per_hour");
  const priced = sortedBy(
    rows.filter((row) => hourly(row) !== null),
    hourly,
  );
  if (!priced.length) return null;
  const among = priced.length < rows.length ? " that you priced" : "";
  return [` The cheapest${among} is `, count(priced[0]), named(priced[0]), `, at ${money(hourly(priced[0]))} an hour.`];
}

function verdict(rows, choice, asked) {
  const work = `${modelText(firstRun(choice).lane)}${choice.is_batch ? " as batch work" : ""}`;
  const limits = asked.budget.map(({ name, bound, isLeast }) =>
    isLeast ? `at least ${exact(bound)} ${name}` : `p99 ${name} at most ${exact(bound)} ms`,
  );
  if (!rows.length)
    return `No measured run of ${work} has ${limits.join(" and ") || `a figure in ${asked.measure.unit}`}.`;
  const conditions = [asked.headroom > 0 && `${exact(100 * asked.headroom)}% of headroom`, ...limits].filter(Boolean);
  const within = conditions.length > 0 && ` with ${conditions.join(" and ")}`;
  return [
    `For ${exact(asked.amount)} ${asked.measure.unit} of ${work}`,
    within,
    ", the fewest is ",
    fewest(rows, asked),
    ".",
    cheapest(rows),
  ];
}

/** The accelerators that ran this work and have no row, each with the earlier round that can size it, if one can. */
function unlisted(choice, ofWork, rows) {
  const names = choice.accelerators.filter((name) => !rows.some(({ run }) => run.accelerator === name));
  const earlier = (name) =>
    ofWork.find(
      (other) => other.round && other !== choice && other.rows.some((row) => data.results[row].accelerator === name),
    );
  const item = (name) => {
    const round = earlier(name)?.round;
    return element(
      "li",
      {},
      acceleratorLink(name),
      round && [": ", link(withChanges({ round }), `size it in ${round}`)],
    );
  };
  const title = `${counted(names.length, "more accelerator")} ran this, in runs that are all left out`;
  return names.length > 0 && folding({ id: "unlisted", title }, element("ul.unlisted", {}, names.map(item)));
}

function answer({ choice, ofWork }, runs, asked, { notes }) {
  const { measure } = asked;
  const load = { column: measure.column, amount: asked.amount * (1 + asked.headroom) };
  const measured = runs.filter((run) => run[load.column] > 0);
  const all = sized(measured, load, asked.budget);
  const [rows, missing] = [all.filter((row) => !row.misses.length), all.filter((row) => row.misses.length)];
  const sentence = element("p.verdict", { id: "verdict", role: "status" }, verdict(rows, choice, asked));
  const fleets = fleetsTable(rows, choice, asked, load, () => {
    fleets.redraw();
    replace(sentence, verdict(rows, choice, asked));
  });
  const leftOut = Object.entries({
    ...choice.left_out,
    [`whose log gives no figure in ${measure.unit}`]: runs.length - measured.length,
  })
    .filter(([, results]) => results > 0)
    .map(([reason, results]) => `${whole(results)} ${reason}`);
  const about = [
    ["For each accelerator, the measured system that needs the fewest, among ", amongWords(choice.among)],
    ` in ${roundsOf(choice).join(", ")}. `,
    "Type your own prices for costs; they never leave this page. Costs per token or sample take every accelerator to be busy all the time.",
  ];
  const quotedRounds = distinct(all.map(({ run }) => run.round));
  const background = [
    measure.column === USERS && notes.user,
    measure.column === "tokens_per_second" &&
      all.some(({ run }) => run.token_basis === "constant") &&
      data.token_bases.constant,
    quotedRounds.length > 1 && notes.several_rounds,
    notes.assumptions,
    leftOut.length > 0 && `Results left out: ${leftOut.join("; ")}.`,
  ];
  return [
    distinct(quotedRounds.flatMap((name) => data.rounds.get(name).notes)).map((text) => notice(text)),
    asked.unlogged.map(({ name }) => notice(`These runs log no ${name}, so your limit on it is not applied.`)),
    sentence,
    rows.length > 0 && card({ id: "needs", title: counted(rows.length, "accelerator"), about }, fleets),
    missing.length > 0 && missesCard(missing, notes.miss),
    unlisted(choice, ofWork, all),
    aside(joined(background, " ")),
    commandFor(choice, asked),
  ];
}

export async function size(settings) {
  const among = amongIn(settings);
  const answers = await block("sizing");
  const found = chosen(settings, among, answers);
  const runs = runsOf(found.choice ?? found.widest, answers);
  const holder = element("div");
  const onTyping = () => {
    // A shared address must name its model, since the likeliest one changes with the release.
    if (!current().benchmark) note({ benchmark: found.widest.benchmark });
    draw();
  };
  const fields = element("div", { id: "sizing-form" }, form(found, runs, among, answers, onTyping));

  function draw() {
    if (!found.choice) {
      const offer = link(
        withChanges({ availability: found.widest.among, round: found.widest.round }),
        "Show the runs that there are.",
      );
      replace(holder, nothing("No run of this work counts with these choices. ", offer));
      return;
    }
    const asked = question(found.choice, runs, answers);
    for (const box of fields.querySelectorAll("input[inputmode], #unit"))
      box.setAttribute("aria-invalid", box.id === asked.complaint?.key);
    replace(
      holder,
      asked.complaint
        ? nothing(element("span.worse", { role: "alert" }, asked.complaint.text))
        : answer(found, runs, asked, answers),
    );
  }

  draw();
  const below =
    "Give the load that you have to serve and the speed that you need. Each answer rests on one measured run.";
  return {
    title: "Sizing",
    tab: "size",
    body: [heading({ title: "How many accelerators do I need?", below }), fields, holder],
  };
}
