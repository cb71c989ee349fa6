// Starting the page.

import { loadCore } from "./base/data.js";
import { find, replace } from "./base/dom.js";
import { showFailure, startRouter } from "./base/router.js";
import { keepTheme, startTheme } from "./base/theme.js";
import { showAll } from "./parts/cut.js";
import { keptOpen } from "./parts/layout.js";
import { startSearch } from "./parts/search.js";
import { definitions, termsWithin } from "./parts/terms.js";
import { hideTip, startTooltips } from "./parts/tooltip.js";
import { accelerator } from "./views/accelerator.js";
import { accelerators } from "./views/accelerators.js";
import { curves } from "./views/curves.js";
import { glossary } from "./views/glossary.js";
import { lane } from "./views/lane.js";
import { machine } from "./views/machine.js";
import { overview } from "./views/overview.js";
import { point } from "./views/point.js";
import { changes, coverage, findings, validation } from "./views/release.js";
import { result } from "./views/result.js";
import { searchPage } from "./views/search.js";
import { size } from "./views/size.js";
import { system } from "./views/system.js";
import { trend } from "./views/trend.js";
import { versus } from "./views/versus.js";

const VIEWS = {
  overview,
  lane,
  trend,
  accelerator,
  accelerators,
  machine,
  system,
  result,
  versus,
  size,
  curves,
  point,
  coverage,
  validation,
  findings,
  changes,
  glossary,
  search: searchPage,
};

/** These tabs lead back to where the reader left them. */
const REMEMBERED_TABS = ["lane", "trend", "versus", "size", "curves"];

function rememberTab() {
  const shown = find("#views [aria-current]");
  if (REMEMBERED_TABS.includes(shown?.dataset.tab)) shown.href = location.hash;
}

function afterShowing(tab) {
  hideTip();
  for (const item of document.querySelectorAll("#views a[data-tab]")) {
    if (item.dataset.tab === tab) item.setAttribute("aria-current", "page");
    else item.removeAttribute("aria-current");
  }
  keepTheme();
  rememberTab();
  const terms = termsWithin(find("main"));
  keptOpen("terms", find("#terms")).hidden = !terms.length;
  replace(find("#terms div"), definitions(terms));
}

function unfoldForPrint() {
  showAll();
  find("#terms").open = true;
}

async function start() {
  startTheme();
  await loadCore();
  startTooltips();
  startSearch();
  addEventListener("addressnoted", rememberTab);
  find("#skip").addEventListener("click", () => find("main").focus());
  addEventListener("beforeprint", unfoldForPrint);
  matchMedia("print").addEventListener("change", ({ matches }) => matches && unfoldForPrint());
}

start().then(() => startRouter(VIEWS, afterShowing), showFailure);
