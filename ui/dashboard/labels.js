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

/** @param {string} word */
export function label(word) {
  return badge(word === "ok" ? "healthy" : word, TONES[word] ?? "bad");
}

/** @type {Record<string, "good" | "warn" | "plain">} */
const TONES = {
  proved: "good",
  ok: "good",
  read: "plain",
  observed: "plain",
  unchecked: "plain",
  write: "warn",
  repair: "warn",
};
