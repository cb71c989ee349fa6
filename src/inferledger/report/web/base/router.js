// Showing the view that the address names, and keeping the reader's place as views change.

import { current, NotFound } from "./address.js";
import { element, find, link, replace } from "./dom.js";

const scrollPositions = new Map();
let shownStep, shownView;
let latestRequest = 0;

function notFound({ message, offers }) {
  const choices = offers.map(([href, text]) => element("li", {}, link(href, text)));
  return {
    title: "Not in this release",
    body: [
      element("h1", {}, "Not in this release"),
      element("p.lead", { role: "alert" }, message),
      choices.length > 0 && [element("p", {}, "You can open one of these:"), element("ul.offers", {}, choices)],
      element("p", {}, "You can also search above, or start from the ", link("#view=overview", "overview"), "."),
    ],
  };
}

async function render(views, settings) {
  try {
    if (!Object.hasOwn(views, settings.view)) throw new NotFound(`This page has no view “${settings.view}”.`);
    return await views[settings.view](settings);
  } catch (error) {
    if (error instanceof NotFound) return notFound(error);
    throw error;
  }
}

/** Each step of the history gets a name, under which its scroll position is kept. */
function historyStep() {
  if (!history.state) history.replaceState({ step: `${Date.now()}-${latestRequest}` }, "");
  return history.state.step;
}

async function show(views, afterShowing) {
  const main = find("main");
  const request = ++latestRequest;
  const settings = current();
  const control = main.contains(document.activeElement) && document.activeElement.id;
  scrollPositions.set(shownStep, scrollY);
  main.setAttribute("aria-busy", "true");
  const { title, body, tab } = await render(views, settings);
  if (request !== latestRequest) return;

  replace(main, body);
  document.title = `${title} · inferledger`;
  afterShowing(tab);
  const sameControl = control && settings.view === shownView && document.getElementById(control);
  if (shownView) (sameControl || main).focus({ preventScroll: true });
  [shownStep, shownView] = [historyStep(), settings.view];
  if (scrollPositions.has(shownStep)) scrollTo(0, scrollPositions.get(shownStep));
  else if (!sameControl) scrollTo(0, 0);
  main.dataset.address = location.hash;
  main.setAttribute("aria-busy", "false");
}

export function showFailure(error) {
  replace(find("main"), element("p.notice.failure", { role: "alert" }, `This view can't be drawn (${error}).`));
  find("main").setAttribute("aria-busy", "false");
  throw error;
}

/** `views` are functions, by name, from the address's settings to { title, body, tab }. */
export function startRouter(views, afterShowing) {
  const showCurrent = () => show(views, afterShowing).catch(showFailure);
  history.scrollRestoration = "manual";
  addEventListener("hashchange", showCurrent);
  addEventListener("addressnoted", () => (find("main").dataset.address = location.hash));
  return showCurrent();
}
