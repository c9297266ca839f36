// One exchange of a recording, as the page's side and the extension's side both know it.

import { multipart } from "../runtime/multipart.js";

/**
 * A `form` has no answer of its own: that is the `document` which follows it.
 * @typedef {object} Heard
 * @property {"fetch" | "xhr" | "document" | "form"} kind
 * @property {number} time
 * @property {string} method
 * @property {string} url
 * @property {[string, string][]} headers
 * @property {string} body
 * @property {number} status
 * @property {[string, string][]} answerHeaders
 * @property {string} answer
 * @property {boolean} [redirected]
 */

/** The name of the event that carries one. */
export const HEARD = "wma-heard";
export const MAX_BODY = 8 << 20;

/**
 * Whether an answer of this type is text that ends.
 * @param {string | null} type
 */
export const isText = (type) => /json|xml|^text\/(?!event-stream)/.test(type ?? "");

/**
 * A body's type, if it implies one, and its text. Files are left out.
 * @type {(body: unknown, isMultipart: boolean) => string[]}
 */
export function encodedBody(body, isMultipart) {
  if (!(body instanceof FormData || body instanceof URLSearchParams)) {
    return ["", typeof body === "string" ? body : ""];
  }
  /** @type {[string, string][]} */
  const pairs = [...body].map(([name, value]) => [name, typeof value === "string" ? value : ""]);
  if (isMultipart) return multipart(pairs);
  return ["application/x-www-form-urlencoded", String(new URLSearchParams(pairs))];
}
