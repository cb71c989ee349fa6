// MLPerf's words and ours, explained where they appear.

import { element } from "../base/dom.js";
import { alphabetical, distinct } from "../base/lists.js";

export const TERMS = {
  lane: "The results that may be compared: one division, model, scenario and definition of the score.",
  round: "One publication of MLPerf Inference results, such as v6.0. There are about two a year.",
  run: "One timed test. Submitters often file the same run under two accuracy tiers; it is counted once.",
  sample: "One unit of work: a prompt with its whole answer, an image, or a clip of audio.",
  "samples/s": "Samples finished each second. Unlike tokens/s, it doesn't rise when a model's answers get longer.",
  "tokens/s": "Output tokens each second. Longer answers raise it, though no more requests are served.",
  score: "The figure that MLCommons publishes for the whole system.",
  tier: "The share of the reference model's accuracy that a run must keep, such as 99% or 99.9%.",
  precision: "The number format of the model's weights, as the submitter declared it.",
  caveat: "Something in the submitted files that puts a result's rate, count, accuracy, validity or identity in doubt.",
  finding: "An oddity in the submitted files. Most change no number.",
  TTFT: "Time to first token: how long a user waits for an answer to start. 99 in 100 requests took at most this long.",
  TPOT: "Time per output token: the pace of an answer once it has started. 99 in 100 requests were at least this quick.",
  "p99 latency": "The time within which 99 in 100 queries were answered in full.",
  Offline: "The scenario for batch work: all samples are there at the start, and only throughput counts.",
  Server: "The scenario for online serving: requests arrive at random, and must be answered within latency limits.",
  Interactive: "The Server scenario with tighter latency limits, as a chat needs.",
  SingleStream: "The scenario with one query at a time. The score is a latency.",
  MultiStream:
    "The scenario with several samples in each query. The score is a latency, or before v2.0 a number of streams.",
  "closed division": "Everyone runs the same model to the same accuracy, so systems can be compared.",
  "open division":
    "Submitters may change or replace the model, so a result says as much about the model as the system.",
  "network division": "The closed division's rules, with the queries sent to the system over a network.",
  "edge suite": "The system was submitted as an edge device only. Some benchmarks no longer have datacenter results.",
  Available: "The system could be bought or rented when it was submitted.",
  Preview: "The system was not yet on sale, and has to come back as Available in the next round.",
  RDI: "Research, development or internal: a prototype, or a system that is not for sale.",
  "power mode": "The accelerator ran under a power limit, or in a mode that saves power, and not at its usual rating.",
  "derived result":
    "No run was made in this scenario. As the rules allow, its score is worked out from another scenario's run.",
  headroom: "Spare capacity on top of your rate. 20% sizes for 1.2 times the rate.",
  "†": "Derived here from the submitted logs, and not verified by MLCommons.",
};

/** A word that explains itself when it is pointed at, tapped or focused. */
export function term(name, text = name) {
  if (!Object.hasOwn(TERMS, name)) return text;
  return element("span.term", { tabindex: 0, "data-term": name, "data-tip": TERMS[name] }, text);
}

export function definitions(names) {
  const entries = alphabetical(names).map((name) => [element("dt", {}, name), element("dd", {}, TERMS[name])]);
  return element(
    "dl.glossary",
    {},
    entries.map((entry) => element("div", {}, entry)),
  );
}

export const termsWithin = (node) => distinct([...node.querySelectorAll("[data-term]")].map((use) => use.dataset.term));
