// Goes through a listing's pages, so that each row comes once, or a note says why it may not.

/** @import { After, Cursor, Leaf, Next, Note, Page, Tool } from "./types.js" */
import { pageOfCursor, pastPage, placeOn } from "./cursor.js";
import {
  MOVED,
  STUCK,
  followingPage,
  isPastTheEnd,
  isShort,
  isTotalMet,
  pastBlank,
  refusedNote,
  sequelOf,
  shortfall,
} from "./ending.js";
import { Failure } from "./failure.js";
import { isSame } from "./json.js";
import { fetchPage, mayFollow } from "./page.js";
import {
  arrivalOf,
  isUnmistakable,
  placeAfter,
  restartsWith,
  trailAfter,
  trailOf,
} from "./trail.js";

const LONG_PAGE_MS = 120_000;
/** The pages with no new rows that one call reads past. */
const MOST_BLANKS = 5;

/**
 * The last page that was too long for one result, kept so that its parts fit together.
 * @type {{key: string, page: Page, until: number} | undefined}
 */
let longPage;

/**
 * The first rows at or after a place.
 * @type {(tool: Tool, at: Cursor) => Promise<Leaf>}
 */
export const openListing = (tool, at) => (at.r || at.w?.length ? reopen(tool, at) : land(tool, at));

/**
 * What follows a leaf. `doubt` is the place to look at, where only a request will tell.
 * @type {(tool: Tool, leaf: Leaf) => After}
 */
export function knownAfter(tool, { at, page, after }) {
  if (after) return after;
  const end = placeOn(at, page.rows, page.rows.length, []);
  const [sequel, next] = [sequelOf(tool, end, page), page.next ?? page.beyond];
  if (sequel === "end" || !next || isOn(tool, end, next)) {
    return { note: shortfall(tool, end, page) };
  }
  if (!mayFollow(tool, end, next)) return { isForeign: true };
  const turned = pastPage(end, next);
  const cursor =
    tool.paging?.next === "limit"
      ? { ...end, p: turned.p }
      : { ...turned, d: trailAfter(end, page.rows, isShort(tool, end, page)) };
  return { cursor, isDoubtful: sequel === "doubtful" };
}

/**
 * What follows a leaf, by whether the place that was in doubt has rows.
 * @type {(tool: Tool, leaf: Leaf, cursor: Cursor) => Promise<After>}
 */
export async function lookAhead(tool, leaf, cursor) {
  const found = await openListing(tool, cursor).catch(asFailure);
  if (!(found instanceof Failure) && (found.after || found.page.rows.length <= (found.at.r ?? 0))) {
    const after = knownAfter(tool, found);
    if (!after.cursor && !after.isForeign) return after;
  }
  // The total was that of one page.
  if (isTotalMet(cursor)) leaf.at = { ...leaf.at, t: undefined };
  return { cursor };
}

/** @type {(tool: Tool, leaf: Leaf) => void} */
export function keepPage(tool, { at, page }) {
  longPage = { key: keyOfPage(tool, at), page, until: Date.now() + LONG_PAGE_MS };
}

/**
 * Goes on within a page, whose rows may have moved since it was last read.
 * @type {(tool: Tool, at: Cursor) => Promise<Leaf>}
 */
async function reopen(tool, at) {
  const kept = longPage?.key === keyOfPage(tool, at) && longPage.until > Date.now() && longPage;
  const page = kept ? kept.page : await fetchPage(tool, at);
  const before = at.r ?? 0;
  const row = at.l === undefined ? before : placeAfter(page.rows, before, at.l);
  const [r, notes] = [row ?? before, row === undefined ? [MOVED] : []];
  const n = Math.max((at.n ?? 0) + r - before, 0);
  return { at: { ...at, r, n, t: page.total ?? at.t }, page, notes };
}

/**
 * Reads from the start of a page until one has new rows, or the listing is seen to end.
 * @type {(tool: Tool, at: Cursor) => Promise<Leaf>}
 */
async function land(tool, at) {
  /** @type {Set<Note>} */
  const notes = new Set();
  /** @type {(after: After, quota?: number) => Leaf} */
  const blank = (after, quota) => ({ at, page: { rows: [], quota }, notes: [...notes], after });
  for (let blanks = 1; ; blanks += 1) {
    const page = await fetchPage(tool, at).catch(asFailure);
    if (page instanceof Failure) {
      if (at.p !== undefined && isPastTheEnd(tool, at, page)) {
        return blank({ note: refusedNote(at, page) ?? shortfall(tool, at, { rows: [] }) });
      }
      if (blanks === 1) throw page;
      return blank({ cursor: at });
    }
    const isRecounted = at.t !== undefined && (page.total ?? at.t) !== at.t && !isTotalMet(at);
    const isCertain = at.t !== undefined && !isRecounted;
    // Past the end, some sites count nothing.
    if (page.rows.length || at.t === undefined) at = { ...at, t: page.total ?? at.t };
    if (isRecounted && page.rows.length) notes.add(MOVED);
    const arrival = await arrive(tool, at, page);
    const { wasShort } = trailOf(at);
    if (typeof arrival === "object") {
      if (arrival.overlaps && ((!arrival.from && wasShort) || !isCertain)) notes.add(MOVED);
      return { at: { ...at, r: arrival.from }, page, notes: [...notes] };
    }
    const next = pastBlank(tool, at, page, blanks);
    const past = next && mayFollow(tool, at, next) && !isOn(tool, at, next) && pastPage(at, next);
    if (past && blanks < MOST_BLANKS) at = past;
    else if (past && page.saysMore && arrival === "empty")
      return blank({ cursor: past }, page.quota);
    else {
      const isUnsure = page.saysMore || !(wasShort || isUnmistakable(page.rows));
      const isStuck = arrival === "repeated" && isUnsure && at.t === undefined;
      const note = shortfall(tool, at, page) ?? (isStuck ? STUCK : undefined);
      return blank({ note }, page.quota);
    }
  }
}

/** @type {(tool: Tool, at: Cursor, page: Page) => Promise<ReturnType<typeof arrivalOf>>} */
async function arrive(tool, at, page) {
  const whole = { from: 0, overlaps: false };
  if (!tool.paging) return whole;
  const opening = restartsWith(at, page.rows) ? (await fetchPage(tool, { a: at.a })).rows : [];
  const arrival = arrivalOf(tool.paging, at, page.rows, opening);
  return arrival === "repeated" && (await isLikeness(tool, at, page)) ? whole : arrival;
}

/**
 * Whether a page only looks like an earlier one, as two pages of a log can. Past the end a site
 * repeats itself for ever, so a page that differs further on shows that.
 * @type {(tool: Tool, at: Cursor, page: Page) => Promise<boolean>}
 */
async function isLikeness(tool, at, page) {
  const isLoneHit = page.rows.length === 1 && (tool.paging?.size ?? 0) > 1;
  if (isTotalMet(at) || isLoneHit || isUnmistakable(page.rows)) return false;
  let next = followingPage(tool, at, page);
  for (let looks = 0; looks < MOST_BLANKS; looks += 1) {
    if (!next || !mayFollow(tool, at, next)) return true;
    at = pastPage(at, next);
    const later = await fetchPage(tool, at).catch(asFailure);
    if (later instanceof Failure) return isPastTheEnd(tool, at, later);
    if (!isSame(later.rows, page.rows)) return true;
    next = followingPage(tool, at, later);
  }
  return false;
}

/** @type {(tool: Tool, at: Cursor, next: Next) => boolean} */
const isOn = (tool, at, next) => isSame(next, pageOfCursor(tool, at));

/** @type {(tool: Tool, at: Cursor) => string} */
const keyOfPage = (tool, { a, p }) => JSON.stringify([tool.name, a, p]);

/** @param {unknown} thrown */
function asFailure(thrown) {
  if (thrown instanceof Failure) return thrown;
  throw thrown;
}
