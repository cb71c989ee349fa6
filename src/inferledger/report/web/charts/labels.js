// Measuring text, and finding room for a label beside its point.

import { element, shape } from "../base/dom.js";
import { once } from "../base/lists.js";

const LINE_HEIGHT = 14;
const POINT_RADIUS = 6;
/** A pointer that comes this near to a point seems to end there. */
const POINTER_REACH = 4;
const LONGEST_LABEL = 44;

/** How far from its point a label may stand. Beyond the first distance, a line leads to it. */
const DISTANCES = [9, 22, 38, 58, 84];
// prettier-ignore
const DIRECTIONS = [[1, 0], [0, -1], [-1, 0], [0.7, -0.7], [-0.7, -0.7], [0, 1], [0.7, 0.7], [-0.7, 0.7]];

const ruler = once(() => element("canvas").getContext("2d"));
const typeface = once(() => getComputedStyle(document.body).fontFamily);

export function textWidth(text, size = 11.5, weight = 500) {
  ruler().font = `${weight} ${size}px ${typeface()}`;
  return ruler().measureText(text).width;
}

const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
const around = ([x, y], reach) => ({ left: x - reach, right: x + reach, top: y - reach, bottom: y + reach });

/** Small boxes along a line through these corners. */
function along(corners) {
  return corners.slice(1).flatMap(([x2, y2], index) => {
    const [x1, y1] = corners[index];
    const count = Math.ceil(Math.hypot(x2 - x1, y2 - y1) / 4);
    const at = (share) => around([x1 + (x2 - x1) * share, y1 + (y2 - y1) * share], 1);
    return Array.from({ length: count }, (_, step) => at(step / count));
  });
}

function spotsAround({ cx, cy }, width, distance) {
  return DIRECTIONS.map(([across, down]) => {
    const [x, y] = [cx + across * distance, cy + down * distance];
    const left = x + ((Math.sign(across) - 1) * width) / 2;
    const top = y + ((Math.sign(down) - 1) * LINE_HEIGHT) / 2;
    const anchor = ["end", "middle", "start"][Math.sign(across) + 1];
    return { x, y, left, right: left + width, top, bottom: top + LINE_HEIGHT, anchor, distance };
  });
}

/**
 * Each label takes the nearest free place, clear of the lines where it can be. Where there is none, the legend has to
 * serve. `paths` are the corners of each line, and `room` is the box that the labels stay in.
 */
export function labels(points, paths, room) {
  const taken = points.map(({ cx, cy }) => around([cx, cy], POINT_RADIUS));
  const strokes = paths.flatMap(along);
  const isInside = (box) =>
    box.left >= room.left && box.right <= room.right && box.top >= room.top && box.bottom <= room.bottom;
  const isClearOf = (boxes) => (spot) => !boxes.some((box) => overlap(spot, box));
  const placed = [];
  for (const point of points.filter(({ label }) => label)) {
    const text = point.label.length > LONGEST_LABEL ? `${point.label.slice(0, LONGEST_LABEL - 1)}…` : point.label;
    const spots = DISTANCES.flatMap((distance) => spotsAround(point, textWidth(text) + 2, distance));
    const pointerTo = ({ x, y }) =>
      along([
        [point.cx, point.cy],
        [x, y],
      ]);
    const crossesNoLabel = (spot) => pointerTo(spot).every(isClearOf(taken.slice(points.length)));
    const inTheWay = points
      .map(({ cx, cy }) => around([cx, cy], POINTER_REACH))
      .filter((box) => !overlap(box, around([point.cx, point.cy], 1)));
    const crossesNoPoint = (spot) => pointerTo(spot).every(isClearOf(inTheWay));
    const free = spots.filter(isInside).filter(isClearOf(taken)).filter(crossesNoLabel).filter(crossesNoPoint);
    const spot = free.filter(({ distance }) => distance <= DISTANCES[1]).find(isClearOf(strokes)) ?? free[0];
    if (!spot) continue;
    taken.push(spot);
    if (spot.distance > DISTANCES[0]) {
      placed.push(shape("line", { class: "pointer", x1: point.cx, y1: point.cy, x2: spot.x, y2: spot.y }));
    }
    placed.push(shape("text", { class: "label", x: spot.x, y: spot.bottom - 3, "text-anchor": spot.anchor }, text));
  }
  return placed;
}
