// Reading the data, and choosing a lane. The choice is kept in the address, so that it can be shared.

const PICKS = { round: "round", division: "division", benchmark: "benchmark_family", scenario: "scenario", lane: "lane_id" };

async function readData() {
  const text = atob(find("#data").textContent);
  const bytes = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
  const data = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
  const rows = (columns) => {
    const named = Object.entries(columns);
    const blank = Object.fromEntries(named.map(([name]) => [name, null]));
    return columns.result_id.map((_, index) => {
      const row = { ...blank };
      for (const [name, values] of named) row[name] = values[index];
      return row;
    });
  };
  const results = rows(data.results);
  const byId = new Map(results.map((run) => [run.result_id, run]));
  const pairs = (columns) =>
    rows(columns)
      .map((pair) => ({ ...pair, run: byId.get(pair.result_id), base: byId.get(pair.base_result_id) }))
      .filter(({ run, base }) => run && base);
  return { ...data, results, scaling: pairs(data.scaling), progress: pairs(data.progress) };
}

/** Where a choice is open: the newest round, the closed division, and what has the most to show. */
function preferred(name, choices) {
  const weight = (rows) => {
    if (name === "round") return rows[0].round_order;
    if (name === "division" && rows[0].division === "closed") return Infinity;
    const ranked = rows.filter((run) => run.available_place !== null);
    return ranked.length + 3 * ranked.filter((run) => run.ttft_p99_ms !== null).length;
  };
  return [...choices].reduce((best, next) => (weight(next[1]) > weight(best[1]) ? next : best))[0];
}

/** Fills each list with what the ones before it leave, and gives the lane's results. */
function narrow(results, wanted) {
  for (const [name, column] of Object.entries(PICKS)) {
    const choices = groups(results, (run) => run[column]);
    const chosen = choices.has(wanted.get(name)) ? wanted.get(name) : preferred(name, choices);
    const values = [...choices.keys()].sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
    if (name === "round") values.reverse();
    const shown = (value) => (name === "lane" ? value.split("/").slice(1).join(" · ") : value);
    find(`#${name}`).replaceChildren(...values.map((value) => new Option(shown(value), value, false, value === chosen)));
    if (name === "lane") find("#lane-label").hidden = values.length === 1 && wanted.get("division") !== "open";
    results = choices.get(chosen);
  }
  return results;
}

function choice() {
  const picked = new URLSearchParams(Object.keys(PICKS).map((name) => [name, find(`#${name}`).value]));
  if (find("#any").checked) picked.set("availability", "any");
  return picked;
}

async function start() {
  const data = await readData();
  if (!data.results.length) {
    find("#lane-title").textContent = "This release has no results.";
    for (const part of ["#picker", ".grid", "#runs", "#scaling-pairs", "#progress-pairs"]) find(part).hidden = true;
    return;
  }
  let width;
  const show = async (wanted) => {
    find("main").ariaBusy = "true";
    find("#any").checked = wanted.get("availability") === "any";
    width = find("main").clientWidth;
    await showLane(narrow(data.results, wanted), find("#any").checked ? "any" : "available", data);
    find("main").ariaBusy = "false";
  };
  const inAddress = () => new URLSearchParams(location.hash.slice(1));
  await show(inAddress());
  find("#picker").addEventListener("change", () => {
    show(choice());
    history.replaceState(null, "", `#${choice()}`);
  });
  addEventListener("hashchange", () => location.hash.includes("=") && show(inAddress()));
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => show(choice()));
  let pending;
  new ResizeObserver(() => {
    clearTimeout(pending);
    pending = setTimeout(() => find("main").clientWidth !== width && show(choice()), 100);
  }).observe(find("main"));
}

start().catch((error) => {
  find("#lane-title").textContent = `The charts can't be drawn (${error}). Try a current browser.`;
  throw error;
});
