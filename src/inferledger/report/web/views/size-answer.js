// Picking each accelerator's run for a load and a budget, from the runs that report/sizing.py allows.

import { exact, figure } from "../base/format.js";
import { firstOfEach, highest, sortedBy } from "../base/lists.js";
import { RATE, TOKENS } from "../parts/figures.js";

const SECONDS_PER_HOUR = 3600;

/** Without the rounding, the last bit of a division could turn exactly 8 into 9. */
const settled = (value) => Number(value.toPrecision(12));

/** The factor by which a run misses a limit. It is at most 1 if the run keeps it. */
function excess(run, { column, bound, isLeast }) {
  if (run[column] === null) return Number.MAX_VALUE;
  return isLeast ? bound / run[column] : run[column] / bound;
}

function miss(run, { name, column, bound, isLeast }) {
  const value = run[column];
  if (value === null) return `no ${name} is logged`;
  // Rounded, a near miss could look like the limit itself.
  const shown = figure(value) === figure(bound) ? exact(value) : figure(value);
  if (isLeast) return value < bound && `${shown} ${name}, under ${exact(bound)}`;
  return value > bound && `p99 ${name} is ${shown} ms, over ${exact(bound)} ms`;
}

function fleet(run, { column, amount }) {
  const copies = amount / run[column];
  const systems = Math.max(1, Math.ceil(settled(copies)));
  const accelerators = systems * run.accelerator_count;
  return {
    run,
    systems,
    accelerators,
    proRata: settled(copies * run.accelerator_count),
    capacity: systems * run[column],
    memory: run.accelerator_memory_gb === null ? null : accelerators * run.accelerator_memory_gb,
  };
}

/**
 * `runs` come best first, and `load` is an `amount` of a `column`. Each accelerator has the run within the budget whose
 * whole systems have the fewest accelerators, or else the run that is nearest to the budget.
 */
export function sized(runs, load, budget) {
  const fleets = runs.map((run) => ({
    ...fleet(run, load),
    misses: budget.map((limit) => miss(run, limit)).filter(Boolean),
  }));
  const fewestFirst = sortedBy(
    sortedBy(fleets, (row) => row.proRata),
    (row) => row.accelerators,
  );
  const nearestFirst = sortedBy(fewestFirst, ({ run }) => highest([1, ...budget.map((limit) => excess(run, limit))]));
  return firstOfEach(nearestFirst, ({ run }) => run.accelerator);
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
