// The ratios of two accelerators, lane by lane: their scale in the Compare view's table, and as a picture to save.

import { shape } from "../base/dom.js";
import { times } from "../base/format.js";
import { highest } from "../base/lists.js";
import { colourOf, laneText } from "../parts/names.js";
import { creditOf } from "./credit.js";
import { textWidth } from "./labels.js";
import { saveButtons } from "./picture.js";
import { symbolAt } from "./plot.js";

const HEADING_HEIGHT = 26;
const ROW_HEIGHT = 36;
const ROOM_FOR_RATIO = 70;

/** Where a ratio lies, from 0 to 1. The scale is logarithmic, so that twice and half are as far from the middle. */
export function ratioScale(rows) {
  const distances = rows.flatMap((row) => [row.lowest, row.highest].map((ratio) => Math.abs(Math.log(ratio))));
  const reach = Math.max(0.1, highest(distances));
  return (ratio) => 0.5 + (0.46 * Math.log(ratio)) / reach;
}

export const leadersColour = (row) => colourOf((row.ratio >= 1 ? row.a : row.b).accelerator);
export const directions = (names) => `← ${names[1]} ahead · ${names[0]} ahead →`;

const labelOf = (row) => `${laneText(row.a.lane)}${row.cautions.length ? " *" : ""}`;
const sizesOf = ({ a, b }) => [a, b].map((run) => `${run.accelerator_count} in ${run.round}`).join(" against ");

function picture(rows, names, width) {
  const left = highest(rows.flatMap((row) => [labelOf(row), sizesOf(row)].map((text) => textWidth(text)))) + 16;
  const [shareOf, height] = [ratioScale(rows), HEADING_HEIGHT + rows.length * ROW_HEIGHT];
  const x = (ratio) => left + shareOf(ratio) * (width - left - ROOM_FOR_RATIO);
  const lane = (row, index) => {
    const y = HEADING_HEIGHT + (index + 0.5) * ROW_HEIGHT;
    const band = { x: x(row.lowest), y: y - 3, width: x(row.highest) - x(row.lowest), height: 6, rx: 3 };
    return [
      shape("text", { class: "label", x: 0, y: y - 2 }, labelOf(row)),
      shape("text", { x: 0, y: y + 11 }, sizesOf(row)),
      shape("rect", { ...band, class: "point", style: "--colour: var(--faint); opacity: 0.45" }),
      symbolAt(x(row.ratio), y, { colour: leadersColour(row), symbol: 0 }),
      shape("text", { class: "label", x: width, y: y + 4, "text-anchor": "end" }, times(row.ratio)),
    ];
  };
  return shape(
    "svg",
    { viewBox: `0 0 ${width} ${height}` },
    shape("text", { class: "axis-title", x: x(1), y: 12, "text-anchor": "middle" }, directions(names)),
    shape("line", { class: "guide", x1: x(1), x2: x(1), y1: HEADING_HEIGHT - 6, y2: height }),
    rows.map(lane),
  );
}

export function saveRatios(rows, names, title, whatARatioIs) {
  const cautioned = rows.filter((row) => row.cautions.length);
  const caption = {
    title,
    subtitle: `The best run of ${names[0]} (A) over that of ${names[1]} (B), in samples/s per accelerator†. Log scale.`,
    notes: [
      `Under each lane are the two runs' accelerators and rounds. A grey band spans every pair of runs. ${whatARatioIs}`,
      ...cautioned.map((row) => `* ${laneText(row.a.lane)}: ${row.cautions.join("; ")}.`),
    ],
    ...creditOf(rows.flatMap((row) => [row.a, row.b])),
  };
  return saveButtons(caption, (width) => picture(rows, names, width));
}
