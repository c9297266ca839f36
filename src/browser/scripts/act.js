// The parts of an action that are done from inside the page.

/* exported stakes, aim, clickCovered, selectText, choose, scrollToEnd, route */
/* global everywhere, finishAnimations, held, nameOf, squeeze */

// Firefox announces a download twice, the second time as a plain navigation.
let lastDownload = "";

// No link or script takes the page anywhere but the web.
/** @type {EventTarget | undefined} */ (Reflect.get(window, "navigation"))?.addEventListener(
  "navigate",
  (event) => {
    const { url } = Reflect.get(event, "destination");
    const isNew = typeof Reflect.get(event, "downloadRequest") === "string";
    const isDownload = isNew || url === lastDownload;
    lastDownload = isNew ? url : "";
    if (window === top && !isDownload && !/^https?:/.test(url)) event.preventDefault();
  },
);

/**
 * A point at which a click reaches the element, and no other control inside it.
 * @param {number} handle
 * @returns {[number, number] | null}
 */
function aim(handle) {
  const element = held(handle);
  element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  finishAnimations();
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  const box = element.getBoundingClientRect();
  for (const across of [0.5, 0.25, 0.1, 0.75]) {
    const [x, y] = [box.left + box.width * across, box.top + box.height / 2];
    const hit = root.elementFromPoint(x, y);
    const control = hit?.closest("a[href], button, input, select, [role=button], [role=switch]");
    // A control that fills the element is the element, as far as a person can tell.
    const isSmall = control && control.getBoundingClientRect().width < box.width * 0.7;
    if (element.contains(hit) && !(isSmall && element.contains(control))) return [x, y];
  }
  return null;
}

/** @param {number} handle */
function clickCovered(handle) {
  const element = held(handle);
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
    const how = { bubbles: true, cancelable: true, composed: true, pointerType: "mouse" };
    element.dispatchEvent(new PointerEvent(type, how));
  }
}

/** @param {number} handle */
function selectText(handle) {
  const field = held(handle);
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) {
    field.focus();
    field.select();
  } else if (field instanceof HTMLElement && field.isContentEditable) {
    field.focus();
    getSelection()?.selectAllChildren(field);
  }
  if (!field.matches(":focus")) throw new Error("the element takes no text");
}

/**
 * @param {number} handle
 * @param {string} wanted An option's value or label.
 */
function choose(handle, wanted) {
  const select = held(handle);
  if (!(select instanceof HTMLSelectElement)) return false;
  const options = [...select.options];
  const option =
    options.find(({ value }) => value === wanted) ??
    options.find(({ label }) => squeeze(label).toLowerCase() === wanted.toLowerCase());
  if (!option) return false;
  select.selectedIndex = option.index;
  for (const type of ["input", "change"]) select.dispatchEvent(new Event(type, { bubbles: true }));
  return true;
}

/** The largest element that scrolls by itself and has more to show. */
function largestPane() {
  const area = (/** @type {Element} */ pane) => pane.clientWidth * pane.clientHeight;
  const panes = everywhere("body, body *, :host *").filter(
    (pane) =>
      pane.scrollHeight > pane.clientHeight + 40 &&
      /auto|scroll/.test(getComputedStyle(pane).overflowY),
  );
  return panes.sort((a, b) => area(b) - area(a)).at(0);
}

function scrollToEnd() {
  for (const pane of [document.scrollingElement, largestPane()]) {
    pane?.scrollTo({ top: pane.scrollHeight, behavior: "instant" });
  }
}

/** @param {string} url */
function route(url) {
  const [from, to] = [location.href, url].map((href) => href.split("#")[0]);
  if (from === to && url.includes("#")) {
    location.assign(url);
    return;
  }
  history.pushState(history.state, "", url);
  dispatchEvent(new PopStateEvent("popstate", { state: history.state }));
}

/**
 * The label and address of what a click would set off. For a field, those of its form's default
 * button, which Enter clicks.
 * @param {number} handle
 */
function stakes(handle) {
  const element = held(handle);
  const submits = (/** @type {Element} */ e) => /^(submit|image)$/.test(Reflect.get(e, "type"));
  const control = element.closest("a[href], button, input") ?? element;
  const form = /** @type {HTMLFormElement | null} */ (Reflect.get(control, "form") ?? null);
  const isField = control.matches("input:not([type=button], [type=checkbox], [type=radio])");
  const own = everywhere("button, input").filter((e) => form && Reflect.get(e, "form") === form);
  const button = isField && !submits(control) ? (own.find(submits) ?? control) : control;
  // A field named "action" hides the form's own property of that name.
  const action = form && Element.prototype.getAttribute.call(form, "action");
  const sent = isField || submits(button) ? (button.getAttribute("formaction") ?? action) : null;
  const address = button.getAttribute("href") ?? sent;
  const destination = address ? (URL.parse(address, document.baseURI)?.href ?? null) : null;
  return { label: nameOf(button), destination };
}
