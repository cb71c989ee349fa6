// A chart as a view shows it: the drawing, its legend and notes, and the buttons that save it.

import { element, shape } from "../base/dom.js";
import { saveButtons } from "./picture.js";
import { plot, symbolAt } from "./plot.js";

const PICTURE_HEIGHT = 440;
const IN_DOUBT = { text: "Has a caveat", colour: "var(--quiet)", isInDoubt: true };

function sizeOnPage(isWide) {
  if (innerWidth < 600) return [330, 300];
  return isWide ? [Math.min(innerWidth - 90, 1190), 420] : [540, 330];
}

function legendItem(entry) {
  const sign = shape("svg", { viewBox: "0 0 14 14", "aria-hidden": "true" }, symbolAt(7, 7, entry));
  return element("li", { "data-term": entry.isInDoubt && "caveat" }, sign, entry.text);
}

/**
 * `drawing` is what plot.js takes: points, lines, marks and axes. It may also have:
 * - `legend`: entries with a text, a colour and a symbol. Hollow points get an entry by themselves.
 * - `notes`: sentences that stand under the chart.
 * - `isWide`, for a chart that has the page's whole width.
 *
 * `caption` is for the saved picture: its title, subtitle, source and footnote. credit.js makes the last two for results.
 */
export function chart(drawing, caption) {
  const { points, notes = [], isWide } = drawing;
  const legend = [...(drawing.legend ?? []), ...(points.some((point) => point.isInDoubt) ? [IN_DOUBT] : [])];
  return element(
    "div.chart",
    { class: isWide && "wide" },
    plot(drawing, ...sizeOnPage(isWide)),
    legend.length > 0 && element("ul.legend", {}, legend.map(legendItem)),
    notes.map((text) => element("p.note", {}, text)),
    saveButtons({ ...caption, legend, notes }, (width) => plot(drawing, width, PICTURE_HEIGHT)),
  );
}
