// A table of findings, each with the result or system that it is about.

import { resultAddress } from "../base/address.js";
import { data } from "../base/data.js";
import { element, link } from "../base/dom.js";
import { badge } from "./figures.js";
import { code } from "./layout.js";
import { systemLink } from "./names.js";
import { place } from "./source.js";
import { table } from "./table.js";

function subject(finding) {
  const run = data.results[finding.result_row];
  const system = run?.system ?? data.systems[finding.system_row];
  if (!system) return finding.result_id ? code(finding.result_id) : (finding.organization ?? "The whole round");
  return [
    systemLink(system),
    run && element("span.remarks", {}, link(resultAddress(run), `${run.model_and_tier}, ${run.scenario}`)),
  ];
}

function whatWasFound(finding) {
  const meaning = data.finding_meanings[finding.code]?.replaceAll("`", "");
  return [
    element("p", {}, finding.message),
    element("p.remarks", {}, element("code.term", { tabindex: 0, "data-tip": meaning }, finding.code)),
    finding.path && element("p.remarks", {}, place(finding.round, finding.path, finding.line)),
  ];
}

export function findingsTable(findings, { withSubject = true, limit = 50, order } = {}) {
  const columns = [
    { label: "Severity", cell: (finding) => badge(finding.severity, null, finding.severity) },
    withSubject && { label: "Round", cell: (finding) => finding.round },
    withSubject && { label: "About", kind: "text subject", cell: subject },
    { label: "What was found", kind: "text", cell: whatWasFound },
  ];
  return table(columns, findings, { id: "findings", limit, order });
}
