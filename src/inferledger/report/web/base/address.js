// Addresses. All that a view shows is named after the "#", so that it can be shared and Back returns to it.

export function address(settings) {
  const given = Object.entries(settings).filter(([, value]) => value != null && value !== "" && value !== false);
  return `#${new URLSearchParams(given)}`;
}

/** The settings in the address. One that names no view is a lane's, or a bare word such as "#findings". */
export function current() {
  const text = location.hash.slice(1);
  if (!text.includes("=")) return { view: text || "overview" };
  const settings = Object.fromEntries(new URLSearchParams(text));
  const isOnlyATheme = Object.keys(settings).join() === "theme";
  return { view: isOnlyATheme ? "overview" : "lane", ...settings };
}

/** The address of this view, with these settings changed and all the others kept. */
export function withChanges(changes) {
  const settings = { ...current(), ...changes };
  const namesALane = settings.view === "lane" && settings.round;
  return address({ ...settings, view: namesALane ? null : settings.view });
}

/** Shows the view again with these settings changed, as a new step of the history. */
export function go(changes) {
  location.hash = withChanges(changes);
}

/** Notes a change that the view draws itself, such as a filter's text, without a new step. */
export function note(changes) {
  history.replaceState(history.state, "", withChanges(changes));
  dispatchEvent(new Event("addressnoted"));
}

/**
 * One setting, which lives in the address and nowhere else, so that a reload, Back and a shared link all keep it.
 * A part that a view may have several of gives its `id`: the setting "sort" of the table "systems" is "sort.systems".
 */
export function setting(name, id) {
  const key = id ? `${name}.${id}` : name;
  return { get: () => current()[key], set: (value) => note({ [key]: value }) };
}

export const resultAddress = (run, column) => address({ view: "result", id: run.result_id, column });
export const systemAddress = (system) => address({ view: "system", key: system.system_key });
export const acceleratorAddress = (name) => address({ view: "accelerator", name });
export const versusAddress = (a, b, round) => address({ view: "versus", a, b, round });

export function laneAddress(run, settings = {}) {
  const { round, division, benchmark_family: benchmark, scenario, lane_id: lane } = run;
  return address({ round, division, benchmark, scenario, lane, ...settings });
}

/** An address that names something which the release doesn't have. `offers` are [address, text] of what it has. */
export class NotFound extends Error {
  constructor(message, offers = []) {
    super(message);
    this.offers = offers;
  }
}

/** Throws unless the setting is absent or one of the choices. */
export function requireChoice(settings, name, choices, where = "This release") {
  if (settings[name] === undefined || choices.includes(settings[name])) return;
  const offers = choices.map((choice) => [withChanges({ [name]: choice }), choice]);
  throw new NotFound(`${where} has no ${name} “${settings[name]}”.`, offers);
}
