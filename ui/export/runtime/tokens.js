// Fetches the values that a site hands out and wants back, and keeps them for a short time.

/** @import { Answer, Json, Row, Tool } from "./types.js" */
import { checkLanding } from "./barrier.js";
import { parseHtml, tagged } from "./dom.js";
import { Failure } from "./failure.js";
import { fromJson } from "./formats.js";
import { plainText, pointed } from "./json.js";
import { STAND_IN } from "./link.js";
import { getRequest, send } from "./send.js";
import { percentDecoded } from "./text.js";
import { wallByStatus, wallInsteadOfData } from "./walls.js";

const TOKEN_LIFE_MS = 300_000;

/** @type {Map<string, {tokens: Row, until: number}>} By what a tool says of its tokens. */
const KEPT_TOKENS = new Map();

/**
 * Harmless values for a tool's tokens, to try its template with before fetching the real ones.
 * @param {Tool} tool
 */
export function standIns(tool) {
  return Object.fromEntries(Object.keys(tool.tokens).map((name) => [name, STAND_IN]));
}

/** @param {Tool} tool */
export function keptTokens(tool) {
  const kept = KEPT_TOKENS.get(JSON.stringify(tool.tokens));
  return kept && kept.until > Date.now() ? kept.tokens : undefined;
}

/**
 * Tokens from one page share one request, since they may be valid only together.
 * @param {Tool} tool
 */
export async function fetchTokens(tool) {
  const [pages, found] = [new Map(), new Map()];
  for (const [name, { from, take }] of Object.entries(tool.tokens)) {
    const page = pages.get(from) ?? (await send(getRequest(new URL(from))));
    pages.set(from, page);
    checkLanding(new URL(from), page.url);
    found.set(name, tokenIn(take, page));
    if (!found.get(name)) throw missingToken(name, page);
  }
  const [tokens, until] = [Object.fromEntries(found), Date.now() + TOKEN_LIFE_MS];
  if (found.size) KEPT_TOKENS.set(JSON.stringify(tool.tokens), { tokens, until });
  return tokens;
}

/** @type {(take: Json, page: Answer) => string | null | undefined} */
export function tokenIn({ attribute, json, pattern, cookie }, { text, url }) {
  if (attribute) return tagged(parseHtml(text), attribute.at)[0]?.getAttribute(attribute.name);
  if (json !== undefined) return plainText(pointed(fromJson(text), json));
  if (pattern) return new RegExp(pattern, "u").exec(text)?.[1];
  // This page's cookies are not another host's to receive.
  const cookies = url.hostname === location.hostname ? document.cookie.split("; ") : [];
  const pair = cookies.find((one) => one.startsWith(`${cookie}=`));
  return pair && percentDecoded(pair.slice(cookie.length + 1));
}

/** @type {(name: string, page: Answer) => Failure} */
function missingToken(name, page) {
  const wall = wallByStatus(page) ?? wallInsteadOfData(page);
  const message = `The page that gives the token \`${name}\` had none.`;
  if (!wall || wall.code === "not_found") return new Failure("drifted", message);
  return new Failure(wall.code, `${message} ${wall.message}`, wall.suggestion);
}
