// A read: its cursor resumed, its page fetched, its fields chosen and its result bounded.

/** @import { Cursor, Envelope, Next, Page, Row, Tool } from "./types.js" */
import { checkArguments } from "./arguments.js";
import { checkLanding } from "./barrier.js";
import { decodeCursor, fingerprint, pageOfCursor } from "./cursor.js";
import { Bounder, envelopeOf } from "./envelope.js";
import { extract } from "./extract.js";
import { Failure, invalid } from "./failure.js";
import { checkFields, chosenFields, listsAll, readsAll } from "./fields.js";
import { isSame, member } from "./json.js";
import { followLink } from "./link.js";
import { checkMeter, readMeter } from "./meter.js";
import { fillRequest } from "./request.js";
import { send } from "./send.js";
import { listed } from "./text.js";
import { fetchTokens, keptTokens, standIns } from "./tokens.js";
import { Values } from "./values.js";

/** What a site might answer to an expired token or an old build id. */
const STALE_CODES = "blocked drifted login_required not_found site_error";
const LONG_PAGE_MS = 120_000;

/**
 * The last page that was too long for one result, kept so that its parts fit together.
 * @type {{key: string, page: Page, until: number} | undefined}
 */
let longPage;

/** @type {(tool: Tool, given: Row) => Promise<Envelope>} */
export async function runRead(tool, given) {
  const at = given.cursor ? resume(tool, given) : { a: given };
  const { fields = [], ...sent } = at.a ?? {};
  const how = { ...tool.result, reads_all: readsAll(tool.result, fields) };
  if (listsAll(how)) checkFields(how, fields, []);
  const key = JSON.stringify([tool.name, sent, at.p, how.reads_all]);
  const kept = (at.r || at.w?.length) && longPage?.key === key ? longPage : undefined;
  const page =
    kept && kept.until > Date.now()
      ? kept.page
      : await fetchPage({ ...tool, result: how }, sent, pageOfCursor(tool, at));
  if (given.fields && page.rows.length) checkFields(how, fields, page.rows);
  const envelope = bound(tool, at, page, fields);
  if (envelope.truncated) longPage = { key, page, until: Date.now() + LONG_PAGE_MS };
  return envelope;
}

/**
 * Arguments beside a cursor must be those that it was made with. Only `fields` may change.
 * @type {(tool: Tool, given: Row) => Cursor}
 */
function resume(tool, { cursor, ...others }) {
  const at = decodeCursor(tool, cursor);
  for (const [name, value] of Object.entries(others)) {
    if (isSame(member(at.a, name) ?? member(tool.params, name)?.fallback, value)) continue;
    if (name !== "fields" || at.w?.length) {
      throw invalid(
        `\`${name}\` differs from the call that gave this cursor.`,
        "Pass the cursor alone to continue, or leave it out to start again.",
      );
    }
    at.a = { ...at.a, fields: value };
  }
  checkArguments(tool, at.a ?? {});
  return at;
}

/** @type {(tool: Tool, given: Row, next: Next | undefined) => Promise<Page>} */
async function fetchPage(tool, given, next) {
  // Unsafe values are refused before anything is sent, even for a token.
  prepare(tool, given, standIns(tool), next);
  /** @param {Row} tokens */
  const attempt = async (tokens) => {
    const request = prepare(tool, given, tokens, next);
    checkMeter(tool);
    const answer = await send(request, tool.result.charset);
    const { status, quota } = readMeter(tool, answer);
    checkLanding(request.url, answer.url);
    return { ...extract(tool, { ...answer, status }, pagingValue(tool, next)), quota };
  };
  const kept = keptTokens(tool);
  try {
    if (kept) return await attempt(kept);
  } catch (error) {
    if (!(error instanceof Failure && listed(STALE_CODES, error.code))) throw error;
  }
  return attempt(await fetchTokens(tool));
}

/**
 * The request for a tool's first page, or for a later one.
 * @param {Tool} tool
 * @param {Row} given
 * @param {Row} tokens
 * @param {Next | undefined} next
 */
function prepare(tool, given, tokens, next) {
  const first = fillRequest(new Values(tool, given, tokens, pagingValue(tool, next)));
  return next?.url ? followLink(tool, first, next.url) : first;
}

/** @type {(tool: Tool, next: Next | undefined) => unknown} */
const pagingValue = (tool, next) => next?.value ?? tool.paging?.first;

/** @type {(tool: Tool, at: Cursor, page: Page, fields: string[]) => Envelope} */
function bound(tool, at, page, fields) {
  const how = tool.result;
  const isListing = how.shape === "rows" && how.format !== "text";
  // Past the end, many sites give the last page again.
  if (at.d === fingerprint(page.rows)) return envelopeOf(isListing ? [] : {});
  const rows = page.rows.map((row) => chosenFields(how, fields, row));
  const bounder = new Bounder(tool, at, afterPage(tool, at, page), page.quota);
  return isListing ? bounder.rows(rows) : bounder.partOf(rows[0], false);
}

/** @type {(tool: Tool, at: Cursor, page: Page) => Cursor | "foreign" | undefined} */
function afterPage(tool, at, { next, rows }) {
  if (!next || isSame(next, pageOfCursor(tool, at))) return undefined;
  try {
    if (next.url) prepare(tool, at.a ?? {}, standIns(tool), next);
  } catch {
    return "foreign";
  }
  const p = next.url ? next.url.pathname + next.url.search + next.url.hash : next.value;
  return { a: at.a, p, d: fingerprint(rows) };
}
