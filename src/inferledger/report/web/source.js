// The way from a point or a row to the line that its score stands on.

/** The footnote that a quoted result needs. */
function citation(runs, data) {
  if (data.synthetic) return "† Derived from the logs. Synthetic data: these are not MLPerf results.";
  const listed = (name) => distinct(runs.map((run) => run[name]).filter(Boolean)).join(", ");
  const [{ round, division, scenario }] = runs;
  const suites = distinct(runs.flatMap((run) => run.suite?.split(",") ?? [])).join(" and ");
  const ids = runs.length === 1 ? `result ${runs[0].public_id ?? runs[0].result_id}` : "each run's details give its id";
  return (
    `MLPerf Inference ${round} ${suites}, ${division} division, ${listed("benchmark")}, ${scenario}; ${ids}. ` +
    `Retrieved from ${data.repositories[round]}, as of ${data.retrieved}. ` +
    "†\u00a0Derived here from the submitted logs, and not verified by MLCommons. MLPerf is a trademark of MLCommons."
  );
}

function sourceLine(run) {
  const place = element("code", {}, `${run.source_path}:${run.source_line}`);
  if (!/^https?:\/\//i.test(run.source_url ?? "")) return place;
  return element("a", { href: run.source_url, target: "_blank", rel: "noopener noreferrer" }, place);
}

function showSource(run, data) {
  const rate = run.samples_per_second_per_accelerator;
  const quoted = /^[\w./-]+$/.test(run.result_id) ? run.result_id : `'${run.result_id.replaceAll("'", "'\\''")}'`;
  const basis = `${EXACT.format(run.samples_per_second)} samples/s ÷ ${counted(run.accelerator_count, "accelerator")}`;
  const facts = [
    ["Result", `${run.round}, ${run.division}, ${run.benchmark}, ${run.scenario}`],
    ["Score", `${EXACT.format(run.score)} ${run.score_unit}`],
    ["Derived from", run.derived_from_scenario && `a ${run.derived_from_scenario} run`],
    ["Source line", sourceLine(run)],
    ["Commit", run.source_commit && element("code", {}, run.source_commit)],
    ["Accelerators", sizeOf(run)],
    ["Per accelerator†", rate === null ? run.per_accelerator_note : `${figure(rate)} samples/s = ${basis}`],
    ["Availability", run.availability],
    ["Precision", run.precision],
    ["Software", run.software],
    ["Official table", run.official_status.replace("no_table", "the round has none")],
    ["Every input", element("code", {}, `inferledger lineage ${quoted}`)],
  ];
  find("#source-title").textContent = `${run.organization}: ${systemOf(run)}`;
  find("#source dl").replaceChildren(
    ...facts.filter(([, value]) => value).flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]),
  );
  find("#source .footnote").textContent = citation([run], data);
  find("#source").showModal();
}

const sourceButton = (run, text, data) => element("button", { onclick: () => showSource(run, data) }, text);

find("#source").addEventListener("click", ({ target }) => {
  if (target.id === "source" || target.id === "close") find("#source").close();
});
