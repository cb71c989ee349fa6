// A model's curves as steps. Nothing is known between two points, so no line slopes.

import { exact } from "../base/format.js";
import { alphabetical, distinct, lowest, sortedBy } from "../base/lists.js";
import { chart } from "../charts/chart.js";
import { FIGURES, SPEED, figureText, pointAddress, pointText, pointsCredit } from "../parts/curve-points.js";
import { nothing } from "../parts/layout.js";
import { organizationOf } from "../parts/names.js";

/** Curves often share an accelerator, so each has a colour of its own. Seven don't come round with the six symbols. */
const COLOURS = ["#2f7ed8", "#e07b1a", "#22a06b", "#d6478a", "#8c63d9", "#17a2b8", "#a88b1c"];

/** The choices for the horizontal axis, by their name in the address. */
export const ACROSS = {
  speed: { column: SPEED, title: "tokens/s per user", isMoreBetter: true },
  ttft: { column: "ttft_p90_ms", title: "time to first token (p90), ms", log: "auto" },
  users: { column: "concurrency", title: "users at once", log: "auto" },
};

/** The points that no other of the curve beats on both axes, from left to right. The steps join only these. */
function unbeaten(points, { column, isMoreBetter }, height) {
  const kept = [];
  for (const point of sortedBy(points, (each) => each[column], isMoreBetter ? -1 : 1))
    if (!kept.length || point[height] > kept.at(-1)[height]) kept.push(point);
  return isMoreBetter ? kept.reverse() : kept;
}

function tipOf(point, columns) {
  const figures = distinct(columns).filter((column) => point[column] !== null);
  const line = (column) => `${FIGURES[column][0]}: ${figureText(point[column])} ${FIGURES[column][1]}`;
  return [pointText(point), point.system_label, ...figures.map(line), ...point.cautions].join("\n");
}

/** `points` compare with each other. `bests` are the table's rows, which get the labels. */
export function curvesChart(points, bests, { across, height, heightTitle, speed, isLog }, block) {
  const { axes } = block;
  const drawable = points.filter((point) => point[across.column] !== null && point[height] !== null);
  if (!drawable.length) return nothing("No point has both of these figures.");
  const [{ model, comparison, interactivity_basis: basis }] = points;
  const curveIds = alphabetical(distinct(points.map((point) => point.curve_id)));
  const look = ({ curve_id: id }) => ({
    colour: COLOURS[curveIds.indexOf(id) % COLOURS.length],
    symbol: curveIds.indexOf(id),
  });
  const isTooSlow = (point) => speed !== null && point[SPEED] < speed;
  const drawn = (point) => ({
    ...look(point),
    x: point[across.column],
    y: point[height],
    href: pointAddress(point, height),
    tip: tipOf(point, ["concurrency", SPEED, height, across.column]),
    label: bests.includes(point) && pointText(point),
    isInDoubt: Boolean(point.caveats),
    isMinor: isTooSlow(point),
  });
  const curves = curveIds.map((id) => drawable.filter((point) => point.curve_id === id)).filter((own) => own.length);
  const isOfSpeed = across.column === SPEED;
  const steps = (own) => {
    const corners = unbeaten(own, across, height).map(drawn);
    const [{ colour, y }] = corners;
    if (!isOfSpeed) return { colour, points: corners, step: "after" };
    // A point also serves those who need less speed, so the first step reaches back to the line of what they need.
    const start = { x: lowest([speed, ...own.map((point) => point[SPEED])]), y };
    return { colour, points: [start, ...corners], step: "before" };
  };
  const undrawn = points.length - drawable.length;
  const drawing = {
    isWide: true,
    points: sortedBy(drawable, (point) => (bests.includes(point) ? bests.indexOf(point) : null)).map(drawn),
    lines: curves.map(steps),
    marks: isOfSpeed && speed !== null ? [{ x: speed, text: `you need ${exact(speed)}` }] : [],
    x: { title: isOfSpeed ? `${across.title} (${axes[basis].name})` : across.title, log: across.log },
    y: { title: heightTitle, log: isLog },
    legend: curves.map(([first]) => ({ ...look(first), text: `${organizationOf(first)}, ${first.system_label}` })),
    notes: [
      "The steps join the points that no other of their curve beats on both axes.",
      drawable.some(isTooSlow) && `Small points give a user less than ${exact(speed)} tokens/s.`,
      undrawn > 0 && `${undrawn} of ${points.length} points lack one of these figures, and are not drawn.`,
    ].filter(Boolean),
  };
  const title = `${model}: ${heightTitle} against ${across.title}`;
  return chart(drawing, { title, subtitle: `${comparison}. ${axes[basis].meaning}`, ...pointsCredit(drawable, block) });
}
