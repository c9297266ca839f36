// What a click or a key would set off, for the action policy and for the gate on writes.

/* exported factsOf, gesturesAt, keyFacts */
/* global identify, quote, contentText, isPassword, describe, everywhere, isShown */
/* global elementOf, numberOf */

/** @typedef {{label: string, destination: string | null}} Gesture */

const PRESSABLE =
  "a[href], button, input:is([type=submit], [type=image], [type=button]), summary, [onclick], " +
  "[role=button], [role=link], [role^=menuitem]";
const SUBMITTERS = "button:not([type=button], [type=reset]), input:is([type=submit], [type=image])";
const UNPRESSED = /^(checkbox|radio|switch|textbox|searchbox|combobox|slider|spinbutton|heading)$/;

/**
 * An element and those around it, across shadow trees.
 * @param {Element} element
 */
function* outwards(element) {
  /** @type {Element | null} */
  let at = element;
  while (at) {
    yield at;
    /** @type {Node | null} */
    const parent = at.assignedSlot ?? at.parentNode;
    at = parent instanceof ShadowRoot ? parent.host : parent instanceof Element ? parent : null;
  }
}

/** @param {Element} element */
function formOf(element) {
  const owner = Reflect.get(element, "form");
  return owner instanceof HTMLFormElement ? owner : element.closest("form");
}

/** @param {Element} control */
function destinationOf(control) {
  const form = control.matches(SUBMITTERS) ? formOf(control) : null;
  const action = form && (control.getAttribute("formaction") ?? form.getAttribute("action"));
  const address = control.matches("a[href]") ? control.getAttribute("href") : action;
  const url = address && !address.startsWith("#") ? URL.parse(address, document.baseURI) : null;
  return url && /^https?:$/.test(url.protocol) ? url.href : null;
}

/**
 * Every reading of a press on an element: it reaches each control around it.
 * @param {Element} pressed
 * @returns {Gesture[]}
 */
function gesturesAt(pressed) {
  const around = [...outwards(pressed)];
  const labelled = around.flatMap((e) => (e instanceof HTMLLabelElement && e.control) || []);
  const isPressable = (/** @type {Element} */ e) =>
    e.matches(PRESSABLE) || identify(e).role === "clickable";
  const controls = [...around, ...labelled].filter(isPressable);
  // A script may have made a button of anything.
  const isPlain =
    controls.length + labelled.length === 0 && !UNPRESSED.test(identify(pressed).role);
  return (isPlain ? [pressed] : controls).flatMap((control) => {
    const labels = new Set([identify(control).name, contentText(control)]);
    return [...labels].map((label) => ({ label, destination: destinationOf(control) }));
  });
}

/**
 * What Enter in a field stands for: its form's first button, or else a button right beside it.
 * @param {Element} field
 * @returns {Gesture[]}
 */
function gesturesOfEnter(field) {
  const form = formOf(field);
  if (form) {
    const button = everywhere(SUBMITTERS).find((one) => formOf(one) === form);
    if (button) return gesturesAt(button);
  }
  const action = form?.getAttribute("action");
  const sent = action
    ? [{ label: "", destination: URL.parse(action, document.baseURI)?.href ?? null }]
    : [];
  if (isSearch(field)) return sent;
  for (const around of [...outwards(field)].slice(1, 4)) {
    const buttons = [...around.querySelectorAll("button, [role=button], input[type=button]")];
    if (buttons.length > 3) break;
    if (buttons.length > 0) return [...sent, ...buttons.filter(isShown).flatMap(gesturesAt)];
  }
  return sent;
}

/** @param {Element} element */
function isSearch(element) {
  const form = formOf(element);
  if (form?.querySelector("input[type=password]")) return false;
  if (element.closest("search, [role=search], [type=search], [role=searchbox]")) return true;
  const names = `${identify(element).name} ${element.getAttribute("name")}`;
  const isShort =
    !element.matches("textarea") && (form?.querySelectorAll("textarea").length ?? 0) === 0;
  const asks = form?.hasAttribute("action") && !/post/i.test(form.getAttribute("method") ?? "");
  return isShort && (asks || /\b(search|filter|find|query|sort|q)\b/i.test(names));
}

/** @param {Element} element */
function kindOf(element) {
  if (element instanceof HTMLSelectElement) return "select";
  const { role } = identify(element);
  if (/^(checkbox|radio|switch)$/.test(role)) return "box";
  if (element instanceof HTMLInputElement) {
    if (element.type === "file") return "file";
    if (/^(range|date|time|month|week|color|datetime-local)$/.test(element.type)) return "picker";
    return role === "button" ? "other" : "line";
  }
  if (role === "slider") return "slider";
  const isEditable = element instanceof HTMLElement && element.isContentEditable;
  return isEditable || element instanceof HTMLTextAreaElement ? "text" : "other";
}

/** @param {Element} element */
function causeOf(element) {
  if (element.closest("[role=tab]")) return "load";
  if (linkOf(element)) return "click";
  const isInput = kindOf(element) !== "other" || (formOf(element) && element.closest(SUBMITTERS));
  const isPager = /^(next|previous|older|newer|(load|show) more|\d+$)/i.test(
    identify(element).name,
  );
  if (isInput && isSearch(element)) return sendsPlainSearch(element) ? "search" : "filter";
  if (isInput) return "form";
  return isPager || element.closest("search, [role=search]") ? "filter" : "click";
}

/**
 * Whether it is a box that is for searching alone, or the first button of one's form. Another
 * button there may save the search.
 * @param {Element} element
 */
function sendsPlainSearch(element) {
  const form = formOf(element);
  const fields = [...(form?.querySelectorAll("input") ?? [element])].filter(isShown);
  const [box, other] = fields.filter((field) => kindOf(field) === "line");
  if (!box || other || (element !== box && element !== form?.querySelector(SUBMITTERS))) {
    return false;
  }
  const posts = /post/i.test(form?.getAttribute("method") ?? "");
  const button = posts ? form?.querySelector(SUBMITTERS) : null;
  if (button && !/^(\P{L}*|search|find|go)$/iu.test(identify(button).name)) return false;
  const names = [identify(box).name, box.getAttribute("name") ?? ""];
  const isDeclared = box.closest("search, [role=search], [type=search], [role=searchbox]");
  return isDeclared !== null || names.some((name) => /^(search|find|q$|query$)/i.test(name));
}

/** @param {Element} element */
function linkOf(element) {
  const link = element.closest("a[href]:not([download], [data-method])");
  return link && destinationOf(link);
}

/** @param {Element} element */
function elementFacts(element) {
  const identity = identify(element);
  const shown = identity.name || (identity.role ? "" : contentText(element).slice(0, 60));
  return {
    number: numberOf(element, identity),
    label: `${identity.role || element.localName}${shown && ` ${quote(shown)}`}`,
    recorded: describe(element),
    kind: kindOf(element),
    cause: causeOf(element),
    link: linkOf(element),
    isPassword: isPassword(element),
    isChecked: element.matches(":checked, [aria-checked=true]"),
  };
}

/** @param {number} number */
function factsOf(number) {
  return elementFacts(elementOf(number));
}

/**
 * The element that has the focus, and what a key would set off there.
 * @param {string} key
 * @param {boolean} withAlt
 */
function keyFacts(key, withAlt) {
  let focused = document.activeElement ?? document.documentElement;
  while (focused.shadowRoot?.activeElement) focused = focused.shadowRoot.activeElement;
  const isField = kindOf(focused) !== "other";
  const isPage = focused === document.body && !isField;
  const chosen = document.getElementById(focused.getAttribute("aria-activedescendant") ?? "");
  /** @type {Gesture[]} */
  let gestures = [];
  if (key === "Enter" && isField) gestures = gesturesOfEnter(focused);
  else if ((key === "Enter" || key === " ") && !isField && !isPage) gestures = gesturesAt(focused);
  if (key === "Enter" && chosen) gestures.push(...gesturesAt(chosen));
  if (withAlt)
    gestures.push(...everywhere(`[accesskey="${CSS.escape(key)}" i]`).flatMap(gesturesAt));
  const isFrame = identify(focused).role === "iframe";
  return { focused: elementFacts(focused), isFrame, gestures };
}
