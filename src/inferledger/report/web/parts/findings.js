// A table of findings, each with the result, system or curve that it is about.

import { address, resultAddress } from "../base/address.js";
import { data } from "../base/data.js";
import { element, link } from "../base/dom.js";
import { counted } from "../base/format.js";
import { curveText, pointAddress } from "./curve-points.js";
import { badge } from "./figures.js";
import { code, withCode } from "./layout.js";
import { systemLink, systemText } from "./names.js";
import { place } from "./source.js";
import { table } from "./table.js";

const runOf = (finding) => data.results[finding.result_row];
const systemOf = (finding) => runOf(finding)?.system ?? data.systems[finding.system_row];
const runText = (run) => `${run.model_and_tier}, ${run.scenario}`;
const curveOf = (finding) => data.curves.get(finding.curve_id);
const usersText = (finding) => finding.concurrency && `At ${counted(finding.concurrency, "user")}`;

/** A result or a curve that has no row is known only by its id. */
const idOf = (finding) => finding.result_id ?? finding.curve_id;
const ownerOf = (finding) => finding.organization ?? "The whole round";

/** The start of what this kind of finding means. The list of the findings of one code has all of it. */
function gistOf(finding) {
  const [gist] = data.finding_meanings[finding.code]?.split(/[.:](?: |$)/) ?? [];
  return gist && `${gist}.`;
}

function subject(finding) {
  const [run, system, curve] = [runOf(finding), systemOf(finding), curveOf(finding)];
  if (curve) {
    const users = usersText(finding);
    return [link(pointAddress(users ? finding : curve), curveText(curve)), users && element("span.remarks", {}, users)];
  }
  if (!system) return idOf(finding) ? code(idOf(finding)) : ownerOf(finding);
  return [systemLink(system), run && element("span.remarks", {}, link(resultAddress(run), runText(run)))];
}

/** The words of `subject`. */
function subjectTexts(finding) {
  const [run, system, curve] = [runOf(finding), systemOf(finding), curveOf(finding)];
  if (curve) return [curveText(curve), usersText(finding)];
  return system ? [systemText(system), run && runText(run)] : [idOf(finding) ?? ownerOf(finding)];
}

/** What this kind of finding means comes first, and then what the files say in this case. */
function whatWasFound(finding) {
  const gist = gistOf(finding);
  const allOfItsKind = link(address({ view: "findings", code: finding.code }), code(finding.code));
  const where = finding.path && [" in ", place(curveOf(finding) ?? finding.round, finding.path, finding.line)];
  return [
    gist && element("p", {}, element("b", {}, withCode(gist))),
    element("p", {}, gist && "In this case: ", finding.message),
    element("p.remarks", {}, allOfItsKind, where),
  ];
}

/** The words of a finding's row, for a filter. */
export function findingTexts(finding) {
  const about = subjectTexts(finding);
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
