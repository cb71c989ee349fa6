// One round of one lane: its notes, charts and tables.

function runsTable(runs, view, data) {
  const byScore = runs.length > 0 && isByScore(runs[0]);
  const rank = (run) => {
    if (byScore) return runs.findIndex((other) => other.score === run.score) + 1;
    return rateOf(run) === null ? null : view === "any" ? run.samples_rank : run.available_rank;
  };
  const figures = (heading, name) => [heading, "number", (run) => figure(run[name])];
  return table(
    [
      ["#", "number", (run) => rank(run) ?? "–"],
      ["Submitter and system", "long widest", (run) => sourceButton(run, `${run.organization}: ${systemOf(run)}${statusOf(run)}`, data)],
      ["Accelerators", "long", sizeOf],
      ["Precision", "", (run) => run.precision ?? "–"],
      ["Score", "number", scoreText],
      figures("Samples/s per accelerator†", "samples_per_second_per_accelerator"),
      figures("Tokens/s per accelerator†", "tokens_per_second_per_accelerator"),
      ["Length vs. lane median†", "number", (run) => change(run.length_ratio === null ? null : run.length_ratio - 1)],
      figures("p99 TTFT, ms", "ttft_p99_ms"),
      figures("p99 TPOT, ms", "tpot_p99_ms"),
      ["Derived from", "", (run) => run.derived_from_scenario ?? "–"],
    ],
    runs,
  );
}

function whatChanged({ base, run, software_changed, precision_changed, host_changed }) {
  const changes = [
    software_changed && `software: ${base.software} → ${run.software}`,
    precision_changed && `precision: ${base.precision} → ${run.precision}`,
    base.availability !== run.availability && `availability: ${base.availability} → ${run.availability}`,
    host_changed && "host",
  ];
  return changes.filter(Boolean).join("; ") || "nothing declared";
}

function showPairs(id, pairs, end, columns, data) {
  find(`#${id}-pairs`).hidden = !pairs.length;
  const ends = [
    ["Submitter", "", ({ run }) => run.organization],
    ["From", "", ({ base }) => sourceButton(base, end(base), data)],
    ["To", "", ({ run }) => sourceButton(run, end(run), data)],
  ];
  find(`#${id}-pairs .scroll`).replaceChildren(table([...ends, ...columns], pairs));
}

function laneNotes(runs, data) {
  const limits = distinct(runs.map((run) => [run.latency_limit_ms, run.ttft_limit_ms, run.tpot_limit_ms].join()));
  return [
    ...distinct(runs.map((run) => data.token_bases[run.token_basis])),
    limits.length > 1 && "These runs were held to different latency limits.",
    runs[0]?.division === "open" && "Open division: models, accuracy and limits are each submitter's own choice.",
  ].filter(Boolean);
}

/** `view` is "available" or "any". `results` are all of the round's in the lane. */
function showLane(results, view, data) {
  const [first] = results;
  const place = (run) => run[`${view}_place`];
  const runs = results.filter((run) => place(run) !== null).sort((a, b) => place(a) - place(b));
  const reasons = groups(results.filter((run) => place(run) === null), (run) => run[`${view}_left_out`]);
  const leftOut = [...reasons].map(([reason, rows]) => `${WHOLE.format(rows.length)} ${reason}`).join("; ");
  find("#lane-title").textContent = `${first.benchmark_family} ${first.scenario}, ${first.round}, ${first.division} division`;
  find("#lane-summary").textContent =
    `${counted(runs.length, "run")} of ${counted(results.length, "result")}. ${leftOut && `Left out: ${leftOut}. `}` +
    "Click a point or a system for its source line. † marks a derived figure, not verified by MLCommons.";
  find("#lane-notes").replaceChildren(...laneNotes(runs, data).map((note) => element("p", { className: "caveat" }, note)));
  find("#runs").hidden = !runs.length;
  find("#runs .scroll").replaceChildren(runsTable(runs, view, data));
  find("#footnote").textContent = citation(results, data);

  const inView = ({ base, run }) =>
    run.lane_id === first.lane_id && (view === "any" || [base, run].every((end) => end.availability === "available"));
  const scaling = data.scaling.filter((pair) => inView(pair) && pair.run.round === first.round && pair.samples_efficiency !== null);
  const progress = data.progress.filter(inView);
  showPairs("scaling", scaling, (run) => `${run.accelerator_count}×${statusOf(run)}`, [
    ["Accelerator", "long", ({ run }) => run.accelerator],
    ["In samples/s†", "number", (pair) => percent(pair.samples_efficiency)],
    ["In tokens/s†", "number", (pair) => percent(pair.tokens_efficiency)],
    ["Software", "", (pair) => (pair.software_changed === null ? "–" : pair.software_changed ? "differs" : "the same")],
  ], data);
  showPairs("progress", progress, (run) => run.round + statusOf(run), [
    ["Accelerators", "long", ({ run }) => sizeOf(run)],
    ["Samples/s†", "number", (pair) => change(pair.samples_change)],
    ["Score†", "number", (pair) => change(pair.score_change)],
    ["What changed", "long widest", whatChanged],
  ], data);

  const marks = marksOf([...runs, ...[...scaling, ...progress].flatMap(({ base, run }) => [base, run])]);
  const older = data.has_comparisons ? null : { empty: "This release has no comparison tables. Build it again." };
  const charts = {
    ranking: rankingChart(runs, marks),
    tokens: tokensChart(runs, marks),
    ttft: latencyChart(runs, marks, "ttft"),
    tpot: latencyChart(runs, marks, "tpot"),
    scaling: older ?? (isByScore(first) ? {} : scalingChart(scaling, marks)),
    progress: older ?? progressChart(progress, marks),
  };
  // First, since a card's width depends on which others are there. One with neither traces nor a reason doesn't apply.
  for (const [id, { traces, empty }] of Object.entries(charts)) find(`#${id}`).hidden = !traces && !empty;
  return Promise.all(Object.entries(charts).map(([id, chart]) => draw(id, chart, marks, data)));
}
