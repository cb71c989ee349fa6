// A round's news, in the words and tables of `inferledger news`.

import { resultAddress } from "../base/address.js";
import { data } from "../base/data.js";
import { element, link } from "../base/dom.js";
import { capitalized, whole } from "../base/format.js";
import { aside, card, commandLine, keptOpen } from "../parts/layout.js";
import { table } from "../parts/table.js";

/** The second cell of a line is its figure, which opens the run that it rests on. */
function sectionTable({ headings, lines, result_rows: resultRows }, id) {
  const rows = lines.map((cells, index) => ({ cells, run: data.results[resultRows[index]] }));
  const column = (heading, index) => ({
    label: capitalized(heading),
    kind: ["name", "main"][index],
    value: ({ cells }) => cells[index],
    cell: ({ cells, run }) => (index === 1 && run ? link(resultAddress(run), cells[index]) : cells[index]),
  });
  return table(headings.map(column), rows, { id, limit: 25 });
}

const folded = (id, title, ...content) => keptOpen(id, element("details", {}, element("summary", {}, title), content));

function section(told, index) {
  const { title, sentences, lines } = told;
  if (!lines.length) return [element("h3", {}, title), sentences.map((text) => element("p", {}, text))];
  const id = `news-${index}`;
  const summary = [title, " ", element("span.badge", {}, whole(lines.length))];
  return folded(id, summary, sentences.length > 0 && aside(sentences.join(" ")), sectionTable(told, id));
}

export function newsCard(round, { headline, sections, notes }) {
  return card(
    { id: "news", title: `News of ${round}` },
    element("p.verdict", {}, headline),
    sections.map(section),
    folded(
      "news-notes",
      "How this was counted",
      notes.map((text) => aside(text)),
      commandLine(`news --round ${round}`),
    ),
  );
}
