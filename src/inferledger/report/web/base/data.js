// Reading the release from the blocks that report/blocks.py put in the page. Only the core is read at the start.

import { groups, once, sortedBy } from "./lists.js";

/** The core block, with its tables as rows and linked to each other. `loadCore` fills it. */
export const data = {};

const unpacked = new Map();

async function unpack(name) {
  const text = atob(document.getElementById(`block-${name}`).textContent);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  const block = await new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"))).json();
  for (const [key, value] of Object.entries(block)) if (value?.columns) block[key] = rowsOf(value);
  return block;
}

export function block(name) {
  if (!unpacked.has(name)) unpacked.set(name, unpack(name));
  return unpacked.get(name);
}

/** A row holds only its position, and reads its cells from the columns, so a large table costs little. */
function rowsOf({ height, columns }) {
  class Row {
    constructor(position) {
      this.position = position;
    }
  }
  for (const [name, { values, codes }] of Object.entries(columns)) {
    Object.defineProperty(Row.prototype, name, {
      enumerable: true,
      get() {
        return values[codes ? codes[this.position] : this.position];
      },
    });
  }
  return Array.from({ length: height }, (_, position) => new Row(position));
}

/** A row's cells as a plain object. */
export function cellsOf(row) {
  return Object.fromEntries(Object.keys(Object.getPrototypeOf(row)).map((name) => [name, row[name]]));
}

const keyed = (rows, column) => new Map(rows.map((row) => [row[column], row]));

export async function loadCore() {
  const core = await block("core");
  Object.assign(data, core, {
    rounds: keyed(core.rounds, "round"),
    lanes: keyed(core.lanes, "lane_id"),
    accelerators: keyed(core.accelerators, "accelerator"),
    curves: keyed(core.curves, "curve_id"),
  });
  for (const run of data.results) {
    run.result_id = `${run.round}/${run.result_dir}`;
    run.system = data.systems[run.system_row];
    run.lane = data.lanes.get(run.lane_id);
  }
  for (const pair of [...data.scaling, ...data.progress]) {
    pair.run = data.results[pair.result_row];
    pair.base = data.results[pair.base_row];
  }
}

const indexedBy = (column) => {
  const index = once(() => groups(data.results, (run) => run[column]));
  return (value) => index().get(value) ?? [];
};

export const resultsOfRound = indexedBy("round");
export const resultsOfSystem = indexedBy("system");
export const resultsOfAccelerator = indexedBy("accelerator");
export const resultsOfLane = indexedBy("lane");

/** The rounds that have results, newest first. */
export const roundNames = () => [...data.rounds.keys()].filter((name) => resultsOfRound(name).length).reverse();

/** Items of one round keep their order. */
export function newestFirst(items) {
  const rounds = roundNames();
  return sortedBy(items, (item) => rounds.indexOf(item.round));
}

/** The rest of a result's row, and its rows of the other tables. */
export async function resultDetails(run) {
  const part = await block(`results-${Math.floor(run.position / data.results_per_block)}`);
  const own = (rows) => rows.filter((row) => row.result_row === run.position);
  const details = Object.fromEntries(Object.entries(part).map(([name, rows]) => [name, own(rows)]));
  return { ...details, cells: { ...cellsOf(run), ...cellsOf(details.results[0]) } };
}

export async function systemDetails(system) {
  const part = await block(`systems-${Math.floor(system.position / data.systems_per_block)}`);
  const own = (rows) => rows.filter((row) => row.system_row === system.position);
  return { cells: { ...cellsOf(system), ...cellsOf(own(part.systems)[0]) }, declarations: own(part.declarations) };
}

/** A path within a result's own directory is stored from "./" on. */
export function fullPath(run, path) {
  return path?.startsWith("./") ? run.result_dir + path.slice(1) : path;
}
