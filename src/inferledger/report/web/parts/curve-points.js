// The points of MLPerf Endpoints' curves: what their figures are called, and the links to their sources.

import { NotFound, address } from "../base/address.js";
import { block, data } from "../base/data.js";
import { element } from "../base/dom.js";
import { capitalized, figure, whole } from "../base/format.js";
import { distinct, groups } from "../base/lists.js";
import { organizationOf } from "./names.js";

export const SPEED = "tokens_per_second_per_user";

/** Each column's label and unit. */
export const FIGURES = {
  concurrency: ["Users", "at once"],
  [SPEED]: ["Per user", "tokens/s"],
  tokens_per_second: ["Total", "tokens/s"],
  tokens_per_second_per_accelerator: ["Per accelerator†", "tokens/s"],
  tokens_per_second_per_kw: ["Per provisioned kW", "tokens/s"],
  ttft_p90_ms: ["First token", "p90, ms"],
  ttft_p95_ms: ["First token", "p95, ms"],
  tpot_p90_ms: ["Each later token", "p90, ms"],
  accelerator_count: ["Accelerators", "used"],
  provisioned_accelerator_count: ["Accelerators", "in the system"],
  provisioned_kw: ["Provisioned power", "kW"],
  accuracy_percent: ["Accuracy", "%"],
  inline_accuracy_percent: ["Inline accuracy", "%"],
  duration_s: ["Duration", "s"],
};

/** The block of report/curves.py. */
export function curvesBlock() {
  if (document.getElementById("block-curves")) return block("curves");
  throw new NotFound("This release has no curves. “inferledger build --endpoints” adds those of MLPerf Endpoints.");
}

export const pointAddress = (point, column) => address({ view: "point", id: point.point_dir, column });
export const pointText = (point) => `${organizationOf(point)}, ${point.hardware.replace(" x ", " × ")}`;
export const curveText = (curve) => `${curve.model}: ${organizationOf(curve)} · ${curve.system_label}`;
export const figureText = (value) => (Number.isInteger(value) ? whole(value) : figure(value));

export const pointFigure = (point, column) =>
  element("a.figure", { href: pointAddress(point, column) }, figureText(point[column]));

export function cautionLines(point) {
  const sign = () => element("span.doubt", { "aria-hidden": "true" }, "!");
  return point.cautions.map((words, index) =>
    point.caveats && index === 0
      ? element("span.caveat", { "data-term": "caveat" }, sign(), capitalized(words))
      : element("span.remarks", {}, capitalized(words)),
  );
}

/** What has to stand under a quotation of these points, which are of one model and version. */
export function pointsCredit(points, { notes, source }) {
  const [{ benchmark_version: version, model }] = points;
  const cited = (ofCurve) => {
    const [first] = ofCurve;
    const standing = [`${first.division ?? "unknown"} division`, first.availability ?? "availability unknown"];
    const doubts = distinct(ofCurve.flatMap((point) => point.caveats?.split(",") ?? []));
    const inDoubt =
      doubts.length > 0 && `in doubt: ${doubts.map((name) => data.caveat_words[name] ?? name).join("; ")}`;
    const about = [organizationOf(first), first.system_name, ...standing, inDoubt].filter(Boolean);
    return `${first.public_id} (${about.join(", ")})`;
  };
  const curves = [...groups(points, (point) => point.curve_id).values()];
  const { id, published, synthetic } = data.release;
  const closing = synthetic ? "Every figure is made up: these are not MLPerf results." : `† ${data.not_verified}`;
  const what = source.is_official ? `MLPerf Endpoints ${version}` : "unofficial results, not verified by MLCommons";
  return {
    source: `${synthetic ? "synthetic data" : what}, ${model}, from ${source.repository}. inferledger release ${id} of ${published}.`,
    footnote: `${curves.map(cited).join("; ")}. ${notes.review} ${closing}`,
  };
}
