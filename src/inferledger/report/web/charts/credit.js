// What a saved chart says of the results in it, since it is read away from the page.

import { data } from "../base/data.js";
import { distinct, groups } from "../base/lists.js";
import { caveatsOf, peculiarities } from "../parts/figures.js";
import { organizationOf } from "../parts/names.js";
import { briefName } from "./runs.js";

/** A sentence for each remark, with the runs that it is true of. */
export function remarksOn(runs, remarksOf, nameOf) {
  const remarks = runs.flatMap((run) => remarksOf(run).map((text) => ({ text, name: nameOf(run) })));
  const sentence = ([text, some]) => `${text} (${distinct(some.map(({ name }) => name)).join(", ")}).`;
  return [...groups(remarks, ({ text }) => text)].map(sentence);
}

export const doubtsOf = (run) => caveatsOf(run).map((words) => `Caveat: ${words}`);

function sourceOf(rounds, runs) {
  const official = rounds.filter((round) => round.is_official).map(({ round }) => round);
  const unofficial = rounds.filter((round) => !round.is_official).map(({ round }) => round);
  const published = [
    official.length > 0 && `MLPerf Inference ${official.join(", ")}`,
    unofficial.length > 0 && `unofficial results, filed as ${unofficial.join(", ")}`,
  ];
  const what = data.release.synthetic ? "synthetic data" : published.filter(Boolean).join(" and ");
  const divisions = distinct(runs.map((run) => run.division)).join(" and ");
  const among = runs.every((run) => run.availability === "available") ? ", Available systems" : "";
  const where = rounds.length > 1 ? "each round's repository" : rounds[0].repository;
  return `${what}, ${divisions} division${among}, from ${where}. inferledger release ${data.release.id} of ${data.release.published}.`;
}

/** The source and the footnote for a chart of `runs`. Those that it has `named` are cited one by one. */
export function creditOf(runs, named = runs) {
  const rounds = [...data.rounds.values()].filter(({ round }) => runs.some((run) => run.round === round));
  const nameOf = (run) => (rounds.length > 1 ? `${briefName(run)} in ${run.round}` : briefName(run));
  const remarksOf = (run) => [...peculiarities(run).map(([text]) => text), ...doubtsOf(run)];
  const cited = (run) =>
    `${nameOf(run)}, by ${organizationOf(run.system)}${run.public_id ? ` (${run.public_id})` : ""}`;
  const footnote = [
    `Results${named.length < runs.length ? " include" : ":"} ${distinct(named.map(cited)).join("; ")}.`,
    remarksOn(named, remarksOf, nameOf),
    data.release.synthetic ? "Every figure is made up: these are not MLPerf results." : `† ${data.not_verified}`,
  ];
  return { source: sourceOf(rounds, runs), footnote: footnote.flat().join(" ") };
}
