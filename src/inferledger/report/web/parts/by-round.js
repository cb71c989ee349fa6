// Tables with a column for each round, and the names of what they follow.

import { data } from "../base/data.js";
import { highest, lowest } from "../base/lists.js";
import { badges, caveatSign, meritOf, meter, number, remarks, tipOf } from "./figures.js";
import { modelText } from "./names.js";

/** The model, with its data set where a benchmark has had several. */
export const taskText = (run) => [modelText(run.lane), run.workload].filter(Boolean).join(" on ");

export const meritValue = (run) => run[meritOf(run)];

/** How fast a run is beside the best of `runs`, from 0 to 1, whether their figure is a rate or a latency. */
export function shareOfBest(run, runs, column = meritOf(run)) {
  const values = runs.map((each) => each[column]);
  return run.higher_is_better ? run[column] / highest(values) : lowest(values) / run[column];
}

/** For `rows` that are lists of runs, at most one of each round. A run's bar sets it against `rivalsOf` its row. */
export function roundColumns(rows, rivalsOf) {
  const column = (round) => {
    const runIn = (runs) => runs.find((run) => run.round === round);
    const cell = (runs) => {
      const run = runIn(runs);
      const figure = number(run, meritOf(run));
      figure.dataset.tip = tipOf(run);
      return [caveatSign(run), figure, meter(run, shareOfBest(run, rivalsOf(runs))), remarks(badges(run))];
    };
    return rows.some(runIn) && { label: round, kind: "number", value: runIn, cell };
  };
  return [...data.rounds.keys()].map(column);
}
