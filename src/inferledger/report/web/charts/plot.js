// Drawing points and lines in SVG. Each point is a link to the source of its figure.

import { shape } from "../base/dom.js";
import { axes, scale } from "./axes.js";
import { labels } from "./labels.js";

/** A circle, a square, a triangle, a diamond, a triangle on its tip and a cross, for where colours are not enough. */
const SYMBOLS = [
  "M-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0Z",
  "M-4.5-4.5h9v9h-9Z",
  "M0-6.5L6 4.5H-6Z",
  "M0-6.5L6.5 0L0 6.5L-6.5 0Z",
  "M0 6.5L6-4.5H-6Z",
  "M-2.2-6h4.4v3.8H6v4.4H2.2V6h-4.4V2.2H-6v-4.4h3.8Z",
];
const DASHES = [null, "7 4", "2 3"];

/** The sign of a point or of an entry in the legend. */
export function symbolAt(x, y, { colour, symbol = 0, isInDoubt, isMinor }) {
  return shape("path", {
    class: isInDoubt ? "point in-doubt" : "point",
    d: SYMBOLS[symbol % SYMBOLS.length],
    transform: `translate(${x} ${y})${isMinor ? " scale(0.6)" : ""}`,
    style: `--colour: ${colour}`,
  });
}

/** Only labelled points are stops for the Tab key. The tables have every figure. */
function linkedPoint(point) {
  const { href, tip, label } = point;
  const attributes = { href, "data-tip": tip, "aria-label": tip, tabindex: label ? 0 : -1 };
  return shape("a", attributes, symbolAt(point.cx, point.cy, point));
}

function upright(position, text, frame, tip) {
  return [
    shape("line", { class: "guide", x1: position, x2: position, y1: frame.top, y2: frame.bottom }),
    shape("text", { class: "mark", x: position, y: frame.top - 5, "text-anchor": "middle", "data-tip": tip }, text),
  ];
}

/** With `step: "after"` a value holds until the next point, and with "before" it holds since the one before. */
function cornersOf({ points, step }, x, y) {
  const corners = points.map((point) => [x.place(point.x), y.place(point.y)]);
  if (!step) return corners;
  return corners.flatMap(([across, down], index) => {
    if (!index) return [[across, down]];
    const [earlierAcross, earlierDown] = corners[index - 1];
    return [step === "after" ? [across, earlierDown] : [earlierAcross, down], [across, down]];
  });
}

function stroke({ colour, dash = 0 }, corners) {
  return shape("polyline", {
    class: colour ? "series" : "guide",
    style: colour && `--colour: ${colour}`,
    "stroke-dasharray": DASHES[dash % DASHES.length],
    points: corners.join(" "),
  });
}

/**
 * `x` and `y` are axes, as axes.js describes them.
 * - A point has x, y, colour, href and tip. It may have a label, a `symbol` (0, 1, 2, ...), isInDoubt and isMinor.
 *   Earlier points are labelled first and drawn on top. To label a line, label its last point.
 * - A line has `points`, and a `colour` unless it is only a guide. It may have a `step` and a `dash` (0, 1 or 2).
 * - A mark is an upright line at its `x`, with a short `text` above it and a `tip`.
 */
export function plot({ points, lines = [], marks = [], x: xAxis, y: yAxis }, width, height) {
  const frame = { left: 50, right: width - 18, top: 38, bottom: height - 50 };
  const along = (name) => points.map((point) => point[name]);
  const x = scale(xAxis, [...along("x"), ...marks.map((mark) => mark.x)], frame.left, frame.right);
  const y = scale(yAxis, along("y"), frame.bottom, frame.top);
  const placed = points.map((point) => ({ ...point, cx: x.place(point.x), cy: y.place(point.y) }));
  const paths = lines.map((line) => cornersOf(line, x, y));
  return shape(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, role: "group", "aria-label": `${y.title} against ${x.title}` },
    axes(x, y, frame),
    xAxis.limit != null && upright(x.place(xAxis.limit), "limit", frame),
    marks.map((mark) => upright(x.place(mark.x), mark.text, frame, mark.tip)),
    lines.map((line, index) => stroke(line, paths[index])),
    labels(placed, paths, { ...frame, right: width, top: frame.top - (marks.length || xAxis.limit != null ? 2 : 20) }),
    placed.map(linkedPoint).reverse(),
  );
}
