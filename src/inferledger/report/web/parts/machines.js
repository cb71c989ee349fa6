// A machine is the systems that share a `hardware_key`, whatever their round, division or software.

import { address } from "../base/address.js";
import { data, newestFirst } from "../base/data.js";
import { distinct, groups, once, sortedBy } from "../base/lists.js";
import { machineOf, organizationOf, sizeText } from "./names.js";

/** Within a round the closed division comes first. */
export const newestAndClosedFirst = (items) =>
  newestFirst(sortedBy(items, (item) => Number(item.division !== "closed")));

/** Submitters put the parts and the software in brackets after a machine's name. */
const bareName = (system) => machineOf(system).replace(/(?<=\S)\s*\(.*/, "");

function describe(key, systems) {
  const names = distinct(systems.map(bareName));
  const rounds = distinct(systems.map((system) => system.round)).reverse();
  return { key, systems, newest: systems[0], names, rounds };
}

/** By key, the last submitted first. Each has its `systems` and its `names`, newest first, and its `rounds`. */
export const machines = once(() => {
  const keyed = newestAndClosedFirst(data.systems.filter((system) => system.hardware_key));
  const byKey = groups(keyed, (system) => system.hardware_key);
  const all = [...byKey].map(([key, systems]) => describe(key, systems));
  // Where only the brackets tell two machines apart, as with a cloud's instance types, they stay.
  for (const twins of groups(all, (machine) => machineText(machine) + partsText(machine)).values()) {
    if (twins.length > 1) for (const twin of twins) twin.names = distinct(twin.systems.map(machineOf));
  }
  return new Map(all.map((machine) => [machine.key, machine]));
});

export const machineAddress = (machine) => address({ view: "machine", key: machine.key });

export const machineText = ({ newest, names }) => `${organizationOf(newest)} · ${names.join(" / ")}`;

export const partsText = ({ newest }) => [sizeText(newest), newest.host_processor].filter(Boolean).join(", ");
