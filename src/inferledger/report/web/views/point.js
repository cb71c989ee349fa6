// One measured point of a curve, in which each figure opens its source.

import { NotFound, address, requireChoice } from "../base/address.js";
import { block, cellsOf } from "../base/data.js";
import { element, link } from "../base/dom.js";
import { counted, shellWord, valueText } from "../base/format.js";
import { sortedBy } from "../base/lists.js";
import {
  FIGURES,
  SPEED,
  cautionLines,
  curvesBlock,
  pointAddress,
  pointFigure,
  pointText,
  pointsCredit,
} from "../parts/curve-points.js";
import { findingsTable } from "../parts/findings.js";
import { aside, card, code, copyable, facts, grid, heading, notice, tabs } from "../parts/layout.js";
import { sourceTree } from "../parts/source.js";

const labelled = (column) => FIGURES[column]?.join(", ") ?? column;

function sourceCard(point, column, lineage, { meanings, axes, source }) {
  const details = { cells: cellsOf(point), lineage: lineage.filter((input) => input.point_dir === point.point_dir) };
  const about = column === SPEED ? axes[point.interactivity_basis].meaning : meanings[column].replaceAll("`", "");
  const commit = point.source_commit;
  return card(
    { id: "source", title: `${labelled(column)}: ${valueText(point[column])}`, about },
    element("div.source", {}, sourceTree(point, details, column)),
    aside("Read from ", code(source.repository), commit ? [" at commit ", code(commit)] : ", a plain folder", "."),
  );
}

function findingsCard(point, findings) {
  const own = findings.filter(
    (finding) => finding.curve_id === point.curve_id && [null, point.point_dir].includes(finding.point_dir),
  );
  return own.length > 0 && card({ id: "findings", title: "Findings" }, findingsTable(own, { withSubject: false }));
}

const curveFacts = (point) =>
  facts([
    ["System", point.system_name],
    ["Software", point.software],
    ["Precision", point.model_precision],
    ["Data set", point.dataset],
    ["Region", point.region],
    ["Offline", point.offline !== "none" && point.offline],
    ["Division", point.division],
    ["Availability", point.availability],
    ["Cohort", point.cohort],
    ["Review status", point.review_status],
  ]);

export async function point(settings) {
  const curves = await curvesBlock();
  const shown = curves.points.find((each) => each.point_dir === settings.id);
  if (!shown) throw new NotFound(`This release has no point “${settings.id ?? ""}”.`, [["#view=curves", "The curves"]]);
  const columns = Object.keys(curves.meanings).filter((name) => shown[name] !== null);
  requireChoice(settings, "column", columns, "This point");
  const { column = "tokens_per_second" } = settings;
  const [{ lineage }, { findings }] = await Promise.all([block("curve-sources"), block("findings")]);

  const ofCurve = sortedBy(
    curves.points.filter((each) => each.curve_id === shown.curve_id),
    (each) => each.concurrency,
  );
  const sibling = (each) => [
    pointAddress(each, each[column] !== null && column),
    valueText(each.concurrency),
    each === shown,
  ];
  const title = `${pointText(shown)}, at ${counted(shown.concurrency, "user")}`;
  const { source, footnote } = pointsCredit([shown], curves);
  const body = [
    heading({
      above: ["MLPerf Endpoints", link(address({ view: "curves", model: shown.model }), shown.model), shown.public_id],
      title,
      below: cautionLines(shown),
    }),
    curves.source.notes_on_a_point.map((text) => notice(text)),
    element("div.points", {}, tabs("Users", ofCurve.map(sibling))),
    sourceCard(shown, column, lineage, curves),
    findingsCard(shown, findings),
    grid(
      card(
        { id: "figures", title: "Figures", about: "Open any figure for its source." },
        facts(columns.map((name) => [labelled(name), pointFigure(shown, name)])),
      ),
      card({ id: "setup", title: "The point and its curve" }, curveFacts(shown)),
    ),
    card(
      { title: "Footnote for quoting" },
      copyable(`Source: ${source} ${footnote}`, "footnote"),
      facts([["On the command line", code(`inferledger lineage ${shellWord(shown.point_dir)}`)]]),
    ),
  ];
  return { title, body, tab: "curves" };
}
