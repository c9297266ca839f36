// The way in from outside, and the refs by which elements are named there.

/* exported elementAfter, enterLive, refOf, numberOf, elementOf, matchingElements, childFrames */
/* global contentText, everywhere, squeeze, identify, isShown, headOf, quote, flatChildren */

/** In a document with no doctype, a bare `:hover` matches only links. */
const HOVERED = ":is(*):hover";

/** Why something cannot be done. Its kind is one that `tab.rs` knows. */
class Obstacle extends Error {
  /**
   * @param {"stale" | "busy" | "unfit"} kind
   * @param {string} message
   */
  constructor(kind, message) {
    super(message);
    this.kind = kind;
  }
}

/** @type {Map<number, Identity & {element: WeakRef<Element>}>} */
const byNumber = new Map();
/** @type {WeakMap<Element, number>} */
const numbers = new WeakMap();
/** Numbers only go up, also from one document to the next, so wma keeps the count. */
let numbering = { prefix: "e", next: 1 };

/**
 * @param {string} name
 * @param {unknown[]} values
 * @param {typeof numbering} given
 */
function enterLive(name, values, given) {
  numbering = { ...given, next: Math.max(given.next, numbering.next) };
  try {
    return { value: Reflect.get(globalThis, name)(...values), next: numbering.next };
  } catch (error) {
    if (!(error instanceof Obstacle)) throw error;
    return { obstacle: [error.kind, error.message], next: numbering.next };
  }
}

/**
 * An element keeps its number until its role or its name changes.
 * @param {Element} element
 * @param {Identity} identity
 */
function numberOf(element, { role, name } = identify(element)) {
  const number = numbers.get(element) ?? 0;
  const known = byNumber.get(number);
  if (known?.role === role && known.name === name) return number;
  numbers.set(element, numbering.next);
  byNumber.set(numbering.next, { role, name, element: new WeakRef(element) });
  return numbering.next++;
}

/**
 * @param {Element} element
 * @param {Identity} identity
 */
function refOf(element, identity) {
  return numbering.prefix + numberOf(element, identity);
}

/** @param {number} number */
function elementOf(number) {
  const [known, ref] = [byNumber.get(number), numbering.prefix + number];
  const element = known?.element.deref();
  if (!known || !element?.isConnected) throw new Obstacle("stale", `${ref} is not on the page.`);
  const { role, name } = identify(element);
  // Under the mouse, an icon may show the start of the tooltip that was its name.
  const isUnfolded = element.matches(HOVERED) && element.getAttribute("title") === known.name;
  if (name === known.name || (isUnfolded && known.name.startsWith(`${name} `))) return element;
  const change = `${known.role} ${quote(known.name)}, and is now ${role} ${quote(name)}`;
  throw new Obstacle("stale", `${ref} was ${change}.`);
}

/** The element for a number whose name may have changed, as an action's effect. */
function elementAfter(/** @type {number} */ number) {
  return byNumber.get(number)?.element.deref();
}

function childFrames() {
  return everywhere("iframe, frame")
    .filter(isShown)
    .map((frame) => numberOf(frame));
}

/**
 * The elements that fit a target, best first. A lower rank is a closer match.
 * @param {{role?: [string, string], text?: string, test_id?: string, css?: string}} target
 * @param {boolean} evenHidden
 */
function matchingElements({ role, text, test_id: testId, css }, evenHidden) {
  /** @type {(found: string, wanted: string) => number} */
  const closeness = (found, wanted) => {
    const [a, b] = [found.toLowerCase(), wanted.toLowerCase()];
    return [found === wanted, a === b, a.includes(b)].indexOf(true);
  };
  /** @type {[Element, number][]} */
  let ranked;
  if (role) {
    const boxes = ["textbox", "searchbox", "combobox"];
    ranked = everywhere("*").map((element) => {
      const identity = identify(element);
      const isKin = boxes.includes(role[0]) && boxes.includes(identity.role);
      if (identity.role !== role[0] && !isKin) return [element, -1];
      // A label may give it another name than the one that it shows.
      const isShort = element.matches("a, button") || !identity.name;
      const names = [identity.name, ...(isShort && role[1] ? [contentText(element)] : [])];
      const ranks = names.map((name) => closeness(name, role[1])).filter((rank) => rank >= 0);
      const rank = role[1] ? (ranks.sort()[0] ?? -1) : 0;
      if (rank < 0 || identity.role === role[0]) return [element, rank];
      return [element, isKin && role[1] ? rank + 3 : -1];
    });
  } else if (text) {
    ranked = holdersOf(text).map(([element, own]) => [element, closeness(own, text)]);
  } else {
    const names = ["data-testid", "data-test-id", "data-test", "data-cy"];
    const selector = css ?? names.map((name) => `[${name}="${CSS.escape(testId ?? "")}"]`).join();
    if (!CSS.supports(`selector(:is(${selector}))`)) {
      throw new Obstacle("unfit", `${quote(selector.slice(0, 80))} is not a target.`);
    }
    ranked = everywhere(`:is(${selector})`).map((element) => [element, 0]);
  }
  ranked = ranked.filter(([element, rank]) => rank >= 0 && (evenHidden || isShown(element)));
  const rank = ranked.reduce((best, [, rank]) => Math.min(best, rank), Infinity);
  const best = ranked.filter((one) => one[1] === rank).map(([element]) => element);
  const elements = best.length;
  // Links to one address are one choice.
  const address = (/** @type {Element} */ e) => e.closest("a[href]")?.getAttribute("href") ?? "#";
  const isOne = !/^(#?$|javascript:)/.test(address(best[0] ?? document.documentElement));
  if (isOne && best.every((element) => address(element) === address(best[0]))) best.length = 1;
  const shown = best.slice(0, 8).map((element) => {
    const around = element.closest("tr, li") ?? element.parentElement;
    const context = best.length > 1 && around instanceof HTMLElement ? around.innerText : "";
    const head = headOf(element, identify(element));
    const line = context ? `${head} in ${quote(squeeze(context).slice(0, 60))}` : head;
    return { number: numberOf(element), line };
  });
  return { rank: best.length > 0 ? rank : 0, count: best.length, elements, shown };
}

/**
 * The innermost elements whose text holds some text, each with all of its own.
 * @param {string} text
 */
function holdersOf(text) {
  /** @type {[Element, string][]} */
  const holders = [];
  const wanted = text.toLowerCase();
  /** @type {(element: Element) => string} */
  const read = (element) => {
    if (element.matches("script, style, textarea")) return "";
    const before = holders.length;
    const isButton = element.matches("input:is([type=submit], [type=button])");
    let own = isButton ? (element.getAttribute("value") ?? "") : "";
    for (const node of flatChildren(element)) {
      own += node instanceof Element ? read(node) : node instanceof Text ? node.data : "";
    }
    if (holders.length === before && squeeze(own).toLowerCase().includes(wanted)) {
      const isSlot = element instanceof HTMLSlotElement;
      if (!isSlot) holders.push([element, squeeze(own)]);
    }
    return own;
  };
  if (document.body) read(document.body);
  return holders;
}
