// One of a tool's pages: its request made, sent and read.

/** @import { Cursor, Next, Page, Row, Tool } from "./types.js" */
import { checkLanding } from "./barrier.js";
import { pageOfCursor } from "./cursor.js";
import { extract } from "./extract.js";
import { Failure } from "./failure.js";
import { followLink } from "./link.js";
import { checkMeter, readMeter } from "./meter.js";
import { fillRequest } from "./request.js";
import { send } from "./send.js";
import { listed } from "./text.js";
import { fetchTokens, keptTokens, standIns } from "./tokens.js";
import { Values } from "./values.js";

/** What a site might answer to an expired token or an old build id. */
const STALE_CODES = "blocked drifted login_required not_found site_error";

/** @type {(tool: Tool, at: Cursor) => Promise<Page>} */
export async function fetchPage(tool, at) {
  const [given, next] = [at.a ?? {}, pageOfCursor(tool, at)];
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

/** @type {(tool: Tool, at: Cursor, next: Next) => boolean} */
export function mayFollow(tool, at, next) {
  try {
    if (next.url) prepare(tool, at.a ?? {}, standIns(tool), next);
    return true;
  } catch {
    return false;
  }
}
