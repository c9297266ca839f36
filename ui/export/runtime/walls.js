// Answers that are not data: missing records, logins and errors, whatever their status says.

/** @import { Answer, Extraction, Field, Json } from "./types.js" */
import {
  announcedBarrier,
  barrierIn,
  BRIEF_TEXT,
  headingsOf,
  sign,
  SLIGHT_TEXT,
} from "./barrier.js";
import { itemsOf } from "./data.js";
import { hasMarker, parseHtml, tagged, textOf } from "./dom.js";
import { Failure, paused, unreadable } from "./failure.js";
import { fromJson } from "./formats.js";
import { member, plainText, pointed, tidy } from "./json.js";
import { SITE } from "./site.js";
import { byteLength, listed, mentions, quoted } from "./text.js";

const MENU_ITEMS = 8;
/** A heading of no more words than "404 Not Found" says nothing else. */
const BARE_WORDS = 3;

/** @type {Record<number, string>} */
const CODES = {
  401: "login_required",
  403: "blocked",
  404: "not_found",
  410: "not_found",
  429: "rate_limited",
};

/** @param {Answer} answer */
export function wallByStatus(answer) {
  const { status, headers, text } = answer;
  const announced = announcedBarrier(answer);
  if (announced || (status >= 200 && status < 300)) return announced;
  const wall = wallInsteadOfData(answer);
  if (wall?.isBarrier) return wall;
  const wait = headers.get("retry-after");
  const isPause = wait !== null && (status === 403 || status === 503);
  const code = isPause ? "rate_limited" : (CODES[status] ?? "site_error");
  const said = complaintIn(text);
  const message = `The site answered ${status}${said === undefined ? "" : `: ${quoted(said)}`}.`;
  const hasWait = code === "rate_limited" && /^\d+$/.test(wait ?? "");
  // Too many requests are not cured by sending another at once, whatever the header says.
  if (status === 429 && !Number(wait)) return paused(message, 5);
  if (hasWait) return paused(message, Number(wait));
  return Object.assign(new Failure(code, message), { status });
}

/**
 * What a page means when it comes in place of JSON or text.
 * @param {Answer} answer
 */
export function wallInsteadOfData({ headers, text, url }) {
  return headers.get("content-type")?.includes("html") ? wallIn(parseHtml(text), url) : undefined;
}

/**
 * What a page means when it holds none of the expected data.
 * @type {(root: Element, url: URL) => Failure | undefined}
 */
export function wallIn(root, url) {
  /** @type {(name: string, code: string) => Failure | undefined} */
  const says = (name, code) => {
    const heading = headingsOf(root).find((text) => sign(name).test(text));
    return heading ? errorPage(code, heading) : undefined;
  };
  return barrierIn(root, url) ?? says("missing", "not_found") ?? says("broken", "site_error");
}

/** @param {Element} root */
export const isBrief = (root) => byteLength(textOf(root)) <= BRIEF_TEXT;

/**
 * For a page whose few rows, if it has any, are only the menu of a wall.
 * @type {(rows: number, root: Element, url: URL) => Failure | undefined}
 */
export function wallInsteadOfRows(rows, root, url) {
  if (rows === 0) return wallIn(root, url);
  return rows <= MENU_ITEMS && isBrief(root) ? barrierIn(root, url) : undefined;
}

/**
 * For an answer from where the site sends requests for what is missing.
 * @type {(how: Extraction, url: URL) => Failure | undefined}
 */
export function wallByLanding({ missing_by }, { pathname }) {
  if (member(missing_by, "redirect") !== pathname) return undefined;
  const message = `The site has no such record: it sent the request on to ${quoted(pathname)}.`;
  return new Failure("not_found", message);
}

/** @type {(how: Extraction, root: Element, url: URL) => Failure | undefined} */
export function wallInsteadOfRecord({ at, missing, missing_by, found }, root, url) {
  const [headings, [before, after]] = [headingsOf(root), missing?.split("{}") ?? []];
  const said = headings.find((heading) =>
    after === undefined
      ? heading === before
      : heading.startsWith(before) && heading.slice(before.length).endsWith(after),
  );
  if (said) return errorPage("not_found", said);
  const [[main], wall] = [tagged(root, at || "body"), wallIn(root, url)];
  if (!wall || !main || wall.isBarrier) return wall;
  // A record may be about an error, so its heading counts only when nothing shows it to be one.
  const isBare = headings.some(
    (heading) =>
      heading.split(" ").length <= BARE_WORDS &&
      ["missing", "broken"].some((name) => sign(name).test(heading)),
  );
  const knowsMissing = (missing || missing_by) && wall.code === "not_found";
  const isLikely = tagged(main, "dt, th").length > 1 || knowsMissing;
  const isRecord = byteLength(textOf(main)) >= SLIGHT_TEXT || hasMarker(found, root);
  return isRecord || (isLikely && !isBare) ? undefined : wall;
}

/**
 * Whether a JSON record that speaks of a failure has the members of a record all the same.
 * @type {(fields: Field[], data: Json) => boolean | undefined}
 */
function isWholeRecord(fields, data) {
  const isOwn = (/** @type {string} */ key) => !listed(SITE.words.about_failure, key);
  const pointers = fields.filter((one) => !one.extra).map((one) => one.at ?? "");
  const own = pointers.filter((at) => isOwn(at.slice(1)));
  const has = own.filter((at) => (pointed(data, at.split("/*")[0]) ?? null) !== null).length;
  if (!own.length) return ("id" in data && Object.keys(data).filter(isOwn).length > 2) || undefined;
  if (has > 1 && has * 2 >= own.length) return true;
  return has <= 1 && own.length >= 3 ? false : undefined;
}

/**
 * For JSON that reports an error, or lacks the data.
 * @type {(how: Extraction, root: Json) => Failure | undefined}
 */
export function wallInJson(how, root) {
  const [data, fields] = [pointed(root, how.at), Object.values(how.fields)];
  const hasFields =
    !fields.length || fields.some((one) => pointed(data, one.at ?? "") !== undefined);
  const speaksOfFailure = how.shape === "record" && reportedIn(data) !== undefined;
  const isWhole = speaksOfFailure ? isWholeRecord(fields, data) : undefined;
  const isRecord =
    isWhole ?? (data !== undefined && data !== null && hasFields && !errorType(data));
  const isPresent = how.shape === "rows" ? itemsOf(data).length > 0 : isRecord;
  // A flag beside the data is about the request. Within a record, it is about the record.
  const isRefused = !(isWhole && !how.at) && (root?.ok === false || root?.success === false);
  if (isPresent && !isRefused) return undefined;
  // The error may sit at any level on the way to the data.
  const keys = how.at.split("/");
  const way = keys.map((_, index) => pointed(root, keys.slice(0, index + 1).join("/")));
  const levels = way.filter((level) => level !== undefined);
  const said = levels.map(reportedIn).find((text) => text !== undefined);
  if (said !== undefined) return new Failure(codeOf(said), `The site reported ${quoted(said)}.`);
  const isBlank = tidy(levels.at(-1)) === undefined;
  // An XML list with no items has no element for them.
  const hasNoItems = how.format === "xml" && levels.length === keys.length - 1;
  if (how.shape === "rows") return isBlank || hasNoItems ? undefined : unreadable();
  return isBlank ? new Failure("not_found", "The site has no such record.") : unreadable();
}

/**
 * The kind of failure that a site's own words describe.
 * @param {string} said
 */
export function codeOf(said) {
  const codes = ["drifted", "not_found", "login_required", "blocked"];
  return codes.find((code) => sign(`says_${code}`).test(said)) ?? "site_error";
}

/**
 * The error that a JSON value reports, as text.
 * @param {Json} value
 * @returns {string | undefined}
 */
export function reportedIn(value) {
  /** @param {Json} from */
  const message = (from) => firstText(from, ["message", "detail", "msg", "title", "code"]);
  if (errorType(value)) return `${errorType(value)}: ${message(value) ?? ""}`;
  const error = tidy(member(value, "errors")) ?? tidy(member(value, "error"));
  if (Array.isArray(error)) return message(error[0]) ?? plainText(error[0]);
  // A code alone says less than the sentence beside it.
  if (typeof error === "string" && message(value) && message(value) === value.code) {
    return `${value.code}: ${error}`;
  }
  if (error) return message(error) ?? message(value) ?? plainText(error);
  const failed = value?.ok === false || value?.success === false || value?.status === "error";
  return failed ? (message(value) ?? "a failure") : undefined;
}

/** @type {(code: string, heading: string) => Failure} */
const errorPage = (code, heading) =>
  new Failure(code, `The site answered with the page ${quoted(heading)}.`);

/** @type {(value: Json, keys: string[]) => string | undefined} */
function firstText(value, keys) {
  return keys.map((key) => member(value, key)).find((text) => typeof text === "string");
}

/** @param {Json} value */
function errorType(value) {
  const type = firstText(value, ["__typename"]);
  return type && /Error$|NotFound/.test(type) ? type : undefined;
}

/**
 * The site's own words in an error response.
 * @param {string} text
 */
function complaintIn(text) {
  const value = fromJson(text);
  if (value !== undefined) {
    return reportedIn(value) ?? firstText(value, ["message", "detail", "error_message"]);
  }
  const root = parseHtml(text);
  const notes = tagged(root, "[role=alert], [class]").filter(
    (note) => note.matches("[role=alert]") || mentions(note.getAttribute("class"), "error"),
  );
  const brief = [...notes, root].map(textOf).find((own) => own && byteLength(own) < SLIGHT_TEXT);
  return brief ?? headingsOf(root).at(0);
}
