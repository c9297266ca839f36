// The ways in which a write fails, and what is known of it besides its answer.

/** @import { Notes } from "./notes.js" */
import { Failure } from "./failure.js";

/**
 * @typedef {object} Sent
 * @property {URL} url
 * @property {string[]} fields The names of the fields that its template sets.
 * @property {string[]} values Its arguments, as text.
 * @property {Notes} [earlier] What the form's page said before.
 * @property {Notes} [later] What the page that it led to said at a second look.
 */

export const CREATED = 201;
export const FAILED_WORDS = "error fail failed failure invalid denied";

/** @param {string} what */
export const unknownOutcome = (what) =>
  new Failure("outcome_unknown", `The write was sent, and may have taken effect. ${what}`);

/** @param {string} said */
export const rejected = (said) => new Failure("rejected", `The site rejected the input: ${said}.`);

/**
 * For an error that may or may not be about the write.
 * @param {string} said
 */
export const doubted = (said) => unknownOutcome(`The site's answer also says ${said}.`);

/** @type {(sent: Sent, text: string) => boolean} */
export const wasSent = ({ values }, text) => values.some((value) => value.trim() === text.trim());

/**
 * What a login page means as the answer to a write. It may also come after one that took effect.
 * @type {(wall: Failure, landed: URL, sent: Sent) => Failure}
 */
export function atLogin(wall, landed, sent) {
  const addresses = [...landed.searchParams.values()].filter((value) => /^(\/|http)/.test(value));
  const returnsTo = addresses.map((value) => URL.parse(value, landed)).find(Boolean);
  // If the form was read, the session was good enough for it a moment ago.
  const wasTurnedAway = returnsTo ? returnsTo.pathname === sent.url.pathname : !sent.earlier;
  return wasTurnedAway ? wall : unknownOutcome(wall.message);
}
