// Reports what a page offers. It states facts only: the explorer's frontier weighs them.

/* exported survey, shownLinks, suggests */
/* global Layout, POPUPS, ancestry, describe, everywhere, finishAnimations, isVisible, largestPane,
   foldedForms, likenessOf, nameOf, namesOf, parentOf, squeeze, textOf */

const MOST_LINKS = 1500;
const MOST_CONTROLS = 250;
const MOST_ROWS = 100;
/** Controls are reported for this many rows of each list. */
const SAMPLE_ROWS = 3;
/** The most elements in one control. */
const SMALL = 12;

const BUTTONS =
  'button, summary, [role="button"], [role="tab"], [role^="menuitem"], [role="option"], ' +
  '[role="radio"], [role="checkbox"], [role="link"], [role="combobox"]:not(input, select), ' +
  "input:is([type=submit], [type=button], [type=image], [type=checkbox], [type=radio])";
const TEXT_FIELDS = "input:is(:not([type]), [type=''], [type=text], [type=search])";
const TOGGLES = "[data-toggle], [data-bs-toggle]";

function survey() {
  finishAnimations();
  const layout = new Layout();
  const links = layout.elements.filter((element) => addressOf(element) !== null);
  const fields = layout.elements.filter((e) => e.matches(`${TEXT_FIELDS}, select`) && isUsable(e));
  const root = document.documentElement;
  const listening = whoListens();
  const controls = [...fields.slice(0, 40), ...buttonsOf(layout, listening)];
  return {
    charset: document.characterSet,
    links: [
      ...links.slice(0, MOST_LINKS).map((link) => linkFacts(link, layout)),
      ...layout.elements.filter(isFrame).map((frame) => frameFacts(frame, layout)),
    ],
    controls: controls.map((control) => controlFacts(control, layout, listening)),
    rows: (layout.lists.at(0) ?? []).slice(0, MOST_ROWS).map(piecesOf),
    scrolls: root.scrollHeight > root.clientHeight + 40 || largestPane() !== undefined,
    overlay: overlayOf(layout),
    folded: foldedForms(),
  };
}

/** @typedef {{click: Set<unknown>, double: Set<unknown>}} Listening */

/** Asks `listeners.js`, which answers with an event on each element. */
function whoListens() {
  /** @type {Listening} */
  const listening = { click: new Set(), double: new Set() };
  const asking = new AbortController();
  for (const [kind, elements] of Object.entries(listening)) {
    const how = { capture: true, signal: asking.signal };
    addEventListener(`wma-listens-${kind}`, (event) => elements.add(event.target), how);
  }
  dispatchEvent(new Event("wma-who-listens"));
  asking.abort();
  return listening;
}

/** @param {Element} element */
function isFrame(element) {
  const isOfWeb = /^https?:/.test(Reflect.get(element, "src") ?? "");
  return element.matches("iframe, frame") && isOfWeb && isVisible(element);
}

/**
 * @param {Element} frame
 * @param {Layout} layout
 */
function frameFacts(frame, layout) {
  const label = squeeze(frame.getAttribute("title") ?? frame.getAttribute("name"));
  return { ...placeFacts(frame, layout), url: Reflect.get(frame, "src"), label, frame: true };
}

/**
 * Where a link leads, or null if it is no link to a page. A fragment is kept if it is a route.
 * @param {Element} element
 */
function addressOf(element) {
  if (!(element instanceof HTMLAnchorElement) || !/^https?:$/.test(element.protocol)) return null;
  if (/^#[/!]/.test(element.hash) && element.hash !== "#!") return element.href;
  const [address, fragment] = element.href.split("#");
  if (fragment === undefined || address !== location.href.split("#")[0]) return address;
  // A heading's link to itself names an anchor, even if a script gives that another id.
  const isAnchor = fragment === "top" || !element.textContent?.trim() || hasAnchor(fragment);
  const isButton = fragment.length < 2 || element.matches(`${BUTTONS}, ${TOGGLES}, [onclick]`);
  return isButton ? null : isAnchor ? address : element.href;
}

/** @param {string} fragment */
function hasAnchor(fragment) {
  const name = CSS.escape(new URLSearchParams(`name=${fragment}`).get("name") ?? "");
  return document.querySelector(`[id$="${name}"], a[name="${name}"]`) !== null;
}

/** @param {Element} element */
function isUsable(element) {
  const off = ':disabled, [aria-disabled="true"], .disabled, input[readonly]';
  return !element.matches(off) && isVisible(element);
}

/**
 * @param {Element} element
 * @param {Layout} layout
 */
function placeFacts(element, layout) {
  const row = layout.rowOf(element);
  const chain = ancestry(element).slice(0, 6);
  const step = (/** @type {Element} */ at) =>
    at instanceof HTMLTableCellElement ? `td${at.cellIndex}` : likenessOf(at);
  return {
    region: layout.regionOf(element),
    list: row ? (row.list === 0 ? "main" : "other") : null,
    row: row?.list === 0 ? row.index : null,
    group: [element.localName, ...chain.slice(1).map(step)].join("<"),
  };
}

/**
 * @param {Element} link
 * @param {Layout} layout
 */
function linkFacts(link, layout) {
  const acts =
    '[data-method]:not([data-method="get" i]), [data-turbo-method], [data-confirm], ' +
    '[data-turbo-confirm], [onclick*="confirm"], [hx-post], [hx-delete], [hx-put], [hx-confirm]';
  return {
    ...placeFacts(link, layout),
    url: addressOf(link),
    label: nameOf(link),
    hidden: !link.checkVisibility({ visibilityProperty: true }),
    next: link.matches('[rel~="next"], .next, .next > a'),
    acts: link.matches(acts),
    download: link.matches('[download], [rel~="alternate"], [hreflang]'),
  };
}

/**
 * What can be clicked and is not a link, rows included.
 * @param {Layout} layout
 * @param {Listening} listening
 */
function buttonsOf(layout, listening) {
  const listens = (/** @type {Element | null} */ e) =>
    listening.click.has(e) || listening.double.has(e);
  // An element with much in it listens for what it holds, as a list does for its rows.
  const isHeard = (/** @type {Element} */ e) =>
    layout.rows.has(e)
      ? ancestry(e).slice(0, 4).some(listens)
      : listens(e) && e.querySelectorAll("*").length <= SMALL && !e.querySelector("input");
  /** @param {Element | null} element */
  const points = (element) => element !== null && getComputedStyle(element).cursor === "pointer";
  /** @param {Element} element */
  const isButton = (element) => {
    if (element.matches("label:has(input:not([hidden])), select, option, textarea")) {
      return element.matches("label") && ![...element.querySelectorAll("input")].some(isVisible);
    }
    if (element.matches(TEXT_FIELDS) || addressOf(element.closest("a") ?? element)) return false;
    if (parentOf(element)?.closest('button, [role="tab"], [role="option"]')) return false;
    if (element.matches(BUTTONS)) return true;
    if (element.matches("a[href]"))
      return /^(#|javascript:)/i.test(element.getAttribute("href") ?? "");
    const clickable =
      isHeard(element) ||
      element.matches("[onclick]") ||
      (points(element) && !points(parentOf(element)));
    const inner = layout.rows.has(element) ? "a[href]" : `a[href], ${BUTTONS}`;
    return clickable && !element.querySelector(inner) && !parentOf(element)?.closest(BUTTONS);
  };
  const sampled = (/** @type {Element} */ e) => (layout.rowOf(e)?.index ?? 0) < SAMPLE_ROWS;
  const buttons = layout.elements.filter((e) => isButton(e) && isUsable(e) && sampled(e));
  // What floats is last in the document, and is what was just asked for.
  const kept = new Set([...buttons.slice(0, MOST_CONTROLS), ...buttons.slice(-50)]);
  return [...kept];
}

/**
 * @param {Element} control
 * @param {Layout} layout
 * @param {Listening} listening
 */
function controlFacts(control, layout, listening) {
  const chain = ancestry(control);
  const icons = [...control.querySelectorAll("svg, i, img, use, [role=img]")].slice(0, 3);
  const named = (/** @type {Element} */ element) =>
    ["name", "aria-label", "data-icon", "title"].map((key) => element.getAttribute(key) ?? "");
  const on = '[aria-selected="true"], [aria-pressed="true"], [aria-current], :checked, .active';
  const opener = '[aria-haspopup]:not([aria-haspopup="false"]), [aria-expanded], summary';
  const form = /** @type {HTMLFormElement | null} */ (Reflect.get(control, "form") ?? null);
  const menu = control.nextElementSibling ?? control.lastElementChild;
  const isRow = layout.rows.has(control) || fillsRow(control, layout);
  return {
    ...placeFacts(control, layout),
    target: describe(control),
    sort: control.matches("select")
      ? "select"
      : control.matches(TEXT_FIELDS)
        ? "text"
        : isRow
          ? "row"
          : "button",
    key: control.getAttribute("name") ?? "",
    hints: [control, ...icons]
      .flatMap((e) => [namesOf(e), ...named(e)])
      .join(" ")
      .slice(0, 400),
    around: chain
      .slice(1, 5)
      .map((e) => `${e.getAttribute("role") ?? ""} ${namesOf(e).slice(0, 120)}`)
      .join(" "),
    selected: control.matches(on),
    opens: chain.slice(0, 2).some((element) => element.matches(opener)),
    holdsLinks: [...(menu?.querySelectorAll("a") ?? [])].some((a) => addressOf(a) && !isVisible(a)),
    floats: control.closest(POPUPS) !== null,
    submits: form !== null && /^(submit|image)$/.test(Reflect.get(control, "type")),
    takesDouble: isRow && chain.slice(0, 4).some((element) => listening.double.has(element)),
    form: form && formFacts(form),
    options: control instanceof HTMLSelectElement ? optionsOf(control) : [],
  };
}

/**
 * @param {Element} control
 * @param {Layout} layout
 */
function fillsRow(control, layout) {
  const row = ancestry(control).find((element) => layout.rows.has(element));
  if (!row || control.matches("button, input")) return false;
  return textOf(control).length > textOf(row).length / 2;
}

/** @param {HTMLFormElement} form */
function formFacts(form) {
  // A field named "action" or "method" hides the form's own property of that name.
  const attribute = (/** @type {string} */ name) => Element.prototype.getAttribute.call(form, name);
  /** @param {string} selector */
  const all = (selector) => [...Element.prototype.querySelectorAll.call(form, selector)];
  const action = attribute("action");
  const texts = all(`${TEXT_FIELDS}, textarea`).filter((e) => e.checkVisibility());
  return {
    method: attribute("method")?.toLowerCase() ?? "",
    action: action ? (URL.parse(action, document.baseURI)?.href ?? null) : null,
    hints: ["id", "class", "role", "name"].map(attribute).join(" ").slice(0, 200),
    button: all("button, [type=submit]").map(nameOf).at(0) ?? "",
    personal: all("[type=password], [type=file], [type=email], [type=tel]").length > 0,
    prose: all("textarea").length > 0,
    texts: texts.length,
    filled: texts.some((field) => Reflect.get(field, "value") !== ""),
  };
}

/** @param {HTMLSelectElement} select */
function optionsOf(select) {
  const others = [...select.options].filter((o) => !o.selected && !o.disabled && o.value !== "");
  return others.slice(0, 4).map(({ value, label }) => ({ value, label: squeeze(label) }));
}

/**
 * The separate pieces of text in a row.
 * @param {Element} row
 */
function piecesOf(row) {
  const pieces = [];
  const walker = document.createTreeWalker(row, NodeFilter.SHOW_TEXT);
  while (walker.nextNode() && pieces.length < 16) {
    const text = squeeze(walker.currentNode.textContent).slice(0, 200);
    if (text && walker.currentNode.parentElement?.checkVisibility()) pieces.push(text);
  }
  return pieces;
}

/**
 * A dialog or a consent banner that lies over the page.
 * @param {Layout} layout
 */
function overlayOf(layout) {
  const modal = 'dialog:modal, [aria-modal="true"], [role="dialog"], [role="alertdialog"]';
  const isBanner = (/** @type {Element} */ element) =>
    element !== document.body &&
    element !== document.documentElement &&
    /fixed|sticky/.test(getComputedStyle(element).position) &&
    (element.textContent?.length ?? 0) < 4000 &&
    /cookie|consent|gdpr/i.test(`${namesOf(element)} ${element.textContent}`);
  const overlay = layout.elements.find((e) => (e.matches(modal) || isBanner(e)) && isVisible(e));
  const buttons = [...(overlay?.querySelectorAll(`${BUTTONS}, a[href="#"]`) ?? [])];
  return buttons.filter(isUsable).slice(0, 12).map(describe);
}

function shownLinks() {
  return everywhere("a[href]").filter(isVisible).length;
}

/**
 * Whether typing has opened a list of suggestions or results.
 * @param {number} before How many links were on screen before.
 */
function suggests(before) {
  if (shownLinks() > before) return true;
  const items = everywhere(`[role="option"], :is(${POPUPS}) :is(a, li)`);
  return items.some((item) => isVisible(item) && !item.closest("nav, select"));
}
