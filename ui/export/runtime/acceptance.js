// Whether a site accepted a write. Many say no with a success status, so the answer is read.

/** @import { Notes } from "./notes.js" */
/** @import { Sent } from "./refusal.js" */
/** @import { Answer, Row } from "./types.js" */
import { announcedBarrier, checkLanding } from "./barrier.js";
import { parseHtml } from "./dom.js";
import { Failure, raise } from "./failure.js";
import { fromJson } from "./formats.js";
import { tidy } from "./json.js";
import { namesAnAction } from "./link.js";
import { LONGEST_NOTE, notesOf, notesSince, objectionsIn } from "./notes.js";
import { errorIn, refusalInJson } from "./refusal-in-json.js";
import { saidByPage } from "./refusal-in-page.js";
import {
  atLogin,
  CREATED,
  doubted,
  FAILED_WORDS,
  rejected,
  unknownOutcome,
  wasSent,
} from "./refusal.js";
import { getRequest, send } from "./send.js";
import { byteLength, listed, quoted, wordsOf } from "./text.js";
import { wallByStatus } from "./walls.js";

/**
 * The record of an accepted write. Any other outcome is thrown.
 * @type {(method: string, answer: Answer, sent: Sent) => Promise<Row>}
 */
export async function acceptance(method, answer, sent) {
  try {
    checkLanding(sent.url, answer.url);
  } catch (wall) {
    throw atLogin(/** @type {Failure} */ (wall), answer.url, sent);
  }
  const wall = wallByStatus(answer);
  if (wall) throw byStatus(wall, answer, sent);
  const record = { outcome: "accepted", http_status: answer.status, url: answer.url.href };
  const [body, text] = [fromJson(answer.text), answer.text.trim()];
  if (body !== undefined) {
    raise(refusalInJson(body, answer, sent));
    return tidy(body) === undefined ? record : { ...record, answer: tidy(body) };
  }
  if (isOfType(answer, "html")) {
    const root = parseHtml(answer.text);
    const wasLed = answer.redirected && answer.status === 200;
    const hasBanner = wasLed && notesSince(notesOf(root), sent.earlier).bad.length > 0;
    const later = hasBanner ? await lookAgain(method, sent.url, answer.url) : undefined;
    const message = saidByPage(root, answer, { ...sent, later });
    return message ? { ...record, message } : record;
  }
  if (isOfType(answer, "json") && text) {
    throw unknownOutcome("The site's answer is cut off, or is not JSON.");
  }
  if (!text || byteLength(text) > LONGEST_NOTE) return record;
  if (listed(FAILED_WORDS, wordsOf(text)[0]) && answer.status !== CREATED && !wasSent(sent, text)) {
    throw answer.redirected ? doubted(quoted(text)) : rejected(quoted(text));
  }
  return { ...record, message: text };
}

/**
 * What the page that a write led to says without the write, if it is safe to load again.
 * @type {(method: string, sentTo: URL, page: URL) => Promise<Notes | undefined>}
 */
async function lookAgain(method, sentTo, page) {
  const mayAct = namesAnAction(page) || (method === "GET" && page.pathname === sentTo.pathname);
  if (mayAct || page.origin !== sentTo.origin) return undefined;
  const again = await send(getRequest(page)).catch(() => undefined);
  const isSame = again?.status === 200 && again.url.href === page.href;
  return isSame ? notesOf(parseHtml(again.text)) : undefined;
}

/** @type {(wall: Failure, answer: Answer, sent: Sent) => Failure} */
function byStatus(wall, answer, sent) {
  const { status, redirected, text } = answer;
  if (redirected && wall.code === "login_required") return atLogin(wall, answer.url, sent);
  // The status is that of another page.
  if (redirected) return unknownOutcome(`It redirected to another page. ${wall.message}`);
  // A gateway may give up on a request that the site goes on with.
  const isRefusal = status >= 400 && status < 500 && status !== 408;
  if (!isRefusal && !announcedBarrier(answer)) return unknownOutcome(wall.message);
  if (wall.code !== "site_error") return wall;
  const body = fromJson(text);
  const inPage = () => objectionsIn(notesSince(notesOf(parseHtml(text)), sent.earlier));
  const inJson = body !== undefined && quoted(errorIn(body) ?? JSON.stringify(body));
  const said = inJson || (isOfType(answer, "html") && inPage());
  const message = `The site rejected the input with status ${status}: ${said}.`;
  return new Failure("rejected", said ? message : wall.message);
}

/** @type {(answer: Answer, type: string) => boolean} */
const isOfType = ({ headers }, type) => Boolean(headers.get("content-type")?.includes(type));
