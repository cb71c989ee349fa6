// Telling apart rows that would look the same.

import { distinct, groups } from "../base/lists.js";

/** What may differ between two results or systems that go by one name, from the most telling to the surest. */
const DIFFERENCES = [
  (item) => (item.system ?? item).software,
  (item) => (item.system ?? item).host_processor,
  (item) => (item.system ?? item).system_id,
  (item) => item.result_dir,
];

/**
 * For each result or system that has a twin among these, the texts that set it apart. The others have none.
 * `textsOf` gives the words that a row shows anyway.
 */
export function twinsApart(items, textsOf) {
  const apart = new Map(items.map((item) => [item, []]));
  for (const difference of DIFFERENCES) {
    const alike = groups(items, (item) => JSON.stringify([textsOf(item), apart.get(item)]));
    for (const twins of alike.values()) {
      if (distinct(twins.map(difference)).length === 1) continue;
      for (const twin of twins.filter(difference)) apart.get(twin).push(difference(twin));
    }
  }
  return apart;
}
