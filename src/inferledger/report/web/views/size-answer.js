// Picking each accelerator's run for a rate and a budget, from the runs that report/standings.py allows.

import { exact, figure } from "../base/format.js";
import { firstOfEach, highest, sortedBy } from "../base/lists.js";
import { RATE, TOKENS } from "../parts/figures.js";

const SECONDS_PER_HOUR = 3600;

/** Without the rounding, the last bit of a division could turn exactly 8 into 9. */
const copiesNeeded = (rate, measured) => Math.ceil(Number((rate / measured).toPrecision(12)));

function misses(run, budget) {
  return budget.flatMap(({ name, column, most }) => {
    if (run[column] === null) return [`no ${name} is logged`];
    return run[column] > most ? [`p99 ${name} is ${figure(run[column])} ms, over ${exact(most)} ms`] : [];
  });
}

function fleet(run, rate) {
  const systems = copiesNeeded(rate, run.samples_per_second);
  return { run, systems, accelerators: systems * run.accelerator_count };
}

/**
 * `runs` come best first. Each accelerator has the run within the budget whose whole systems have the fewest
 * accelerators, or else the run that is nearest to the budget.
 */
export function sized(runs, rate, budget) {
  const excess = ({ run }) =>
    highest([1, ...budget.map(({ column, most }) => (run[column] ?? Number.MAX_VALUE) / most)]);
  const fleets = runs.map((run) => ({ ...fleet(run, rate), misses: misses(run, budget) }));
  const fewestFirst = sortedBy(fleets, ({ accelerators }) => accelerators);
  return firstOfEach(sortedBy(fewestFirst, excess), ({ run }) => run.accelerator);
}

/** `price` is that of one accelerator for one hour. */
export function costs({ run, accelerators }, price) {
  const perSecond = price / SECONDS_PER_HOUR;
  return {
    cost_per_hour: price * accelerators,
    cost_per_million_tokens: run[TOKENS] ? (1e6 * perSecond) / run[TOKENS] : null,
    cost_per_thousand_samples: (1e3 * perSecond) / run[RATE],
  };
}
