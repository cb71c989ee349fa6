// Upstream's text reaches the page only through `element`, and a chart only through `label`.

const find = (selector) => document.querySelector(selector);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Plotly reads tags, links and entities in its labels. */
function label(text, most = 60) {
  const letters = [...String(text)];
  const short = letters.length > most ? letters.slice(0, most - 1).join("") + "…" : letters.join("");
  return short.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

const WHOLE = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
const FOUR_DIGITS = new Intl.NumberFormat("en-US", { minimumSignificantDigits: 4, maximumSignificantDigits: 4 });
const SIGNED = new Intl.NumberFormat("en-US", { style: "percent", minimumFractionDigits: 1, signDisplay: "exceptZero" });
const EXACT = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 12 });

const figure = (value) => (value === null ? "–" : (Math.abs(value) >= 1000 ? WHOLE : FOUR_DIGITS).format(value));
const percent = (ratio) => (ratio === null ? "–" : `${(ratio * 100).toFixed(1)}%`);
const change = (ratio) => (ratio === null ? "–" : SIGNED.format(ratio).replace("-", "−"));
const counted = (count, noun) => `${WHOLE.format(count)} ${noun}${count === 1 ? "" : "s"}`;
const distinct = (values) => [...new Set(values)];

const systemOf = (run) => run.system_name || run.system_id;
const statusOf = (run) => (run.availability === "available" ? "" : ` (${run.availability ?? "status unknown"})`);
const acceleratorOf = (run) => (run.accelerator_count === 0 ? "CPU only" : (run.accelerator ?? "unnamed"));
const sizeOf = (run) => (run.accelerator_count ? `${run.accelerator_count} × ` : "") + acceleratorOf(run);

function groups(items, keyOf) {
  const found = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!found.has(key)) found.set(key, []);
    found.get(key).push(item);
  }
  return found;
}

/** Columns are [heading, class, function of the row]. One with no value in any row is left out. */
function table(columns, rows) {
  const shown = columns.filter(([, , valueOf]) => rows.some((row) => valueOf(row) !== "–"));
  const cells = (row) => shown.map(([, className, valueOf]) => element("td", { className }, valueOf(row)));
  const headings = shown.map(([heading, className]) => element("th", { className }, heading));
  return element(
    "table",
    {},
    element("thead", {}, element("tr", {}, ...headings)),
    element("tbody", {}, ...rows.map((row) => element("tr", {}, ...cells(row)))),
  );
}
