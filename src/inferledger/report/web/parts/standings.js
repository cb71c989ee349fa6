// Picking runs by the standing that report/standings.py gave them. No order is decided here.

import { data, resultsOfLane } from "../base/data.js";
import { firstOfEach, groups, once, sortedBy } from "../base/lists.js";

/** `among` is "available" or "any". These are the ranked ones of one round and lane, best first. */
export function ranked(results, among) {
  const place = (run) => run[`${among}_place`];
  return sortedBy(
    results.filter((run) => place(run) !== null),
    place,
  );
}

export const rankOf = (run, among) => run[`${among}_rank`];

export const laneResults = (round, lane) => resultsOfLane(lane).filter((run) => run.round === round);

/** Of ranked runs, the first on each kind of accelerator. */
export function bestOnEachAccelerator(runs) {
  return firstOfEach(
    runs.filter((run) => run.has_one_accelerator),
    (run) => run.accelerator,
  );
}

const allContenders = once(() => {
  const linked = data.contenders.map(({ best_row, among }) => ({ best: data.results[best_row], among }));
  return groups(linked, (row) => row.among);
});

/** Each is an accelerator's best closed run in one round and lane. */
export const contenders = (among = "available") => allContenders().get(among) ?? [];

/** A round's lanes, each with its accelerators' best runs, best first. The most contested lane comes first. */
export function contests(round, among) {
  const bests = contenders(among).flatMap(({ best }) => (best.round === round ? [best] : []));
  return sortedBy([...groups(bests, (run) => run.lane).values()], (runs) => runs.length, -1);
}

/** Of a lane's best runs, the first accelerator of another vendor, or else the first other one. */
export function chiefRival(name, bests) {
  const vendorOf = (other) => data.accelerators.get(other).accelerator_vendor;
  const others = bests.map((run) => run.accelerator).filter((other) => other !== name);
  return others.find((other) => vendorOf(other) !== vendorOf(name)) ?? others[0];
}
