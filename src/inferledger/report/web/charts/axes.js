// A chart's scales, with their ticks and titles.

import { shape } from "../base/dom.js";
import { brief, exact } from "../base/format.js";
import { highest, lowest } from "../base/lists.js";
import { textWidth } from "./labels.js";

/** A linear scale flattens the values that are below this share of the highest. */
const FLATTENED_SHARE = 0.1;
const MOST_LOG_TICKS = 8;

/** About five round values that cover the range. */
function roundTicks(least, most) {
  const rough = (most - least || Math.abs(most) || 1) / 5;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 2.5, 5, 10].find((multiple) => multiple * power >= rough);
  const first = Math.floor(least / step);
  const count = Math.max(Math.ceil(most / step) - first, 1) + 1;
  return Array.from({ length: count }, (_, index) => (first + index) * step);
}

/** Powers of ten that cover the range, and values between them where there is room. */
function logTicks(least, most) {
  const first = Math.floor(Math.log10(least));
  const powers = Array.from({ length: Math.floor(Math.log10(most)) - first + 2 }, (_, index) => 10 ** (first + index));
  const covering = (multiples) => {
    const ticks = powers.flatMap((power) => multiples.map((multiple) => multiple * power));
    const start = Math.max(
      ticks.findLastIndex((tick) => tick <= least),
      0,
    );
    return ticks.slice(start, ticks.findIndex((tick) => tick > most) + 1);
  };
  const finer = [covering([1, 2, 5]), covering([1, 3])];
  return finer.find((ticks) => ticks.length <= MOST_LOG_TICKS) ?? covering([1]);
}

/** The range needs a log scale when a linear one would flatten a quarter of the values. */
function isLogarithmic(axis, values) {
  if (!axis.log || lowest(values) <= 0) return false;
  const floor = FLATTENED_SHARE * highest(values);
  return axis.log === true || values.filter((value) => value < floor).length >= values.length / 4;
}

/**
 * An axis has a `title`. It may have:
 * - `log`: true, or "auto" for a log scale where the range needs one. A value of 0 or less makes the scale linear.
 * - `fromZero: false`, for a linear scale that needn't start at 0.
 * - its own `ticks`, their `text`, a `remark` for under each, and `isFaint` for those to play down.
 * - a `limit` to mark.
 */
export function scale(axis, plotted, start, end) {
  const values = [...plotted, axis.limit].filter((value) => value != null);
  const isLog = isLogarithmic(axis, values);
  const covered = isLog || axis.fromZero === false ? values : [...values, 0];
  const ticks = axis.ticks ?? (isLog ? logTicks : roundTicks)(lowest(covered), highest(covered));
  const spread = isLog ? Math.log10 : (value) => value;
  const margin = axis.ticks && !isLog ? 0.35 : 0;
  const [least, most] = [spread(ticks[0]) - margin, spread(ticks.at(-1)) + margin];
  return {
    ...axis,
    ticks,
    place: (value) => start + ((spread(value) - least) / (most - least)) * (end - start),
    text: axis.text ?? (ticks.at(-1) >= 100_000 ? brief : exact),
    title: isLog ? `${axis.title}, log scale` : axis.title,
  };
}

/** Ticks that would touch each other take turns on two lines, and lose their remarks. */
function feet(x, frame) {
  const gap = lowest(x.ticks.slice(1).map((tick, index) => x.place(tick) - x.place(x.ticks[index])));
  const fits = (textOf) => x.ticks.every((tick) => textWidth(textOf(tick) ?? "") + 2 < gap);
  const isCrowded = !fits(x.text);
  const hasRemarks = x.remark && !isCrowded && fits(x.remark);
  const foot = (tick, line, text) => {
    const spot = { x: x.place(tick), y: frame.bottom + 17 + 13 * line, "text-anchor": "middle" };
    return text && shape("text", { class: x.isFaint?.(tick) && "faint", ...spot }, text);
  };
  return x.ticks.map((tick, index) => [
    foot(tick, isCrowded ? index % 2 : 0, x.text(tick)),
    hasRemarks && foot(tick, 1, x.remark(tick)),
  ]);
}

export function axes(x, y, frame) {
  const gridLine = (tick) => [
    shape("line", { class: "grid-line", x1: frame.left, x2: frame.right, y1: y.place(tick), y2: y.place(tick) }),
    shape("text", { x: frame.left - 8, y: y.place(tick) + 4, "text-anchor": "end" }, y.text(tick)),
  ];
  const corner = { x: frame.right, y: frame.bottom + 45, "text-anchor": "end" };
  return [
    y.ticks.map(gridLine),
    feet(x, frame),
    shape("text", { class: "axis-title", x: 0, y: 12 }, `↑ ${y.title}`),
    shape("text", { class: "axis-title", ...corner }, `${x.title} →`),
  ];
}
