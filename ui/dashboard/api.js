// Calls to the dashboard's server.

/** @import { Fault } from "./types.js" */

/** Moves the token out of the address, so that it stays out of bookmarks and shared screens. */
export function takeToken() {
  const token = /^#token=([\w-]+)$/.exec(location.hash)?.[1];
  if (!token) return;
  sessionStorage.setItem("token", token);
  history.replaceState(null, "", "#/");
}

/**
 * A GET without a body, and a POST with one. It throws a {@link Fault}.
 * @param {string} path
 * @param {object} [body]
 * @returns {Promise<any>}
 */
export async function ask(path, body) {
  const isFile = body instanceof File;
  const headers = new Headers({ authorization: `Bearer ${sessionStorage.getItem("token")}` });
  if (body) headers.set("content-type", isFile ? "application/octet-stream" : "application/json");
  const request = fetch(`/api/${path}`, {
    method: body ? "POST" : "GET",
    headers,
    body: isFile ? body : JSON.stringify(body),
  });
  const [isOk, answer] = await request
    .then(async (response) => [response.ok, JSON.parse(await response.text(), exactly)])
    .catch(() => [false, { error: GONE }]);
  if (!isOk) throw answer.error;
  return answer;
}

/**
 * Keeps the digits of an id that is too long for a number.
 * @param {string} _key
 * @param {unknown} value
 * @param {{source?: string}} [context]
 */
function exactly(_key, value, context) {
  const isRounded = Number.isInteger(value) && !Number.isSafeInteger(value);
  return isRounded ? (context?.source ?? value) : value;
}

/**
 * @param {unknown} thrown
 * @returns {Fault}
 */
export function asFault(thrown) {
  if (!(thrown instanceof Error)) return /** @type {Fault} */ (thrown);
  return { code: "page", message: thrown.message, suggestion: "Reload the page." };
}

/** @type {Fault} */
const GONE = {
  code: "gone",
  message: "wma does not answer.",
  suggestion: "Run `wma ui` again, and open the link that it prints.",
};
