// A write: readied with a fresh form and fresh tokens, sent once, and judged by its answer.

/** @import { Envelope, Filled, Row, Tool } from "./types.js" */
import { acceptance } from "./acceptance.js";
import { checkLanding } from "./barrier.js";
import { parseHtml } from "./dom.js";
import { envelopeOf, MAX_RESULT, noting } from "./envelope.js";
import { Failure, raise } from "./failure.js";
import { formSending } from "./forms.js";
import { plainText } from "./json.js";
import { notesOf } from "./notes.js";
import { unknownOutcome } from "./refusal.js";
import { fillRequest, fillUrl } from "./request.js";
import { getRequest, send } from "./send.js";
import { takePart } from "./split.js";
import { fetchTokens, standIns, tokenIn } from "./tokens.js";
import { Values } from "./values.js";
import { wallByStatus, wallIn } from "./walls.js";

/** @type {(tool: Tool, given: Row) => Promise<Envelope>} */
export async function runWrite(tool, { dry_run, ...given }) {
  // Unsafe values are refused before anything is sent, even for a token.
  const values = new Values(tool, given, standIns(tool));
  const draft = fillRequest(values);
  const page = tool.request.form_page && fillUrl(tool.request.form_page, values);
  if (dry_run) return boundedOnce(preview(draft, page));
  let form = page && (await readForm(tool, page, draft.url));
  const tokens = form?.tokens ?? (await fetchTokens(tool));
  // A page may end the tokens given out before it, so the form's page comes last.
  if (page && !form?.tokens) form = await readForm(tool, page, draft.url);
  const request = fillRequest(new Values(tool, given, tokens), form?.presets);
  if (page && !request.headers.has("referer")) request.headers.set("referer", page.href);
  const answer = await send(request).catch((error) => {
    throw error.code === "refused" ? error : unknownOutcome(error.message);
  });
  try {
    const values = Object.values(given).flat().map(plainText);
    const sent = { url: draft.url, fields: sentNames(tool), values, earlier: form?.notes };
    return boundedOnce(await acceptance(request.method, answer, sent));
  } catch (error) {
    if (error instanceof Failure && error.code !== "too_large") throw error;
    throw unknownOutcome("The site's answer could not be read.");
  }
}

/**
 * What the form holds now, what its page says, and the tool's tokens if the page has them all.
 * @param {Tool} tool
 * @param {URL} page
 * @param {URL} action
 */
async function readForm(tool, page, action) {
  const answer = await send(getRequest(page));
  checkLanding(page, answer.url);
  raise(wallByStatus(answer));
  const root = parseHtml(answer.text);
  const form = formSending(root, answer.url, action, sentNames(tool));
  // Another origin's fields are not this one's to receive.
  if (!form || answer.url.origin !== page.origin) {
    throw wallIn(root, answer.url) ?? noForm(answer.url.pathname !== page.pathname);
  }
  const found = Object.entries(tool.tokens).map(([name, { from, take }]) => {
    return [name, new URL(from).origin === page.origin && tokenIn(take, answer)];
  });
  return {
    presets: { query: [...form.action.searchParams], body: form.presets },
    notes: notesOf(root),
    tokens: found.every(([, value]) => value) ? Object.fromEntries(found) : undefined,
  };
}

/** @param {boolean} wasRedirected */
function noForm(wasRedirected) {
  const what = wasRedirected ? "led to another page" : "no longer has the form";
  return new Failure(
    wasRedirected ? "not_found" : "drifted",
    `The form's address ${what}, so nothing was sent.`,
    "Check that the record exists and may be changed. If so, capture the site again.",
  );
}

/** @param {Tool} tool */
const sentNames = ({ request: { body } }) =>
  Object.keys(body?.form ?? body?.multipart ?? {}).filter((name) => name !== "$members");

/**
 * The request as it would be sent, with stand-ins for its tokens.
 * @type {(draft: Filled, page: URL | undefined) => Row}
 */
function preview({ method, url, headers, body }, page) {
  return {
    ...{ outcome: "not_sent", dry_run: true, method, url: url.href },
    ...(page && { other_fields_from: page.href }),
    headers: Object.fromEntries(headers),
    ...(body !== undefined && { body }),
  };
}

/**
 * A write has no cursor, since continuing it would send it again.
 * @param {Row} data
 */
function boundedOnce(data) {
  const part = takePart(data, [], MAX_RESULT - 1500);
  const envelope = envelopeOf(part?.value ?? null);
  const note = "The end of this result is left out. Do not repeat the call to get it.";
  return part && !part.rest ? envelope : noting(envelope, note);
}
