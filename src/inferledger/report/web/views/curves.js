// What each system serves at a speed per user, from MLPerf Endpoints. It answers as `inferledger curves` does.

import { current, go, note, requireChoice } from "../base/address.js";
import { element, replace } from "../base/dom.js";
import { capitalized, counted, exact, shellWord, typedNumber } from "../base/format.js";
import { firstOfEach, sortedBy } from "../base/lists.js";
import { FIGURES, SPEED, cautionLines, curvesBlock, pointFigure, pointText } from "../parts/curve-points.js";
import { caveatSign, remarks } from "../parts/figures.js";
import {
  aside,
  card,
  commandLine,
  controls,
  heading,
  keptInput,
  keptToggle,
  nothing,
  notice,
  select,
} from "../parts/layout.js";
import { table } from "../parts/table.js";
import { ACROSS, curvesChart } from "./curves-chart.js";

const HEIGHTS = { total: "tokens/s in total", accelerator: "tokens/s per accelerator†", kw: "tokens/s per kW" };
const curveOf = (point) => point.curve_id;

/** The block has the points by their total, which also settles ties and orders those that lack the figure. */
function choose(points, { height, speed }) {
  const fastEnough = points.filter((point) => speed === null || point[SPEED] >= speed);
  const bests = firstOfEach(
    sortedBy(fastEnough, (point) => point[height], -1),
    curveOf,
  );
  const fastest = firstOfEach(
    sortedBy(points, (point) => point[SPEED], -1),
    curveOf,
  );
  return { bests, misses: fastest.filter((point) => !bests.some((best) => curveOf(best) === curveOf(point))) };
}

function pointsTable(points, main, { orders }, options) {
  const who = (point) => [element("b", {}, pointText(point)), remarks(point.system_label), cautionLines(point)];
  const figureColumn = (column) => ({
    key: column,
    label: FIGURES[column][0],
    unit: FIGURES[column][1],
    kind: column === main ? "number main" : "number",
    value: (point) => point[column],
    cell: (point) => pointFigure(point, column),
  });
  const columns = ["concurrency", SPEED, ...Object.values(orders), "ttft_p90_ms"].map(figureColumn);
  return table([{ label: "System", kind: "name", cell: who }, ...columns], points, options);
}

function verdict({ bests: [best], misses: [nearest] }, { height, heightTitle, speed }) {
  const named = (point) => [
    caveatSign(point),
    pointText(point),
    point.availability !== "available" && " (not Available)",
  ];
  const fastEnough = speed !== null && `at least ${exact(speed)} tokens/s per user`;
  if (!best) {
    const fastest = nearest[SPEED] !== null && [
      " The fastest has ",
      pointFigure(nearest, SPEED),
      ", on ",
      named(nearest),
      ".",
    ];
    return [`No measured point has ${fastEnough}.`, fastest];
  }
  if (best[height] === null)
    return `No point${fastEnough ? ` with ${fastEnough}` : ""} has a figure in ${heightTitle}.`;
  return [
    fastEnough ? `With ${fastEnough}, the most is ` : "At any speed, the most is ",
    element("b", {}, pointFigure(best, height)),
    ` ${heightTitle}, on `,
    named(best),
    ` at ${counted(best.concurrency, "user")}.`,
  ];
}

/** The answer for curves that compare. `suffix` tells its parts from those of the model's other comparisons. */
function comparison(points, suffix, asked, curves) {
  const chosen = choose(points, asked);
  const { bests, misses } = chosen;
  const [first] = points;
  const within = asked.isSplit && ` That is among the curves of ${first.comparison}.`;
  const about = curves.axes[first.interactivity_basis].meaning;
  return [
    element("p.verdict", { id: `verdict${suffix}`, role: "status" }, verdict(chosen, asked), within),
    card({ id: `steps${suffix}`, title: first.comparison, about }, curvesChart(points, bests, asked, curves)),
    bests.length > 0 &&
      card(
        { id: `bests${suffix}`, title: `Each curve's best point${asked.speed === null ? "" : " that is fast enough"}` },
        pointsTable(bests, asked.height, curves, { id: `bests${suffix}`, order: `Most ${asked.heightTitle} first` }),
      ),
    misses.length > 0 &&
      card(
        { id: `misses${suffix}`, title: "No measured point is that fast", about: "This is each curve's fastest." },
        pointsTable(misses, SPEED, curves, { id: `misses${suffix}` }),
      ),
  ];
}

function answer({ model, comparisons }, { x, y }, speed, curves) {
  const asked = {
    across: ACROSS[x],
    height: curves.orders[y],
    heightTitle: HEIGHTS[y],
    speed,
    isSplit: comparisons.length > 1,
    isLog: current().log === "yes",
  };
  const paced = curves.points.filter((point) => point.model === model && point.is_paced);
  const kinds = comparisons.map((name) => paced.filter((point) => point.comparison === name));
  const options = [speed !== null && `--min-tokens-per-user ${speed}`, y !== "total" && `--by ${y}`];
  return [
    curves.source.notes.map((text) => notice(text)),
    asked.isSplit && notice(curves.notes.split),
    kinds.map((points, index) => points.length > 0 && comparison(points, index ? `-${index + 1}` : "", asked, curves)),
    paced.length === 0 && nothing("No curve of this model has a point with users."),
    aside(curves.notes.assumptions),
    commandLine(["curves --model", shellWord(model), ...options].filter(Boolean).join(" ")),
  ];
}

export async function curves(settings) {
  const block = await curvesBlock();
  const models = block.models.map(({ model }) => model);
  requireChoice(settings, "model", models);
  requireChoice(settings, "x", Object.keys(ACROSS), "This view");
  requireChoice(settings, "y", Object.keys(block.orders), "This view");
  const { model = models[0], x = "speed", y = "total" } = settings;
  const holder = element("div");

  // A shared address must name its model, since the likeliest one changes with the release.
  const choice = (name, label, options, chosen) =>
    select(name, label, options, chosen, (value) => go({ model, [name]: value }));
  const onChange = () => {
    note({ model });
    draw();
  };
  const fields = controls(
    choice("model", "Model", models, model),
    keptInput("speed", "Tokens/s that each user needs", { inputmode: "decimal", placeholder: "any" }, onChange),
    choice(
      "y",
      "Vertical axis, and the order",
      Object.entries(HEIGHTS).map(([name, title]) => [name, capitalized(title)]),
      y,
    ),
    choice(
      "x",
      "Horizontal axis",
      Object.entries(ACROSS).map(([name, { title }]) => [name, capitalized(title)]),
      x,
    ),
    keptToggle("log", "Log scale", onChange),
  );

  function draw() {
    const speed = typedNumber(current().speed ?? "");
    const isValid = speed === null || (speed > 0 && speed < Infinity);
    const complaint = "Give the tokens/s that each user needs as a number above 0, such as 50 or 12.5.";
    fields.querySelector("#speed").setAttribute("aria-invalid", !isValid);
    replace(
      holder,
      isValid
        ? answer(block.models[models.indexOf(model)], { x, y }, speed, block)
        : nothing(element("span.worse", { role: "alert" }, complaint)),
    );
  }

  draw();
  const below = ["The more users a system serves at once, the slower each one's answer.", remarks(block.notes.review)];
  const body = [heading({ above: ["MLPerf Endpoints"], title: `Curves of ${model}`, below }), fields, holder];
  return { title: `Curves of ${model}`, body, tab: "curves" };
}
