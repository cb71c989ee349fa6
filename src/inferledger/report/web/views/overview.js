// The first view: accelerators against benchmarks in one round, and what moved since the round before.

import { NotFound, address, go, laneAddress, requireChoice, withChanges } from "../base/address.js";
import { block, data, resultsOfRound, roundNames } from "../base/data.js";
import { element, link } from "../base/dom.js";
import { counted, figure, whole } from "../base/format.js";
import { distinct, sortedBy } from "../base/lists.js";
import { amongIn, amongToggle, amongWords } from "../parts/among.js";
import { RATE, RATE_UNIT, badges, caveatSign, meter, number, remarks, tipOf } from "../parts/figures.js";
import { card, facts, nothing, notice, select, tabs } from "../parts/layout.js";
import { acceleratorLink, laneLink, modelText } from "../parts/names.js";
import { changeOf, progressTable } from "../parts/pairs.js";
import { chiefRival, contests } from "../parts/standings.js";
import { term } from "../parts/terms.js";
import { newsCard } from "./news.js";

const MOST_ROOMY_COLUMNS = 9;
const SCENARIOS = {
  Server: "online serving, within latency limits",
  Interactive: "online serving, within the tighter limits of a chat",
  Offline: "batch work, with no latency limit",
};

const scenariosOf = (round, among) =>
  Object.keys(SCENARIOS).filter((name) => contests(round, among).some(([run]) => run.scenario === name));

function introduction(round, absentRounds) {
  const results = resultsOfRound(round);
  const count = (valueOf) => distinct(results.map(valueOf)).length;
  const { synthetic } = data.release;
  const kind = synthetic ? "Synthetic" : data.rounds.get(round).is_official ? "MLPerf Inference" : "Unofficial";
  return element(
    "header.heading.hero",
    {},
    element("h1", {}, `${kind} ${round}, per accelerator`),
    element(
      "p.lead",
      {},
      `${counted(results.length, "result")} of ${counted(
        count((run) => run.system),
        "system",
      )} from ${counted(
        count((run) => run.system.organization),
        "submitter",
      )}, read from their own logs. `,
      element("b", {}, "Click any number to see the line it comes from."),
    ),
    element(
      "p.about",
      { id: "held" },
      `The dataset has ${roundNames().reverse().join(", ")}.`,
      absentRounds.length > 0 && ` It lacks ${absentRounds.join(", ")}.`,
    ),
  );
}

function matrixCell(run, best) {
  if (!run) return element("td.absent", {}, element("span", { "aria-label": "No result" }, "·"));
  const figure = number(run, RATE);
  figure.dataset.tip = tipOf(run);
  const content = [caveatSign(run), figure, meter(run, run[RATE] / best[RATE]), remarks(badges(run))];
  return element("td", { class: run[RATE] === best[RATE] && "best", "data-lane": run.lane_id }, content);
}

/** The rows follow the first column's order, and those that it lacks follow the next column's. */
function matrix(lanes) {
  const heading = ([best]) =>
    element("th", { scope: "col" }, laneLink(best, modelText(best.lane)), element("small", {}, best.lane.task));
  const row = (name) => {
    const cell = (runs) =>
      matrixCell(
        runs.find((run) => run.accelerator === name),
        runs[0],
      );
    return element("tr", {}, element("th", { scope: "row" }, acceleratorLink(name)), lanes.map(cell));
  };
  const names = distinct(lanes.flat().map((run) => run.accelerator));
  const head = element("tr", {}, element("th", { scope: "col" }, "Accelerator"), lanes.map(heading));
  const body = element(
    "table.matrix",
    { class: lanes.length > MOST_ROOMY_COLUMNS && "crowded", style: `--lanes: ${lanes.length}` },
    element("thead", {}, head),
    element("tbody", {}, names.map(row)),
  );
  return element("div.scroll", {}, body);
}

function matrixCard(round, scenario, lanes, among) {
  const tab = (name) => [withChanges({ round, scenario: name }), name, name === scenario];
  // The scenario stays as it is, unless the other round, or the other systems, have no run of it.
  const show = (newRound, newAmong) =>
    go({
      round: newRound,
      availability: newAmong === "any" && newAmong,
      scenario: scenariosOf(newRound, newAmong).includes(scenario) && scenario,
    });
  const tools = [
    tabs("Scenario", scenariosOf(round, among).map(tab)),
    select("round", "Round", roundNames(), round, (name) => show(name, among)),
  ];
  const amongTick = amongToggle(among, (isOn) => show(round, isOn ? "any" : "available"));
  if (!lanes.length) {
    return card(
      { id: "matrix", title: "Each accelerator's best", tools },
      nothing(
        "No closed, Available system of this round has a rate per accelerator. ",
        link(address({ round }), "See its leaderboards."),
      ),
      amongTick,
    );
  }
  const about = [
    [
      term("samples/s", "Samples/s"),
      " per accelerator",
      term("†"),
      " in ",
      term(scenario),
      `: ${SCENARIOS[scenario]}. `,
    ],
    ["Among ", amongWords(among), ". Compare down a column, which is one ", term("lane"), "."],
  ];
  const doubts = lanes.flat().some((run) => run.caveats);
  return card(
    { id: "matrix", title: "Each accelerator's best on each benchmark", about, tools },
    matrix(lanes),
    element(
      "p.about",
      {},
      "A bar is the share of its column's best, which is in bold. ",
      doubts && [element("span.doubt", {}, "!"), " marks a ", term("caveat"), ". "],
      "CPU-only and mixed systems, and the latencies of SingleStream and MultiStream, are on the leaderboards.",
    ),
    amongTick,
  );
}

function questions(round, lanes, among) {
  if (!lanes.length) return null;
  const [first] = lanes[0];
  const rival = chiefRival(first.accelerator, lanes[0]);
  const question = (href, title, answer) =>
    element("a.question", { href }, element("b", {}, title), element("span", {}, answer));
  const model = modelText(first.lane);
  const availability = among === "any" && among;
  return element(
    "div.questions",
    {},
    question(
      laneAddress(first, { availability }),
      `Who leads on ${model}?`,
      `${first.accelerator}, at ${figure(first[RATE])} ${RATE_UNIT} in ${first.scenario}${first.caveats ? ", with a caveat" : ""}.`,
    ),
    rival &&
      question(
        address({
          view: "versus",
          a: first.accelerator,
          b: rival,
          round: round !== data.default_round && round,
          availability,
        }),
        "Is one faster than another?",
        `${first.accelerator} against ${rival}, or any other two.`,
      ),
    question(
      address({ view: "size", availability }),
      "How many do I need?",
      "Accelerators and cost, for your rate, latency budget and prices.",
    ),
    question(
      address({ view: "trend" }),
      "How far has it come?",
      "The best of each round, per accelerator and per joule.",
    ),
  );
}

function whatMoved(round, scenario) {
  const names = roundNames();
  const before = names.slice(names.indexOf(round) + 1).find((name) => data.rounds.get(name).is_official);
  if (!before) return null;
  const pairs = data.progress.filter(
    ({ base, run }) =>
      run.round === round &&
      base.round === before &&
      run.scenario === scenario &&
      run.division === "closed" &&
      run.availability === "available",
  );
  const largestFirst = sortedBy(pairs, (pair) => Math.abs(changeOf(pair)), -1);
  const about =
    pairs.length > 0 &&
    `${whole(pairs.length)} ${scenario} results have a match in ${before}: the same submitter, accelerator and count. ` +
      "The files can't prove what caused a change.";
  return card(
    { id: "moved", title: `What moved since ${before} in the closed division`, about },
    pairs.length
      ? progressTable(largestFirst, { withLane: true, limit: 6, order: "Largest change first" })
      : nothing(`No ${scenario ?? ""} result has a match in ${before}.`),
    facts([["Rule changes", data.rounds.get(round).rule_changes]]),
  );
}

export async function overview(settings) {
  if (!data.results.length) throw new NotFound("This release has no results.");
  requireChoice(settings, "round", roundNames());
  const among = amongIn(settings);
  const round = settings.round ?? data.default_round;
  const held = scenariosOf(round, among);
  requireChoice(settings, "scenario", held, `The overview of ${round}`);
  const lanesOf = (name) => contests(round, among).filter(([run]) => run.scenario === name);
  const scenario = settings.scenario ?? held.find((name) => lanesOf(name).length > 1) ?? held[0];
  const lanes = lanesOf(scenario);
  const news = await block(`news-${round}`);
  const body = [
    introduction(round, news.absent_rounds),
    data.rounds.get(round).notes.map((text) => notice(text)),
    questions(round, lanes, among),
    matrixCard(round, scenario, lanes, among),
    newsCard(round, news),
    whatMoved(round, scenario),
  ];
  return { title: `Overview of ${round}`, tab: "overview", body };
}
