// Recognizing a page that stands in front of the content: a bot check, a paywall, a login or a
// request for consent.

/** @import { Answer } from "./types.js" */
import { ancestorsOf, classesOf, isUnseen, tagged, textOf } from "./dom.js";
import { Failure } from "./failure.js";
import { SITE } from "./site.js";
import { byteLength, listed, mentions, squeeze } from "./text.js";

/** A page with more text than this has content of its own. */
export const BRIEF_TEXT = 1500;
export const SLIGHT_TEXT = 300;

/**
 * One of wma's own patterns.
 * @param {string} name
 */
export const sign = (name, flags = "") => new RegExp(SITE.words[name], `iu${flags}`);

/**
 * What an answer's head says, whatever its body is.
 * @param {Answer} answer
 */
export function announcedBarrier({ headers, status }) {
  const names = ["cf-mitigated", "x-amzn-waf-action", "x-vercel-mitigated"];
  const challenges = names.some((name) => /^(challenge|captcha)$/.test(headers.get(name) ?? ""));
  if (challenges) return barrier("a bot check");
  return status === 402 ? barrier("a paywall") : undefined;
}

/** @type {(root: Element, url: URL) => Failure | undefined} */
export function barrierIn(root, url) {
  const text = textOf(root);
  if (checksForBots(root, text)) return barrier("a bot check");
  if (asksToPay(root, text)) return barrier("a paywall");
  if (!asksToLogIn(root, text, url)) {
    return asksForConsent(root, text, url) ? barrier("a page that asks for consent") : undefined;
  }
  return new Failure("login_required", "The site answered with a login page.");
}

/**
 * Fails for a request that was redirected to a login page, which may show no password field.
 * @type {(asked: URL, landed: URL) => void}
 */
export function checkLanding(asked, landed) {
  const page = joined(landed.pathname.split("/").findLast(Boolean)?.split(".")[0] ?? "");
  // A search for "login" may well lead to a page of that name.
  const wasAskedFor = joined(asked.pathname + asked.search).includes(page);
  if (wasAskedFor || !listed(SITE.words.login_pages, page)) return;
  throw new Failure("login_required", "The site sent the request on to its login page.");
}

/**
 * The page's title and main headings.
 * @param {Element} root
 */
export function headingsOf(root) {
  const texts = tagged(root, "title, h1, h2").map((heading) => squeeze(heading.textContent));
  return texts.filter(Boolean).slice(0, 5);
}

/** @param {string} name */
const barrier = (name) => new Failure("blocked", `The site answered with ${name}.`);

/** @param {string} text */
const joined = (text) => text.toLowerCase().replace(/[-_]/g, "");

/** @type {(root: Element, text: string) => boolean} */
function checksForBots(root, text) {
  if (byteLength(text) > BRIEF_TEXT) return false;
  if (headingsOf(root).some((heading) => sign("check_heading").test(heading))) return true;
  // A contact or login form may have a captcha too, but it asks for something else as well.
  const fields = tagged(root, "textarea, input[type=password], input[type=email]");
  const asksMore = fields.some((field) => !namesAChallenge(field) && !isUnseen(field));
  if (asksMore || byteLength(text) >= 2 * SLIGHT_TEXT) return false;
  // A site may keep an empty place for one on every page. Its page then has other ways on.
  const isLinked = tagged(root, "a").length > 2;
  const isPage =
    isLinked || !text || tagged(root, "main, table").some((part) => byteLength(textOf(part)) > 80);
  /** @param {Element} widget */
  const stands = (widget) =>
    !widget.closest('[hidden], [style*="display:none"], [style*="display: none"]') &&
    !widget.matches("[type=hidden], [data-size=invisible]") &&
    (!widget.matches("div") ||
      widget.childElementCount > 0 ||
      !isPage ||
      (!isLinked && widget.matches("[data-sitekey]")));
  const widgets = tagged(root, "div, form, iframe, img, input").filter(namesAChallenge);
  const scripts = isLinked ? [] : tagged(root, "script");
  return (
    sign("check_text").test(text) ||
    widgets.some(stands) ||
    scripts.some((script) => sign("check_script").test(script.textContent))
  );
}

/**
 * Whether a page is nothing but the question, at an address that a site sends its visitors to.
 * @type {(root: Element, text: string, url: URL) => boolean}
 */
function asksForConsent(root, text, url) {
  const leadsBack = [...url.searchParams.values()].some((value) => /^(\/|http)/.test(value));
  if (!leadsBack && !sign("consent").test(url.origin + url.pathname)) return false;
  const fields =
    "textarea, input:is(:not([type]), [type=text], [type=search], [type=email], [type=password])";
  if (byteLength(text) > 6000 || tagged(root, fields).length) return false;
  const heading = tagged(root, "h1").at(0);
  /** @param {Element} block */
  const isQuestion = (block) =>
    byteLength(textOf(block)) > 40 && sign("consent").test(textOf(block));
  return tagged(root, "button, [type=submit]")
    .slice(0, 20)
    .some((button) => {
      const block = ancestorsOf(button).find(isQuestion);
      return (
        block &&
        (heading ? block.contains(heading) : byteLength(textOf(block)) * 2 > byteLength(text))
      );
    });
}

/** @param {Element} element */
function namesAChallenge(element) {
  const names = ["id", "class", "name", "src"].map((name) => element.getAttribute(name));
  return sign("check_widget").test(names.join(" "));
}

/**
 * One prompt, set apart from the text. A listing may have one in each row, and is no wall.
 * @type {(root: Element, text: string) => boolean}
 */
function asksToPay(root, text) {
  if (![1, 2].includes(text.match(sign("pay", "g"))?.length ?? 0)) return false;
  return tagged(root, "h1, h2, h3, h4, p, div, a, button").some((block) => {
    const own = textOf(block);
    const start = byteLength(own) < SLIGHT_TEXT ? own.search(sign("pay")) : -1;
    if (start < 0 || [block, ...ancestorsOf(block)].some(isUnseen)) return false;
    // An offer in a page's menus and margins stands in place of nothing.
    if (block.closest("nav, header, footer, aside")) return false;
    return start <= 10 || mentions(block.getAttribute("class"), "paywall gate");
  });
}

/** @type {(root: Element, text: string, url: URL) => boolean} */
function asksToLogIn(root, text, url) {
  const [top, length] = [headingsOf(root).slice(0, 2), byteLength(text)];
  const [path, query] = [url.pathname, url.search].map((part) => part.replace(/[-_]/g, ""));
  const passwords = tagged(root, "input[type=password]");
  if (passwords.length) {
    const content = mainContent(root);
    /** @param {Element} input */
    const isBeside = (input) =>
      isInAside(input) || (content?.matches("main") && !content.contains(input));
    if (content && passwords.every(isBeside)) return demandsLogin(root, content, url);
    const isAtLogin = mentions(path + query, "login signin logon auth sso session");
    // A page with much to say has its form in a menu or a dialog.
    const isHeaded = length < 2 * BRIEF_TEXT && top.some((heading) => sign("login").test(heading));
    return isAtLogin || isHeaded || length < SLIGHT_TEXT;
  }
  // The first step of a login may ask only for a name, or offer only other sites' buttons.
  const isAtLogin = mentions(path, "login signin logon authorize");
  /** @param {string} heading */
  const demands = (heading) =>
    sign("login_demand").test(heading) || (isAtLogin && heading.search(sign("login")) === 0);
  return length < 2 * SLIGHT_TEXT && top.some(demands);
}

/**
 * The page's `main`, or else what holds its first heading that is in no sidebar.
 * @param {Element} root
 */
function mainContent(root) {
  const found = tagged(root, "main").at(0) ?? tagged(root, "h1, h2").find((h) => !isInAside(h));
  if (!found || !textOf(found)) return undefined;
  return found.matches("main") ? found : found.parentElement;
}

/**
 * Whether a page that has a login form at its side is about logging in.
 * @type {(root: Element, content: Element, url: URL) => boolean}
 */
function demandsLogin(root, content, url) {
  if (mentions(url.pathname.replace(/[-_]/g, ""), "login signin logon")) return true;
  // A search for "login" has the word in its heading.
  const wasAsked = [...url.searchParams].some(
    ([key, value]) => key !== "action" && sign("login").test(value),
  );
  const parts = tagged(content, "h1, h2, p").filter((part) => !isInAside(part));
  const texts = [...parts.slice(0, 3), ...tagged(root, "title").slice(0, 1)].map(textOf);
  const isShort = byteLength(textOf(content)) < SLIGHT_TEXT;
  return isShort && !wasAsked && texts.some((text) => sign("login").test(text));
}

/** @param {Element} element */
function isInAside(element) {
  return ancestorsOf(element).some((one) => {
    if (one.matches("aside, nav, header, footer, dialog")) return true;
    const names = one.matches("html, body, main")
      ? []
      : [...classesOf(one), one.getAttribute("id") ?? ""];
    return names.some((name) => listed(SITE.words.asides, name.toLowerCase()));
  });
}
