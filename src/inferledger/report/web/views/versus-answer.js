// Picking the duels of two accelerators, from those that report/duels.py worked out.

import { data } from "../base/data.js";
import { RATE } from "../parts/figures.js";

const linesOf = (text) => text.split("\n").filter(Boolean);
const nameOf = (entrant) => data.results[entrant.result_row].accelerator;

/** All duels in which this accelerator is A. Each side has its `name`, and the `round` that it is pinned to. */
export function meetingsOf(name, among, { entrants, duels }) {
  const sides = entrants.map((entrant) => ({ entrant, name: nameOf(entrant), round: entrant.pinned_round }));
  const isOwn = sides.map((side) => side.name === name && side.entrant.among === among);
  return duels
    .filter((duel) => isOwn[duel.a_entrant])
    .map((duel) => ({ duel, a: sides[duel.a_entrant], b: sides[duel.b_entrant] }));
}

/** One lane's two best runs, their ratio, and all that has to be said beside it. */
export function laneRatio({ duel, a: { entrant: ofA }, b: { entrant: ofB } }, { pairs }) {
  const [a, b] = [data.results[ofA.result_row], data.results[ofB.result_row]];
  const slowest = [data.results[ofA.slowest_row], data.results[ofB.slowest_row]];
  const like = duel.like_a_row === null ? null : { a: data.results[duel.like_a_row], b: data.results[duel.like_b_row] };
  const pair = pairs[duel.pair];
  return {
    a,
    b,
    ratio: a[RATE] / b[RATE],
    lowest: slowest[0][RATE] / b[RATE],
    highest: a[RATE] / slowest[1][RATE],
    slowest,
    pairCount: ofA.run_count * ofB.run_count,
    like: like && { ...like, ratio: like.a[RATE] / like.b[RATE] },
    countTokensAlike: pair.count_tokens_alike,
    cautions: linesOf(pair.cautions),
    differences: linesOf(pair.differences),
    ruleChanges: linesOf(pair.rule_changes),
  };
}
