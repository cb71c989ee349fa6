// Runs as the points of a chart: each accelerator's colour, symbol and name.

import { resultAddress } from "../base/address.js";
import { data } from "../base/data.js";
import { firstOfEach } from "../base/lists.js";
import { tipOf } from "../parts/figures.js";
import { acceleratorText, colourOf } from "../parts/names.js";

export const briefName = (run) =>
  (run.accelerator !== "mixed" && data.accelerators.get(run.accelerator)?.accelerator_short_name) ||
  acceleratorText(run);

/** A point that opens the source of the run's `column`. `figures` are lines of its tip. */
export const pointOf = (run, x, y, column, ...figures) => ({
  x,
  y,
  colour: colourOf(run.accelerator),
  href: resultAddress(run, column),
  tip: tipOf(run, ...figures),
  isInDoubt: Boolean(run.caveats),
});

/** Gives each accelerator of these runs a symbol, and its first run a label. `point` is otherwise as `pointOf`. */
export function byAccelerator(runs) {
  const labelled = firstOfEach(runs, acceleratorText);
  const names = labelled.map(acceleratorText);
  const point = (run, ...rest) => ({
    ...pointOf(run, ...rest),
    symbol: names.indexOf(acceleratorText(run)),
    label: labelled.includes(run) && briefName(run),
  });
  const legend = labelled.map((run, symbol) => ({ text: names[symbol], colour: colourOf(run.accelerator), symbol }));
  return { point, labelled, legend };
}
