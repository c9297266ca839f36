// Whether an answer in JSON refuses a write.

/** @import { Sent } from "./refusal.js" */
/** @import { Answer, Json } from "./types.js" */
import { Failure } from "./failure.js";
import { isObject, member, membersOf, plainText, tidy } from "./json.js";
import { CREATED, doubted, FAILED_WORDS, rejected, wasSent } from "./refusal.js";
import { listed, mentions, quoted } from "./text.js";
import { codeOf, reportedIn } from "./walls.js";

/**
 * For an answer with a success status.
 * @type {(body: Json, answer: Answer, sent: Sent) => Failure | undefined}
 */
export function refusalInJson(body, { status, redirected }, sent) {
  const whole = errorIn(body);
  if (whole === undefined) return undefined;
  const [isCreated, hasRecord] = [status === CREATED, holdsRecord(body)];
  const own = withoutEchoes(body, sent);
  const said = errorIn(own);
  if (said === undefined) {
    const isEcho = isCreated || hasRecord || sent.values.every((value) => holdsText(body, value));
    return isEcho ? undefined : doubted(quoted(whole));
  }
  const isFlagged = ["ok", "success"].some((flag) => member(own, flag) === false);
  if (isCreated && hasRecord && !isFlagged) return undefined;
  // A mutation can succeed, and one field of its result still fail. So can part of a batch.
  const hasResult =
    [body, member(body, "errors")].some(Array.isArray) &&
    resultsIn(body, true).some(
      (one) => tidy(one) !== undefined && errorIn(one, false) === undefined,
    );
  const showsEffect = hasRecord || hasResult || JSON.stringify(own) !== JSON.stringify(body);
  if (isCreated || redirected || (showsEffect && !isFlagged)) return doubted(quoted(said));
  if (codeOf(said) === "site_error") return rejected(quoted(said));
  return new Failure(codeOf(said), `The site reported ${quoted(said)}.`);
}

/**
 * The error that an answer reports, at its top or in the result of a mutation or a batch.
 * @type {(value: Json, isTop?: boolean) => string | undefined}
 */
export function errorIn(value, isTop = true) {
  const keys = ["userErrors", "errorMessage", "error_message", "validationErrors"];
  const error = keys.map((key) => tidy(member(value, key))).find((one) => one !== undefined);
  /** @param {Json} word */
  const saysNo = (word) =>
    word === false || (typeof word === "string" && listed(FAILED_WORDS, word.toLowerCase()));
  // Deeper down, `status` is more likely that of a record, such as a failed run.
  const refuses =
    isTop && value?.id === undefined && [value, value?.status, value?.result].some(saysNo);
  const inner = resultsIn(value, isTop);
  return (
    reportedIn({ error }) ??
    reportedIn(value) ??
    (refuses ? JSON.stringify(value) : undefined) ??
    inner.map((one) => errorIn(one, false)).find((said) => said !== undefined)
  );
}

/**
 * The answers of a batch, or the results of mutations.
 * @type {(value: Json, isTop: boolean) => Json[]}
 */
function resultsIn(value, isTop) {
  if (isTop && Array.isArray(value)) return value;
  return membersOf(member(value, "data")).map(([, result]) => result);
}

/**
 * Whether something in an answer has an id, other than an error or the envelope of a remote call.
 * @type {(value: Json) => boolean}
 */
function holdsRecord(value) {
  if (Array.isArray(value)) return value.some(holdsRecord);
  const isEnvelope = ["jsonrpc", "result"].some((key) => member(value, key) !== undefined);
  const hasId = !isEnvelope && ![undefined, 0].includes(tidy(member(value, "id")));
  return hasId || membersOf(value).some(([key, one]) => !namesErrors(key) && holdsRecord(one));
}

/** @type {(value: Json, text: string) => boolean} */
function holdsText(value, text) {
  if (!isCompound(value)) return plainText(value).trim() === text.trim();
  return Object.values(value).some((inner) => holdsText(inner, text));
}

/**
 * An answer with `null` wherever it only repeats an argument. An error's details stay whole,
 * since they often quote the value that is wrong.
 * @type {(value: Json, sent: Sent) => Json}
 */
function withoutEchoes(value, sent) {
  if (Array.isArray(value)) return value.map((item) => withoutEchoes(item, sent));
  if (!isCompound(value)) return wasSent(sent, plainText(value)) ? null : value;
  const members = membersOf(value).map(([key, inner]) => {
    return [key, namesErrors(key) && isCompound(inner) ? inner : withoutEchoes(inner, sent)];
  });
  return Object.fromEntries(members);
}

/** @param {string} key */
const namesErrors = (key) => mentions(key, "error errors");

/** @param {Json} value */
const isCompound = (value) => Array.isArray(value) || isObject(value);
