// Runs as a list of bars, which can be saved like any other chart.

import { resultAddress } from "../base/address.js";
import { element, shape } from "../base/dom.js";
import { figure } from "../base/format.js";
import { highest } from "../base/lists.js";
import { badges, caveatSign, meter, nameOrCpu, number, tipOf } from "../parts/figures.js";
import { acceleratorText, colourOf } from "../parts/names.js";
import { textWidth } from "./labels.js";
import { saveButtons } from "./picture.js";

const ROW_HEIGHT = 28;
const ROOM_FOR_FIGURE = 80;

function barPicture(runs, column, shareOf, width) {
  const left = highest(runs.map((run) => textWidth(acceleratorText(run)))) + 16;
  const row = (run, index) => {
    const top = index * ROW_HEIGHT;
    const length = Math.max(shareOf(run) * (width - left - ROOM_FOR_FIGURE), 2);
    const look = { class: run.caveats ? "point in-doubt" : "point", style: `--colour: ${colourOf(run.accelerator)}` };
    return [
      shape("text", { class: "label", x: left - 10, y: top + 14, "text-anchor": "end" }, acceleratorText(run)),
      shape("rect", { ...look, x: left, y: top, width: length, height: 20, rx: 3 }),
      shape("text", { class: "label", x: left + length + 8, y: top + 14 }, figure(run[column])),
    ];
  };
  return shape("svg", { viewBox: `0 0 ${width} ${runs.length * ROW_HEIGHT}` }, runs.map(row));
}

/** `shareOf` gives a run's bar, from 0 to 1. `caption` is as picture.js takes it. */
export function bars(runs, column, shareOf, caption) {
  const bar = (run) =>
    element(
      "li",
      {},
      element("span.who", {}, nameOrCpu(run), " ", badges(run)),
      element("span.amount", {}, caveatSign(run), number(run, column)),
      element(
        "a",
        { href: resultAddress(run, column), tabindex: -1, "aria-hidden": "true", "data-tip": tipOf(run) },
        meter(run, shareOf(run)),
      ),
    );
  const notes = runs.some((run) => run.caveats) ? ["A hollow bar has a caveat."] : [];
  return [
    element("ol.bars", {}, runs.map(bar)),
    saveButtons({ ...caption, notes }, (width) => barPicture(runs, column, shareOf, width)),
  ];
}
