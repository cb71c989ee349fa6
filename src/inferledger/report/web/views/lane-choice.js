// Which lane an address names, and the lists that lead to the others.

import { NotFound, address, go, requireChoice } from "../base/address.js";
import { data, resultsOfRound, roundNames } from "../base/data.js";
import { alphabetical, distinct, groups, sortedBy } from "../base/lists.js";
import { amongToggle } from "../parts/among.js";
import { controls, select } from "../parts/layout.js";
import { modelText } from "../parts/names.js";

/** The address's names, from the widest choice to the narrowest, with the column that each one filters on. */
const STEPS = {
  round: "round",
  division: "division",
  benchmark: "benchmark_family",
  scenario: "scenario",
  lane: "lane_id",
};

/** What else a step may be named by: a benchmark with its tier. */
const OTHER_NAMES = { benchmark: "benchmark" };

function resultsNamed(results, step, value) {
  const exactly = results.filter((run) => run[STEPS[step]] === value);
  if (exactly.length) return exactly;
  const columns = [STEPS[step], OTHER_NAMES[step]];
  return results.filter((run) => columns.some((column) => run[column]?.toLowerCase() === value.toLowerCase()));
}

/** Where a choice is open: the newest round, the closed division, and what has the most to show. */
function preferred(step, results) {
  const weight = ([value, runs]) => {
    if (value === data.default_round || value === "closed") return Infinity;
    if (step === "round") return -roundNames().indexOf(value);
    const ranked = runs.filter((run) => run.available_place !== null);
    return ranked.length + 3 * ranked.filter((run) => run.ttft_p99_ms !== null).length;
  };
  return sortedBy([...groups(results, (run) => run[STEPS[step]])], weight, -1)[0][1];
}

function refuse(step, settings, narrowed, results) {
  const where = Object.values(narrowed).join(" ") || "This release";
  const choices = alphabetical(distinct(results.map((run) => run[STEPS[step]])));
  const offers = choices.map((value) => [
    address({ ...narrowed, [step]: value }),
    data.lanes.get(value)?.title ?? value,
  ]);
  const elsewhere = distinct(resultsNamed(data.results, step, settings[step]).map((run) => run.round));
  const hint = elsewhere.length && !elsewhere.includes(narrowed.round) ? ` It is in ${elsewhere.join(", ")}.` : "";
  throw new NotFound(`${where} has no ${step} “${settings[step]}”.${hint}`, offers);
}

/** One round's results of the lane that the settings name. A name that matches nothing is refused. */
export function chosenLane(settings) {
  if (!data.results.length) throw new NotFound("This release has no results.");
  requireChoice(settings, "round", roundNames());
  let results = data.results;
  const narrowed = {};
  for (const step of Object.keys(STEPS).filter((name) => settings[name])) {
    const named = resultsNamed(results, step, settings[step]);
    if (!named.length) refuse(step, settings, narrowed, results);
    results = named;
    narrowed[step] = settings[step];
  }
  for (const step of Object.keys(STEPS)) results = preferred(step, results);
  const [{ round, lane }] = results;
  return resultsOfRound(round).filter((run) => run.lane === lane);
}

/** The lane's settings after one list has changed. The narrower choices stay, as far as the new one has them. */
function settingsWith(changed, value, shown) {
  const settings = {};
  let results = data.results;
  for (const [step, column] of Object.entries(STEPS)) {
    const wanted = step === changed ? value : shown[column];
    const named = results.filter((run) => run[column] === wanted);
    results = named.length ? named : preferred(step, results);
    settings[step] = results[0][column];
  }
  return settings;
}

/** By model and tier, unless that doesn't tell the lanes apart. */
function laneOptions(ids) {
  const lanes = ids.map((id) => data.lanes.get(id));
  const isEnough = distinct(lanes.map(modelText)).length === lanes.length;
  return lanes.map((lane) => [lane.lane_id, isEnough ? modelText(lane) : lane.title]);
}

export function lanePicker(shown, among) {
  const labels = {
    round: "Round",
    division: "Division",
    benchmark: "Benchmark",
    scenario: "Scenario",
    lane: "Model and tier",
  };
  let results = data.results;
  const lists = Object.entries(STEPS).map(([step, column]) => {
    const values = step === "round" ? roundNames() : alphabetical(distinct(results.map((run) => run[column])));
    results = results.filter((run) => run[column] === shown[column]);
    if (step === "lane" && values.length === 1) return null;
    const options = step === "lane" ? laneOptions(values) : values;
    const choose = (value) => go(settingsWith(step, value, shown));
    return select(step, labels[step], options, shown[column], choose);
  });
  const widen = (isOn) => go({ ...settingsWith(null, null, shown), availability: isOn && "any" });
  return controls(lists, amongToggle(among, widen));
}
