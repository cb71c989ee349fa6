// What charts over the rounds share: their axis, and the marks and notes for rule changes and caveats.

import { data } from "../base/data.js";
import { distinct, groups } from "../base/lists.js";
import { doubtsOf, remarksOn } from "./credit.js";

/** The runs of a line of report/trends.py, oldest first. */
export const runsOf = (line) => line.rows.map((row) => data.results[row]);

/**
 * For a chart of `runs`, which lie on `lines`. `allRounds` are those of the trends' block: the axis has a place for
 * each, so that a round which the dataset lacks is a visible gap. `nameOf` names a run in the note on its caveat.
 */
export function overRounds(allRounds, lines, runs, nameOf) {
  const placeOf = (name) => allRounds.findIndex(({ round }) => round === name);
  const places = runs.map((run) => placeOf(run.round));
  const [first, last] = [Math.min(...places), Math.max(...places)];
  const ticks = Array.from({ length: last - first + 1 }, (_, index) => first + index);
  const lacked = ticks.filter((tick) => !allRounds[tick].is_held);

  const rules = groups(
    lines.flatMap((line) => line.rules),
    ([since]) => placeOf(since),
  );
  const marks = ticks
    .filter((tick) => rules.has(tick))
    .map((tick, index) => {
      const sentences = distinct(rules.get(tick).map(([, sentence]) => sentence));
      const tip = `Rules changed in ${allRounds[tick].round}. ${sentences.join(" ")}`;
      return { x: tick - 0.5, text: `(${index + 1})`, tip };
    });
  const notes = [
    ...marks.map(({ text, tip }) => `${text} ${tip}`),
    ...remarksOn(runs, doubtsOf, nameOf),
    lacked.length > 0 && `The dataset lacks ${lacked.map((tick) => allRounds[tick].round).join(", ")}.`,
  ];
  const x = {
    title: "round",
    ticks,
    text: (tick) => allRounds[tick].round,
    remark: (tick) => allRounds[tick].month,
    isFaint: (tick) => lacked.includes(tick),
  };
  return { placeOf, x, marks, notes: notes.filter(Boolean) };
}
