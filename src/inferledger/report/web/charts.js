// Each chart is a function from rows to a drawing: {traces, layout}, or {empty} with the reason.

const MOST_BARS = 15;
const SYMBOLS = [["circle", "●"], ["square", "■"], ["diamond", "◆"], ["triangle-up", "▲"], ["triangle-down", "▼"], ["star", "★"]];

const themed = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
const rateOf = (run) => run.samples_per_second_per_accelerator;
const isByScore = (run) => run.scenario.endsWith("Stream");

/** An accelerator has one colour and symbol on all of a lane's charts. */
function marksOf(runs) {
  const colours = themed("series").split(/\s+/);
  return new Map(
    distinct(runs.map(acceleratorOf)).map((name, index) => {
      const [symbol, glyph] = SYMBOLS[Math.floor(index / colours.length) % SYMBOLS.length];
      return [name, { color: colours[index % colours.length], symbol, glyph }];
    }),
  );
}

/** `figures` is a line, or several. */
function tooltip(run, figures) {
  const lines = [`${run.round}${statusOf(run)}, ${run.organization}`, systemOf(run), sizeOf(run), figures].flat();
  if (run.derived_from_scenario) lines.push(`derived from a ${run.derived_from_scenario} run`);
  return lines.map((text) => label(text, 42)).join("<br>");
}

function series(runs, marks, x, y, describe, mode = "markers") {
  const { color, symbol } = marks.get(acceleratorOf(runs[0]));
  return {
    runs,
    type: "scatter",
    mode,
    x: runs.map(x),
    y: runs.map(y),
    hovertext: runs.map((run) => tooltip(run, describe(run))),
    marker: { color, symbol, size: 10, opacity: 0.85, line: { color: themed("card"), width: 1 } },
    line: { color, width: 1.5 },
    cliponaxis: false,
  };
}

const scatter = (runs, marks, ...rest) => [...groups(runs, acceleratorOf).values()].map((same) => series(same, marks, ...rest));
const guide = (place) => ({ type: "line", layer: "below", line: { color: themed("quiet"), width: 1, dash: "dot" }, ...place });
const titled = (text, more) => ({ title: { text: label(text), standoff: 8 }, ...more });
const rateText = (run) => `${figure(rateOf(run))} samples/s per accelerator†`;
const scoreText = (run) => `${figure(run.score)} ${run.score_unit}`;

function rankingChart(runs, marks) {
  const byScore = runs.length > 0 && isByScore(runs[0]);
  const rated = runs.filter((run) => (byScore ? run.accelerator && run.accelerator !== "mixed" : rateOf(run) !== null));
  const all = [...groups(rated, (run) => run.accelerator).values()].map(([first]) => first);
  if (!all.length) return { empty: "No run here has a figure for one kind of accelerator." };
  const best = all.slice(0, MOST_BARS);
  const values = best.map((run) => (byScore ? run.score : rateOf(run)));
  const basis = byScore
    ? `The whole system's score. ${best[0].higher_is_better ? "Higher" : "Lower"} is better.`
    : "Measured samples/s ÷ the number of accelerators†. Longer answers don't raise it.";
  const room = Math.floor(Math.min(find("main").clientWidth, 480) / 7.5);
  const caption = (run) => `${statusOf(run)} ${run.accelerator} · ${run.organization}, ${run.accelerator_count ?? "?"}×`.trim();
  const bars = {
    runs: best,
    type: "bar",
    orientation: "h",
    width: 0.4,
    x: values,
    y: best.map((_, index) => index),
    text: values.map(figure),
    textposition: "outside",
    constraintext: "none",
    cliponaxis: false,
    hovertext: best.map((run) => tooltip(run, byScore ? scoreText(run) : rateText(run))),
    marker: { color: best.map((run) => marks.get(acceleratorOf(run)).color) },
  };
  return {
    basis: basis + (all.length > best.length ? ` The first ${best.length} of ${all.length}.` : ""),
    traces: [bars],
    layout: {
      height: 60 + best.length * Math.max(38, Math.min(64, 270 / best.length)),
      margin: { l: 4, r: 10, t: 4, b: 40 },
      xaxis: titled(byScore ? best[0].score_unit : "samples/s per accelerator†", { range: [0, Math.max(...values) * 1.2], fixedrange: true }),
      yaxis: { visible: false, range: [best.length - 0.6, -0.75], fixedrange: true },
      annotations: best.map((run, index) => ({
        x: 0, y: index - 0.19, xanchor: "left", yanchor: "bottom", showarrow: false, text: label(caption(run), room),
      })),
    },
  };
}

function tokensChart(runs, marks) {
  const tokensOf = (run) => run.tokens_per_second_per_accelerator;
  const shown = runs.filter((run) => rateOf(run) !== null && tokensOf(run) !== null);
  if (!shown.length) return {};
  const lengths = shown.map((run) => run.measured_tokens_per_sample).sort((a, b) => a - b);
  const median = (lengths[(lengths.length - 1) >> 1] + lengths[lengths.length >> 1]) / 2;
  const most = Math.max(...shown.map(rateOf));
  const describe = (run) => [
    rateText(run),
    `${figure(tokensOf(run))} tokens/s per accelerator†`,
    `${figure(run.measured_tokens_per_sample)} tokens per sample†`,
  ];
  return {
    traces: scatter(shown, marks, rateOf, tokensOf, describe),
    layout: {
      height: distinct(shown.map(acceleratorOf)).length > 9 ? 420 : 290,
      xaxis: titled("samples/s per accelerator†", { rangemode: "tozero" }),
      yaxis: titled("tokens/s per accelerator†", { rangemode: "tozero" }),
      shapes: [guide({ x0: 0, y0: 0, x1: most, y1: most * median })],
    },
  };
}

function latencyChart(runs, marks, metric) {
  const latencyOf = (run) => run[`${metric}_p99_ms`];
  const shown = runs.filter((run) => rateOf(run) !== null && latencyOf(run) !== null);
  if (!shown.length) return {};
  const name = `p99 ${metric.toUpperCase()}`;
  const limits = distinct(shown.map((run) => run[`${metric}_limit_ms`]));
  const limit = limits.length === 1 ? limits.filter(Boolean) : [];
  return {
    traces: scatter(shown, marks, latencyOf, rateOf, (run) => [rateText(run), `${name} ${figure(latencyOf(run))} ms`]),
    layout: {
      xaxis: titled(`${name}, ms`, { rangemode: "tozero" }),
      yaxis: titled("samples/s per accelerator†", { rangemode: "tozero" }),
      shapes: limit.map((x) => guide({ x0: x, x1: x, yref: "paper", y0: 0, y1: 1 })),
      annotations: limit.map((x) => ({ x, yref: "paper", y: 1, xanchor: "right", yanchor: "top", showarrow: false, text: "limit" })),
    },
  };
}

function scalingChart(pairs, marks) {
  if (!pairs.length) return { empty: "No submitter has two sizes of one system in this lane." };
  const countOf = (run) => run.accelerator_count;
  const traces = [...groups(pairs, (pair) => pair.base).entries()].map(([base, larger]) => {
    const efficiency = new Map([[base, 1], ...larger.map((pair) => [pair.run, pair.samples_efficiency])]);
    const runs = [...efficiency.keys()].sort((a, b) => countOf(a) - countOf(b));
    const describe = (run) => (run === base ? "the base" : `${percent(efficiency.get(run))} of linear from ${countOf(base)}†`);
    return series(runs, marks, countOf, (run) => efficiency.get(run), describe, "lines+markers");
  });
  const values = traces.flatMap((trace) => trace.y);
  const ticks = distinct(traces.flatMap((trace) => trace.x)).sort((a, b) => a - b);
  const spaced = ticks.reduce((kept, tick) => (kept.length && tick < kept.at(-1) * 1.4 ? kept : [...kept, tick]), []);
  return {
    traces,
    layout: {
      xaxis: titled("accelerators", { type: "log", tickvals: spaced }),
      yaxis: titled("efficiency†", { tickformat: ".0%", range: [Math.min(0.92, ...values) - 0.02, Math.max(...values) + 0.02] }),
      shapes: [guide({ xref: "paper", x0: 0, x1: 1, y0: 1, y1: 1 })],
    },
  };
}

function progressChart(all, marks) {
  if (!all.length) return { empty: "No organization has the same accelerator and count in two rounds of this lane." };
  const rated = all.filter(({ base, run }) => rateOf(base) !== null && rateOf(run) !== null);
  const byScore = !rated.length;
  const pairs = byScore ? all.filter((pair) => pair.score_change !== null) : rated;
  if (!pairs.length) return { empty: "These pairs count tokens differently, so their scores can't be drawn together." };
  const valueOf = (run) => (byScore ? run.score : rateOf(run));
  const runs = pairs.flatMap(({ base, run }) => [base, run]);
  const rounds = distinct(runs.sort((a, b) => a.round_order - b.round_order).map((run) => run.round));
  const values = runs.map(valueOf);
  const isWide = Math.max(...values) > 30 * Math.min(...values);
  const x = (run) => rounds.indexOf(run.round);
  return {
    traces: pairs.map(({ base, run }) => series([base, run], marks, x, valueOf, byScore ? scoreText : rateText, "lines+markers")),
    layout: {
      xaxis: { tickvals: rounds.map((_, index) => index), ticktext: rounds.map((name) => label(name)), range: [-0.3, rounds.length - 0.7], zeroline: false },
      yaxis: titled(
        (byScore ? runs[0].score_unit : "samples/s per accelerator†") + (isWide ? " (log scale)" : ""),
        isWide ? { type: "log", dtick: 1 } : { rangemode: "tozero" },
      ),
    },
  };
}

function draw(id, { traces, layout, empty, basis }, marks, data) {
  const card = find(`#${id}`);
  const [chart, legend, note] = [".chart", ".legend", ".empty"].map((selector) => card.querySelector(selector));
  chart.hidden = legend.hidden = !traces;
  note.hidden = !empty;
  note.textContent = empty ?? "";
  if (id === "ranking") card.querySelector(".basis").textContent = basis ?? "";
  Plotly.purge(chart);
  if (!traces) return null;

  const names = new Set(id === "ranking" ? [] : traces.flatMap((trace) => trace.runs.map(acceleratorOf)));
  legend.replaceChildren(
    ...[...marks].filter(([name]) => names.has(name)).map(([name, { color, glyph }]) => element("li", {}, element("span", { style: `color: ${color}` }, glyph), name)),
  );
  const axis = { gridcolor: themed("line"), zerolinecolor: themed("line"), automargin: true, tickfont: { color: themed("quiet") } };
  const drawn = Plotly.newPlot(
    chart,
    traces.map(({ runs, ...trace }) => ({ ...trace, hoverinfo: "text" })),
    {
      height: 320,
      margin: { l: 50, r: 12, t: 10, b: 40 },
      font: { family: "system-ui, sans-serif", color: themed("text"), size: 12 },
      paper_bgcolor: themed("card"),
      plot_bgcolor: themed("card"),
      showlegend: false,
      hovermode: "closest",
      hoverlabel: { bgcolor: themed("page"), bordercolor: themed("quiet"), font: { color: themed("text") }, align: "left" },
      // On a touch screen, a drag has to scroll the page.
      dragmode: matchMedia("(pointer: coarse)").matches ? false : "zoom",
      ...layout,
      xaxis: { ...axis, ...layout.xaxis },
      yaxis: { ...axis, ...layout.yaxis },
    },
    { displayModeBar: false },
  );
  chart.on("plotly_click", ({ points: [point] }) => showSource(traces[point.curveNumber].runs[point.pointNumber], data));
  chart.on("plotly_hover", () => chart.classList.add("pointing"));
  chart.on("plotly_unhover", () => chart.classList.remove("pointing"));
  return drawn;
}
