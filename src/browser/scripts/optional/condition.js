// What a test asks about an element: the state that it is in, and the ways to name it.

/* exported conditionOf, handlesOf */
/* global elementAfter, elementOf, identify, headOf, isShown, isDisabled, isPassword, fieldValue */
/* global squeeze, startOf, selectorOf, contentText, flatChildren, isControl, FIELD_ROLES */

const LONGEST_TEXT_READ = 200_000;

/**
 * Null once it has left the page. A new name does not make it another element.
 * @param {number} number
 */
function conditionOf(number) {
  const element = elementAfter(number);
  if (!element?.isConnected) return null;
  const identity = identify(element);
  const isField = FIELD_ROLES.has(identity.role) || element.matches("[type=file], progress");
  const isBox = element.matches("[type=checkbox], [type=radio], [aria-checked], [aria-pressed]");
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  const text = squeeze(visibleText(element)) || (isControl(identity.role) ? identity.name : "");
  const fit = (/** @type {string} */ long) => startOf(long, LONGEST_TEXT_READ).toWellFormed();
  return {
    head: headOf(element, identity),
    text: fit(text),
    value: isField && !isPassword(element) ? fit(fieldValue(element)) : null,
    isShown: isShown(element),
    isEnabled: !isDisabled(element),
    isFocused: root.activeElement === element,
    isChecked: isBox ? element.matches(":checked, [aria-checked=true], [aria-pressed=true]") : null,
  };
}

/**
 * @param {Element} element
 * @returns {string}
 */
function visibleText(element) {
  const { display, visibility } = getComputedStyle(element);
  if (display !== "contents" && !element.checkVisibility()) return "";
  const parts = [...flatChildren(element)].map((node) => {
    if (node instanceof Element) return visibleText(node);
    return node instanceof Text && visibility === "visible" ? node.data : "";
  });
  const gap = /^(inline|contents)$/.test(display) && element.localName !== "br" ? "" : " ";
  return gap + parts.join("") + gap;
}

/** @param {number} number */
function handlesOf(number) {
  const element = elementOf(number);
  const { role, name } = identify(element);
  const path = [];
  for (let at = /** @type {Element | null} */ (element); at;) {
    path.unshift(selectorOf(at).toWellFormed());
    /** @type {Node} */
    const root = at.getRootNode();
    at = root instanceof ShadowRoot ? root.host : null;
  }
  return {
    role,
    name: name.toWellFormed(),
    text: contentText(element).toWellFormed(),
    testId: element.getAttribute("data-testid")?.toWellFormed() ?? null,
    path,
  };
}
