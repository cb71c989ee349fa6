// A lane's runs, best first, to sort, filter and download.

import { current } from "../base/address.js";
import { data, fullPath } from "../base/data.js";
import { element, replace } from "../base/dom.js";
import { countedOf, filtered } from "../base/format.js";
import { shareOfBest } from "../parts/by-round.js";
import { downloadCsv } from "../parts/csv.js";
import {
  RATE,
  TOKENS,
  badges,
  caveatLines,
  caveatsOf,
  figureColumn,
  meritOf,
  meter,
  number,
  peculiarities,
  remarks,
} from "../parts/figures.js";
import { aside, card, filterBox, keptToggle, nothing } from "../parts/layout.js";
import { sizeLink, sizeText, systemLink, systemText, tierText } from "../parts/names.js";
import { permalink } from "../parts/source.js";
import { bestOnEachAccelerator, rankOf } from "../parts/standings.js";
import { table } from "../parts/table.js";
import { twinsApart } from "../parts/twins.js";

const FIRST_ROWS = 15;
const CSV_COLUMNS = `round division benchmark_family model_and_tier accuracy_tier scenario availability accelerator
  accelerator_count precision power_mode score score_unit samples_per_second samples_per_second_per_accelerator
  tokens_per_second_per_accelerator latency_p99_ms ttft_p99_ms tpot_p99_ms power_watts joules_per_sample
  derived_from_scenario accuracy_metric accuracy_value meets_accuracy_target public_id result_id`.split(/\s+/);

function csvRecord(run, among) {
  const path = fullPath(run, run.source_path);
  return {
    rank: rankOf(run, among),
    organization: run.system.organization,
    system_name: run.system.system_name,
    ...Object.fromEntries(CSV_COLUMNS.map((name) => [name, run[name]])),
    caveats: caveatsOf(run).join("; "),
    source_path: path,
    source_line: run.source_line,
    source_commit: data.rounds.get(run.round).commit,
    source_url: permalink(run.round, path, run.source_line),
  };
}

/** The words of a run's row. */
const wordsInRow = (run) => [
  sizeText(run),
  run.accelerator_count === 0 ? run.system.host_processor : null,
  systemText(run.system),
  ...peculiarities(run).map(([text]) => text),
  run.precision,
  tierText(run),
];

/** The column that names each of these runs, and the `texts` that a run's row then shows. */
export function systemColumn(runs) {
  const apart = twinsApart(runs, wordsInRow);
  return {
    label: "Accelerator and system",
    kind: "name",
    cell: (run) => [
      sizeLink(run),
      remarks(systemLink(run.system), badges(run)),
      apart.get(run).map((text) => remarks(text)),
      caveatLines(run),
    ],
    texts: (run) => [...wordsInRow(run), ...apart.get(run), ...caveatsOf(run)],
  };
}

function columns(runs, among, system) {
  const [first] = runs;
  const hasMerit = runs.some((run) => run[meritOf(run)] !== null);
  const main = hasMerit ? meritOf(first) : "score";
  const withBar = (run) => [number(run, main), meter(run, shareOfBest(run, runs, main))];
  const mainOptions = { kind: "number main", cell: withBar, highestFirst: first.higher_is_better };
  const each = { unit: "per accelerator†", highestFirst: true };
  const score = figureColumn("score", "Score", {
    unit: first.score_unit,
    term: "score",
    highestFirst: first.higher_is_better,
  });
  const isTokens = runs.some((run) => run.ttft_p99_ms !== null);
  return [
    { key: "rank", label: "#", kind: "rank", value: (run) => rankOf(run, among) },
    { ...system, key: "system", value: (run) => run.accelerator ?? "" },
    main === RATE && figureColumn(RATE, "Samples/s", { ...each, term: "samples/s", ...mainOptions }),
    figureColumn(TOKENS, "Tokens/s", { ...each, term: "tokens/s" }),
    main === RATE ? score : { ...score, ...mainOptions },
    figureColumn("ttft_p99_ms", "TTFT", { unit: "p99, ms", term: "TTFT" }),
    figureColumn("tpot_p99_ms", "TPOT", { unit: "p99, ms", term: "TPOT" }),
    !isTokens && figureColumn("latency_p99_ms", "Latency", { unit: "p99, ms", term: "p99 latency" }),
    figureColumn("joules_per_sample", "Energy", { unit: "J per sample†" }),
    first.division === "open" &&
      figureColumn("accuracy_value", "Accuracy", {
        cell: (run) => [number(run, "accuracy_value"), remarks(run.accuracy_metric)],
        highestFirst: true,
      }),
    { key: "precision", label: "Precision", term: "precision", value: (run) => run.precision },
    { key: "tier", label: "Tier", term: "tier", value: tierText },
  ];
}

/** `runs` are the lane's ranked ones. The filters keep each run's rank. */
export function leaderboard(runs, among) {
  const holder = element("div");
  const count = element("span", { role: "status" });
  const system = systemColumn(runs);

  function kept() {
    const { filter, best } = current();
    const matching = filtered(runs, filter, system.texts);
    return best === "yes" ? bestOnEachAccelerator(matching) : matching;
  }

  function draw() {
    const rows = kept();
    const options = { limit: FIRST_ROWS, order: "Best first" };
    replace(
      holder,
      rows.length ? table(columns(runs, among, system), rows, options) : nothing("No run matches the filter."),
    );
    count.textContent = countedOf(rows.length, runs.length, "run");
    download.disabled = !rows.length;
  }

  const save = () =>
    downloadCsv(
      `${runs[0].round}-${runs[0].lane_id}`,
      kept().map((run) => csvRecord(run, among)),
    );
  const download = element("button", { id: "download", type: "button", onclick: save }, "Download CSV");
  const tools = [
    keptToggle("best", "Best of each accelerator", draw),
    filterBox("Accelerator or system", draw),
    download,
  ];
  draw();
  const unranked =
    runs.some((run) => rankOf(run, among) === null) &&
    aside(
      "A system with no figure per accelerator, such as a CPU-only one, has no rank, and is no accelerator's best. In the order of rank these come last, by their total rate.",
    );
  const direction = runs[0].higher_is_better ? "Higher is better." : "Lower is better, and a longer bar is faster.";
  return card({ id: "leaderboard", title: "Leaderboard", about: [count, `. ${direction}`], tools }, holder, unranked);
}
