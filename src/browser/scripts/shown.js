// What a page shows as data, for judging whether it needs a request that is being kept waiting.

/* exported shown */

const NOT_DATA =
  "script, style, noscript, template, svg, nav, aside, footer, button, label, select, th, dt, " +
  '[role="navigation"], [role="banner"], [role="menubar"], [role="menu"], [role="listbox"], ' +
  '[role="button"], [role="tablist"], [role="toolbar"], [role="contentinfo"]';
const NOT_DATA_NAME = /(^|[^a-z])(nav(bar|igation)?|menu|sidebar|topbar|breadcrumbs?)($|[^a-z])/i;
const WAITING =
  '[aria-busy="true"], [role="progressbar"]:not([aria-valuenow]), [class*="spinner" i], ' +
  '[class*="skeleton" i], [class~="loading"], [class~="is-loading"], [class~="loader"]';
const MOST_SHOWN_NODES = 6000;
const MOST_SHOWN_ROWS = 30;

function shown() {
  /** @type {string[]} */
  const pieces = [];
  /** @type {string[]} */
  const rows = [];
  let [waits, hasGap, visited] = [false, false, 0];
  const main = document.querySelector('main, [role="main"]');
  const whole = document.body?.textContent?.length ?? 0;

  /** @param {Element} element */
  const isAround = (element) => {
    if (element.matches(NOT_DATA)) return true;
    if (element.matches("header")) return !element.closest("main, article");
    const isNamed = NOT_DATA_NAME.test(`${element.getAttribute("class")} ${element.id}`);
    // A wrapper with a class such as "has-sidebar" holds the content too.
    const holdsContent = () =>
      element.matches("body") ||
      element.querySelector('main, [role="main"], table, h1') !== null ||
      (whole > 2000 && (element.textContent?.length ?? 0) > whole * 0.8);
    return isNamed && !holdsContent();
  };

  /** @param {Element} element */
  const visit = (element) => {
    if (++visited > MOST_SHOWN_NODES) return;
    const isDrawn = element.checkVisibility() || getComputedStyle(element).display === "contents";
    if (!isDrawn) return;
    waits ||= element.matches(WAITING) || isHeadingsAlone(element);
    if (isAround(element)) return;
    const first = pieces.length;
    const frame = element.localName === "iframe" || element.localName === "frame";
    const inner = frame ? Reflect.get(element, "contentDocument")?.body : element.shadowRoot;
    for (const node of [...(inner?.childNodes ?? []), ...element.childNodes]) {
      const text = node.nodeType === Node.TEXT_NODE ? node.textContent?.trim() : "";
      if (text) pieces.push(text);
      if (node.nodeType === Node.ELEMENT_NODE) visit(node);
    }
    const isEmpty = pieces.length === first;
    waits ||= pieces.length === first + 1 && element.matches("div, p") && trailsOff(element);
    const isBox = !element.firstElementChild && element.matches("div, ul, ol, tbody, main");
    hasGap ||= isEmpty && isBox && (main?.contains(element) ?? true);
    const isRow = element.matches('li, tr, article, [role="row"], [role="listitem"]');
    if (isRow && !isEmpty && rows.length < MOST_SHOWN_ROWS) {
      rows.push(pieces.slice(first, first + 40).join(" "));
    }
  };

  if (document.body) visit(document.body);
  return { url: location.href, text: pieces.join(" "), rows, waits, has_gap: hasGap };
}

/**
 * Whether it is a table that has headings, and below them nothing, or one cell with a notice.
 * @param {Element} element
 */
function isHeadingsAlone(element) {
  if (!element.matches('table, [role="grid"], [role="table"]')) return false;
  const cells = element.querySelectorAll('td, [role="cell"], [role="gridcell"]');
  return cells.length <= 1 && element.querySelectorAll('th, [role="columnheader"]').length > 1;
}

/**
 * Whether it is a few words that end in dots, as "Loading…" does in any language.
 * @param {Element} element
 */
function trailsOff(element) {
  const text = element.textContent?.trim() ?? "";
  return text.length < 40 && /(\.\.\.|…)$/.test(text) && !element.querySelector("a");
}
