// Telling apart lanes that go by one name, since their scores can't be compared.

import { data } from "../base/data.js";
import { distinct, groups, once, sortedBy } from "../base/lists.js";
import { laneText } from "./names.js";

const lanesByName = once(() => groups([...data.lanes.values()], laneText));

const partsOfId = (lane) => lane.lane_id.split("/");

/** As `laneText`, with the parts of its id that set the lane apart from others of that name, as in "(scheduled rate)". */
export function ownLaneText(lane) {
  const namesakes = lanesByName().get(laneText(lane)).map(partsOfId);
  const telling = partsOfId(lane).filter((part, index) => namesakes.some((other) => other[index] !== part));
  return telling.length ? `${laneText(lane)} (${distinct(telling).join(", ").replaceAll("_", " ")})` : laneText(lane);
}

export const byLane = (results) => sortedBy(results, (run) => ownLaneText(run.lane));
