// Whether a site accepted a write. Many say no with a success status, so the answer is read.

/** @import { Notes } from "./notes.js" */
/** @import { Answer, Json, Row } from "./types.js" */
import { parseHtml } from "./dom.js";
import { Failure } from "./failure.js";
import { fromJson } from "./formats.js";
import { formSending } from "./forms.js";
import { member, membersOf, tidy } from "./json.js";
import { LONGEST_NOTE, notesOf, objectionsIn } from "./notes.js";
import { byteLength, listed, quoted, wordsOf } from "./text.js";
import { codeOf, isBrief, reportedIn, wallByStatus, wallIn } from "./walls.js";

/** @typedef {{url: URL, fields: string[], earlier?: Notes}} Sent What else is known of a write. */

const FAILED_WORDS = "error fail failed failure invalid denied";

/**
 * The record of an accepted write. Any other outcome is thrown.
 * @type {(answer: Answer, sent: Sent) => Row}
 */
export function acceptance(answer, sent) {
  const [type, text] = [answer.headers.get("content-type") ?? "", answer.text.trim()];
  const body = fromJson(answer.text);
  const root = body === undefined && type.includes("html") ? parseHtml(answer.text) : undefined;
  const wall = wallByStatus(answer);
  if (wall) throw byStatus(answer, wall, body, root && notesOf(root, sent.earlier));
  const record = { outcome: "accepted", http_status: answer.status, url: answer.url.href };
  if (body !== undefined) {
    const said = refusalIn(body);
    if (said !== undefined) throw byJson(body, said);
    return tidy(body) === undefined ? record : { ...record, answer: tidy(body) };
  }
  if (type.includes("json") && text) {
    throw unknownOutcome("The site's answer is cut off, or is not JSON.");
  }
  const message = root ? saidByPage(root, answer, sent) : byteLength(text) <= LONGEST_NOTE && text;
  if (!root && message && listed(FAILED_WORDS, wordsOf(message)[0]))
    throw rejected(quoted(message));
  return message ? { ...record, message } : record;
}

/** @param {string} what */
export function unknownOutcome(what) {
  return new Failure("outcome_unknown", `The write was sent, and may have taken effect. ${what}`);
}

/** @param {string} said */
const rejected = (said) => new Failure("rejected", `The site rejected the input: ${said}.`);

/** @type {(answer: Answer, wall: Failure, body: Json, notes: Notes | undefined) => Failure} */
function byStatus({ status, redirected }, wall, body, notes) {
  // After a redirect, the status is that of another page.
  const isUnsure = redirected && wall.code !== "login_required";
  if (wall.code !== "site_error") {
    return isUnsure ? unknownOutcome(`It redirected to another page. ${wall.message}`) : wall;
  }
  if (isUnsure || status < 400 || status >= 500) return unknownOutcome(wall.message);
  const inJson = body !== undefined && quoted(refusalIn(body) ?? JSON.stringify(body));
  const said = inJson || (notes && objectionsIn(notes));
  const message = `The site rejected the input with status ${status}: ${said}.`;
  return new Failure("rejected", said ? message : wall.message);
}

/** @type {(body: Json, said: string) => Failure} */
function byJson(body, said) {
  const results = membersOf(member(body, "data")).map(([, result]) => tidy(result));
  const hasResult = results.some((one) => one !== undefined && refusalIn(one) === undefined);
  // A mutation can succeed, and one field of its result still fail.
  if (hasResult && Array.isArray(body.errors)) {
    return unknownOutcome(`The site gave a result, and also ${quoted(said)}.`);
  }
  if (codeOf(said) === "site_error") return rejected(quoted(said));
  return new Failure(codeOf(said), `The site reported ${quoted(said)}.`);
}

/**
 * The error that an answer reports, at its top or in the result of a mutation or a batch.
 * @type {(value: Json, isTop?: boolean) => string | undefined}
 */
function refusalIn(value, isTop = true) {
  const keys = ["userErrors", "errorMessage", "error_message", "validationErrors"];
  const error = keys.map((key) => tidy(member(value, key))).find((one) => one !== undefined);
  /** @param {Json} word */
  const saysNo = (word) =>
    word === false || (typeof word === "string" && listed(FAILED_WORDS, word.toLowerCase()));
  // Deeper down, `status` is more likely that of a record, such as a failed run.
  const refuses =
    isTop && value?.id === undefined && [value, value?.status, value?.result].some(saysNo);
  const results = membersOf(member(value, "data")).map(([, result]) => result);
  const inner = isTop && Array.isArray(value) ? value : results;
  return (
    reportedIn({ error }) ??
    reportedIn(value) ??
    (refuses ? JSON.stringify(value) : undefined) ??
    inner.map((one) => refusalIn(one, false)).find((said) => said !== undefined)
  );
}

/**
 * What a page says of a write that it accepted.
 * @type {(root: Element, answer: Answer, sent: Sent) => string}
 */
function saidByPage(root, { url, redirected }, sent) {
  const wall = isBrief(root) ? wallIn(root, url) : undefined;
  if (wall?.isBarrier) throw wall;
  const notes = notesOf(root, sent.earlier);
  const again = redirected ? undefined : formSending(root, url, sent.url, sent.fields);
  const objects = notes.bad.length || (again && notes.doubtful.length);
  if (objects && !notes.good.length) throw rejected(objectionsIn(notes));
  // Only now, since a form that shows its errors often has "Error" in its title too.
  if (wall) throw unknownOutcome(wall.message);
  if (again?.isTypedIn && !notes.good.length) {
    throw unknownOutcome(
      "The site showed the filled form again, with no word of success or error.",
    );
  }
  return [...notes.good, ...notes.bad].join(" ");
}
