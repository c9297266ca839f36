// A recording as a HAR 1.2 file.

/** @import { Heard } from "./heard.js" */

/** The longest that a form's answer is taken to need. */
const FORM_WAIT_MS = 60_000;

/** @param {Heard[]} recording */
export function harOf(recording) {
  const entries = withFormsAnswered(recording.toSorted((a, b) => a.time - b.time)).map(harEntry);
  return { log: { version: "1.2", creator: { name: "wma export", version: "1" }, entries } };
}

/**
 * A sent form is answered by the next page, or by a redirect to it.
 * @param {Heard[]} recording
 * @returns {Heard[]}
 */
function withFormsAnswered(recording) {
  const answers = new Set();
  return recording.flatMap((heard, index) => {
    if (heard.kind !== "form") return answers.has(heard) ? [] : [heard];
    const page = recording.slice(index).find((later) => later.kind === "document");
    if (!page || page.time - heard.time > FORM_WAIT_MS) return [heard];
    if (page.redirected || page.url !== heard.url) {
      return [{ ...heard, status: 303, answerHeaders: [["location", page.url]] }];
    }
    answers.add(page);
    const { status, answerHeaders, answer } = page;
    return [{ ...heard, status, answerHeaders, answer }];
  });
}

/** @param {Heard} heard */
function harEntry({ kind, time, method, url, headers, body, status, answerHeaders, answer }) {
  /** @param {[string, string][]} pairs */
  const named = (pairs) => pairs.map(([name, value]) => ({ name, value }));
  /** @type {(pairs: [string, string][], name: string) => string} */
  const header = (pairs, name) => new Map(pairs).get(name) ?? "";
  const unknown = { httpVersion: "", cookies: [], headersSize: -1, bodySize: -1 };
  return {
    startedDateTime: new Date(time).toISOString(),
    time: 0,
    _resourceType: kind === "form" ? "document" : kind,
    request: {
      ...{ method, url, headers: named(headers), ...unknown },
      queryString: named([...(URL.parse(url)?.searchParams ?? [])]),
      ...(body && { postData: { mimeType: header(headers, "content-type"), text: body } }),
    },
    response: {
      ...{ status, statusText: "", headers: named(answerHeaders), ...unknown },
      redirectURL: header(answerHeaders, "location"),
      content: { size: -1, mimeType: header(answerHeaders, "content-type"), text: answer },
    },
    cache: {},
    timings: { send: 0, wait: 0, receive: 0 },
  };
}
