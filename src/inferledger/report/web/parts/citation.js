// The footnote for quoting a leaderboard, as report/footnotes.py words it. A result's is among its details.

import { block } from "../base/data.js";

/** `run` is any result of the round's lane. */
export async function laneFootnote(run, among) {
  const { lanes } = await block("footnotes");
  return lanes.find((lane) => lane.round === run.round && lane.lane_id === run.lane_id && lane.among === among)
    .footnote;
}
