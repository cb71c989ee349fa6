// A table of findings, each with the result or system that it is about.

import { address, resultAddress } from "../base/address.js";
import { data } from "../base/data.js";
import { element, link } from "../base/dom.js";
import { badge } from "./figures.js";
import { code, withCode } from "./layout.js";
import { systemLink, systemText } from "./names.js";
import { place } from "./source.js";
import { table } from "./table.js";

const runOf = (finding) => data.results[finding.result_row];
const systemOf = (finding) => runOf(finding)?.system ?? data.systems[finding.system_row];
const runText = (run) => `${run.model_and_tier}, ${run.scenario}`;
const ownerOf = (finding) => finding.organization ?? "The whole round";

/** The start of what this kind of finding means. The list of the findings of one code has all of it. */
function gistOf(finding) {
  const [gist] = data.finding_meanings[finding.code]?.split(/[.:](?: |$)/) ?? [];
  return gist && `${gist}.`;
}

function subject(finding) {
  const [run, system] = [runOf(finding), systemOf(finding)];
  if (!system) return finding.result_id ? code(finding.result_id) : ownerOf(finding);
  return [systemLink(system), run && element("span.remarks", {}, link(resultAddress(run), runText(run)))];
}

/** What this kind of finding means comes first, and then what the files say in this case. */
function whatWasFound(finding) {
  const gist = gistOf(finding);
  const allOfItsKind = link(address({ view: "findings", code: finding.code }), code(finding.code));
  const where = finding.path && [" in ", place(finding.round, finding.path, finding.line)];
  return [
    gist && element("p", {}, element("b", {}, withCode(gist))),
    element("p", {}, gist && "In this case: ", finding.message),
    element("p.remarks", {}, allOfItsKind, where),
  ];
}

/** The words of a finding's row, for a filter. */
export function findingTexts(finding) {
  const [run, system] = [runOf(finding), systemOf(finding)];
  const about = system ? [systemText(system), run && runText(run)] : [finding.result_id ?? ownerOf(finding)];
  return [finding.severity, finding.round, ...about, gistOf(finding), finding.message, finding.code, finding.path];
}

export function findingsTable(findings, { withSubject = true, limit = 50 } = {}) {
  const columns = [
    { label: "Severity", cell: (finding) => badge(finding.severity, null, finding.severity) },
    withSubject && { label: "Round", cell: (finding) => finding.round },
    withSubject && { label: "About", kind: "text subject", cell: subject },
    { label: "What was found", kind: "text", cell: whatWasFound },
  ];
  return table(columns, findings, { id: "findings", limit });
}
