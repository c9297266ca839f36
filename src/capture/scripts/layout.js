// The parts of a page: its regions, its lists, and whatever floats above them.

/* exported Layout */
/* global everywhere, isVisible, likenessOf, squeeze */

/** @typedef {"main" | "bar" | "nav" | "footer"} Region */

const POPUPS =
  '[role="menu"], [role="listbox"], [class*="popover" i]:not([class*="target" i]), ' +
  '[class*="dropdown-menu"], [class*="suggestions" i], [class*="autocomplete" i] ul';
const LANDMARKS = 'nav, aside, [role="navigation"], [role="banner"], [role="menubar"]';
const MENU_NAME =
  /(^|[^a-z])(nav(bar|igation)?|menu(bar)?|sidebar|header|topbar|breadcrumbs?|toolbar|[a-z]*tools|toc)($|[^a-z])/;
const NEVER_ROWS = "p, span, td, th, option, br, hr, input, button, label, h1, h2, h3, h4, dt, dd";

/** One look at the page. It keeps what it has worked out, so it must not outlive a change. */
class Layout {
  constructor() {
    /** @type {Map<Element, Region>} */
    this.regions = new Map();
    this.textSize = document.body?.textContent?.length ?? 0;
    this.elements = everywhere("*").filter((element) => !element.closest("svg, head, pre"));
    /** The largest list comes first. */
    this.lists = this.findLists();
    /** @type {Map<Element, {list: number, index: number}>} */
    this.rows = new Map();
    this.lists.forEach((rows, list) => {
      rows.forEach((row, index) => this.rows.set(row, { list, index }));
    });
  }

  /**
   * The row that holds an element: one of the main list if possible, or else the nearest.
   * @param {Element} element
   */
  rowOf(element) {
    const rows = ancestry(element).flatMap((at) => this.rows.get(at) ?? []);
    return rows.find(({ list }) => list === 0) ?? rows.at(0);
  }

  /**
   * @param {Element} element
   * @returns {Region}
   */
  regionOf(element) {
    if (this.rowOf(element)) return "main";
    return this.placeOf(element);
  }

  /**
   * @param {Element | null} element
   * @returns {Region}
   */
  placeOf(element) {
    if (!element || element === document.body) return "main";
    const known = this.regions.get(element);
    if (known) return known;
    const outer = this.placeOf(parentOf(element));
    const region = outer === "main" ? this.ownRegion(element) : outer;
    this.regions.set(element, region);
    return region;
  }

  /**
   * @param {Element} element
   * @returns {Region}
   */
  ownRegion(element) {
    const names = namesOf(element);
    // A wrapper with a class such as "has-sidebar" holds the content too.
    const isPart = () => (element.textContent?.length ?? 0) < this.textSize * 0.6;
    const inContent = () => element.closest('main, [role="main"], article') !== null;
    if (element.matches('footer, [role="contentinfo"]') || /(^|[^a-z])footer/.test(names)) {
      if (isPart()) return inContent() ? "bar" : "footer";
    }
    const named = (element.localName === "header" || MENU_NAME.test(names)) && isPart();
    if (named || element.matches(LANDMARKS)) return inContent() ? "bar" : "nav";
    return "main";
  }

  findLists() {
    const lists = [];
    for (const parent of this.elements) {
      if (parent.childElementCount < 2 || this.placeOf(parent) !== "main") continue;
      if (parent.closest(POPUPS)) continue;
      const children = [...parent.children].filter((child) => !child.matches(NEVER_ROWS));
      for (const alike of Map.groupBy(children, buildOf).values()) {
        const fewest = alike[0].matches("tr, article") ? 2 : 3;
        const rows = alike.length < fewest ? [] : alike.filter(isVisible);
        if (rows.length < fewest || !isStacked(rows)) continue;
        const sizes = rows.map((row) => squeeze(row.textContent).length).sort((a, b) => a - b);
        const weight = rows.length * Math.min(sizes[sizes.length >> 1], 120);
        if (weight > 0) lists.push({ rows, weight });
      }
    }
    return lists.sort((a, b) => b.weight - a.weight).map(({ rows }) => rows);
  }
}

/** @param {Element} element */
function parentOf(element) {
  const parent = element.parentNode;
  return parent instanceof ShadowRoot ? parent.host : element.parentElement;
}

/**
 * An element and those around it, innermost first.
 * @param {Element} element
 */
function ancestry(element) {
  const chain = [];
  for (let at = /** @type {Element | null} */ (element); at; at = parentOf(at)) chain.push(at);
  return chain;
}

/**
 * What the page's authors called an element, in lower case with its words apart.
 * @param {Element} element
 */
function namesOf(element) {
  const names = ["id", "class", "data-testid"].map((name) => element.getAttribute(name) ?? "");
  const spaced = names.join(" ").replace(/([a-z])([A-Z])/g, "$1-$2");
  return spaced.toLowerCase();
}

/**
 * Equal for rows of one list, and seldom for the panels of a layout.
 * @param {Element} row
 */
function buildOf(row) {
  if (row.matches("li, article")) return row.localName;
  const first = row.firstElementChild;
  if (row.matches("tr")) return `tr ${row.querySelector("td") ? row.childElementCount : "head"}`;
  const inner = [first, first?.firstElementChild].map((part) => (part ? likenessOf(part) : ""));
  return `${likenessOf(row)} ${inner.join(" ")}`;
}

/**
 * Whether elements lie one under another or are cards, unlike the cells of one line.
 * @param {Element[]} rows
 */
function isStacked(rows) {
  const [first, last] = [rows[0], rows[rows.length - 1]].map((row) => row.getBoundingClientRect());
  const areCards = first.height >= 100 && Math.abs(first.width - last.width) < 2;
  return last.top >= first.bottom - 2 || areCards;
}
