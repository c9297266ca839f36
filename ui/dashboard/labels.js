// The words for a tool's state, effect, proof and health.

import { badge } from "./dom.js";

/**
 * A tool's health, or what a refresh has found since.
 * @param {import("./types.js").Tool} tool
 */
export function condition(tool) {
  if (tool.repair) return "repair";
  return tool.vanished ? "vanished" : tool.health?.status;
}

/**
 * A word as the page shows it.
 * @param {string} word
 */
export function spelt(word) {
  return SPELT[word] ?? word.replaceAll("_", " ");
}

/** @param {string} word */
export function label(word) {
  return badge(spelt(word), TONES[word] ?? "bad", MEANINGS[word]);
}

/** @type {Record<string, string>} */
const SPELT = { ok: "healthy", unchecked: "health not checked" };

/** @type {Record<string, string>} */
const MEANINGS = {
  proved: "It gave the right answer for a value that the capture had not seen.",
  observed: "It was seen in the capture, and not proved.",
  failed: "It was tried, and gave no answer or a wrong one.",
  draft: "An agent or a further goal made it, and you have not switched it on or off.",
  change: "An agent has proposed a change to it.",
  write: "It changes the site.",
  unchecked: "Choose Check on the site's page.",
};

/** @type {Record<string, "good" | "warn" | "plain">} */
const TONES = {
  proved: "good",
  ok: "good",
  read: "plain",
  observed: "plain",
  unchecked: "plain",
  write: "warn",
  skipped: "plain",
  new: "good",
  updated: "good",
  updatable: "warn",
  repairable: "warn",
  repair: "warn",
  draft: "warn",
  change: "warn",
};
