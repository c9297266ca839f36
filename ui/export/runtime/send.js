// Sends a request with the page's own session, within wma's limits of pace, time and size.

/** @import { Answer, Filled } from "./types.js" */
import { Failure } from "./failure.js";
import { SITE } from "./site.js";

const PACE_MS = 500;
const DEADLINE_MS = 30_000;
const MAX_ANSWER = 16 << 20;

/** @type {Map<string, number>} When each public origin may next be asked. */
const TURNS = new Map();

/** @type {(url: URL) => Filled} */
export const getRequest = (url) => ({ method: "GET", url, headers: new Map() });

/**
 * @param {Filled} request
 * @param {string} [charset] The answer's encoding, where its header names none.
 * @returns {Promise<Answer>}
 */
export async function send({ method, url, headers, body }, charset) {
  if ([...headers.values()].some((value) => /[^\t -~]/.test(value))) {
    const suggestion = "Give only ASCII text for an argument that goes into a header.";
    throw new Failure("refused", "The tool's request has an illegal header.", suggestion);
  }
  await takeTurn(url.origin);
  try {
    const response = await fetch(url, {
      method,
      body,
      headers: [...headers],
      credentials: SITE.credentialed.includes(url.origin) ? "include" : "same-origin",
      // A page may name another of its own pages as the referrer, but not set that header.
      referrer: headers.get("referer"),
      cache: "no-store",
      signal: AbortSignal.timeout(DEADLINE_MS),
    });
    const { status, redirected } = response;
    const text = await bodyText(response, charset);
    return { url: new URL(response.url), status, redirected, headers: response.headers, text };
  } catch (error) {
    if (error instanceof Failure) throw error;
    const suggestion =
      url.origin === location.origin
        ? "Check the connection, and that the user is logged in to the site."
        : `That origin may not answer this page. Open ${url.origin}, and call the tool there.`;
    throw new Failure("unreachable", `No answer came from ${url.origin}.`, suggestion);
  }
}

/** @param {string} origin */
async function takeTurn(origin) {
  if (SITE.local.includes(origin)) return;
  const wait = Math.max((TURNS.get(origin) ?? 0) - Date.now(), 0);
  TURNS.set(origin, Date.now() + wait + PACE_MS);
  if (wait) await new Promise((resolve) => setTimeout(resolve, wait));
}

/** @type {(response: Response, charset?: string) => Promise<string>} */
async function bodyText(response, charset) {
  const decoder = decoderFor(response.headers.get("content-type") ?? "", charset);
  const reader = response.body?.getReader();
  let [text, size] = ["", 0];
  for (let chunk; (chunk = (await reader?.read())?.value);) {
    if ((size += chunk.length) > MAX_ANSWER) {
      await reader?.cancel();
      throw new Failure("too_large", "The answer is over 16 MiB.", "Narrow the arguments.");
    }
    text += decoder.decode(chunk, { stream: true });
  }
  return text + decoder.decode();
}

/** @type {(type: string, charset?: string) => TextDecoder} */
function decoderFor(type, charset) {
  try {
    return new TextDecoder(/charset="?([^";\s]+)/i.exec(type)?.[1] ?? charset);
  } catch {
    return new TextDecoder();
  }
}
