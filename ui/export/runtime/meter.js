// APIs whose answers say how many calls are left, and when they may be called again.

/** @import { Answer, Tool } from "./types.js" */
import { paused } from "./failure.js";
import { fromJson } from "./formats.js";
import { membersOf, numeric, pointed } from "./json.js";
import { mentions } from "./text.js";

const UNSTATED_SECONDS = 60;

/** @type {Map<string, number>} When a route, or a whole origin, may be called again. */
const HOLDS = new Map();

/** @param {Tool} tool */
export function checkMeter({ request: { origin, path } }) {
  const until = Math.max(HOLDS.get(origin) ?? 0, HOLDS.get(origin + path) ?? 0);
  const seconds = Math.ceil((until - Date.now()) / 1000);
  if (seconds > 0) throw paused("The API asked for a pause, so nothing was sent.", seconds);
}

/**
 * Keeps any wait that an answer asks for, and returns its true status and the quota.
 * @type {(tool: Tool, answer: Answer) => {status: number, quota?: number}}
 */
export function readMeter({ meter, request: { origin, path } }, { status, text }) {
  if (!meter) return { status };
  const body = fromJson(text);
  const [quota, backoff, inner = 0] = [meter.quota, meter.backoff, meter.status].map((at) =>
    numeric(pointed(body, at)),
  );
  const texts = membersOf(body).map(([, value]) => (typeof value === "string" ? value : ""));
  if (status >= 400 && mentions(texts.join(" "), "throttle throttled")) {
    const ban = Number(/\b(\d{1,9}) seconds?\b/.exec(texts.join(" "))?.[1]);
    const seconds = ban || backoff || UNSTATED_SECONDS;
    HOLDS.set(ban ? origin : origin + path, Date.now() + seconds * 1000);
    throw paused("The API refused the call, as one too many.", seconds);
  }
  if (backoff) HOLDS.set(origin + path, Date.now() + backoff * 1000);
  return { status: inner >= 500 && inner < 600 ? inner : status, quota };
}
