// Describing elements as a person sees them, and finding them again.

/* exported describe, locate, held */

/** @typedef {{role: string, name: string, css: string}} Target */

const LONGEST_NAME = 80;

/** @type {Record<string, string>} */
const TAG_ROLES = {
  button: "button",
  summary: "button",
  select: "combobox",
  textarea: "textbox",
  tr: "row",
  li: "listitem",
  option: "option",
};

/** @type {Record<string, string>} */
const INPUT_ROLES = {
  search: "searchbox",
  submit: "button",
  button: "button",
  image: "button",
  reset: "button",
  checkbox: "checkbox",
  radio: "radio",
};

/** @type {Element[]} The elements that `locate` has handed out. */
const handles = [];

/**
 * The matching elements of the document and of the open shadow trees in it.
 * @param {string} selector
 * @param {Document | ShadowRoot} root
 * @returns {Element[]}
 */
function everywhere(selector, root = document) {
  let found = [...root.querySelectorAll(selector)];
  for (const element of root.querySelectorAll("*")) {
    if (element.shadowRoot) found = found.concat(everywhere(selector, element.shadowRoot));
  }
  return found;
}

/** @param {Element} element */
function isVisible(element) {
  if (!element.checkVisibility({ visibilityProperty: true })) return false;
  const box = element.getBoundingClientRect();
  return box.width > 1 && box.height > 1;
}

/** @param {string | null | undefined} text */
function squeeze(text) {
  return (text ?? "").replace(/\s+/g, " ").trim();
}

/** @param {Element} element */
function textOf(element) {
  return squeeze(element instanceof HTMLElement ? element.innerText : element.textContent);
}

/** @param {Element} element */
function roleOf(element) {
  const explicit = element.getAttribute("role")?.trim().split(/\s+/)[0];
  if (explicit) return explicit;
  if (element instanceof HTMLInputElement) return INPUT_ROLES[element.type] ?? "textbox";
  if (element.matches("a[href]")) return "link";
  return Object.hasOwn(TAG_ROLES, element.localName) ? TAG_ROLES[element.localName] : "generic";
}

/** @param {Element} element */
function nameOf(element) {
  const field = element.matches("input, select, textarea")
    ? /** @type {HTMLInputElement} */ (element)
    : null;
  const labelledBy = (element.getAttribute("aria-labelledby") ?? "").split(" ");
  const icon = () => element.querySelector("[aria-label], img[alt], [title]");
  const sources = [
    () => element.getAttribute("aria-label"),
    () => labelledBy.map((id) => document.getElementById(id)?.textContent ?? "").join(" "),
    () => field?.labels?.[0] && ownText(field.labels[0]),
    () => (field && roleOf(field) === "button" ? field.value : null),
    () => (field ? field.getAttribute("placeholder") : textOf(element)),
    () => element.getAttribute("title"),
    () => ["aria-label", "alt", "title"].map((name) => icon()?.getAttribute(name)).find(Boolean),
  ];
  for (const source of sources) {
    const name = squeeze(source());
    if (name) return name.slice(0, LONGEST_NAME).toWellFormed().trim();
  }
  return "";
}

/**
 * A label's text, without that of a field inside it.
 * @param {Element} label
 */
function ownText(label) {
  const isField = (/** @type {Node} */ node) =>
    node instanceof Element && node.matches("select, textarea");
  return [...label.childNodes].map((node) => (isField(node) ? "" : node.textContent)).join(" ");
}

/**
 * Whether an id or a class was probably made by a build tool or at run time.
 * @param {string} name
 */
function isGenerated(name) {
  return /\d{2}|\d[a-z]|[:«]|[-_]\d+$|^(css|sc|jss|svelte)-/i.test(name);
}

/**
 * A short selector that matches only this element, by way of what is least likely to change.
 * @param {Element} element
 */
function selectorOf(element) {
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  let path = "";
  for (let at = /** @type {Element | null} */ (element); at; at = at.parentElement) {
    const tag = CSS.escape(at.localName);
    for (const attribute of ["data-testid", "id", "name", "aria-label", "placeholder"]) {
      const value = at.getAttribute(attribute);
      if (!value || (attribute === "id" && isGenerated(value))) continue;
      const anchored = `${tag}[${attribute}="${value.replace(/["\\\n\r\f]/g, CSS.escape)}"]${path}`;
      if (root.querySelectorAll(anchored).length === 1) return anchored;
    }
    const peers = [...(at.parentNode?.children ?? [])].filter((e) => e.localName === at?.localName);
    path = ` > ${tag}${peers.length > 1 ? `:nth-of-type(${peers.indexOf(at) + 1})` : ""}${path}`;
    if (at === document.body) break;
  }
  return path.slice(" > ".length);
}

/**
 * @param {Element} element
 * @returns {Target}
 */
function describe(element) {
  return { role: roleOf(element), name: nameOf(element), css: selectorOf(element) };
}

/** Takes transitions to their end, so that nothing is measured while it moves or fades. */
function finishAnimations() {
  for (const animation of document.getAnimations()) {
    const end = animation.effect?.getComputedTiming().endTime;
    if (animation.playbackRate !== 0 && Number.isFinite(end)) animation.finish();
  }
}

/**
 * Finds a target by both of its descriptions, then by role and name, then by selector.
 * @param {Target} target
 */
function locate(target) {
  finishAnimations();
  // A count in a name, as in "Open (12)", changes without making it another element.
  const uncounted = (/** @type {string} */ name) => name.replace(/\d+/g, "");
  const usable = (/** @type {Element} */ e) => roleOf(e) === target.role && isVisible(e);
  const named = (/** @type {Element} */ e) => nameOf(e) === target.name;
  const byName = () => {
    const all = target.name ? everywhere("*").filter(usable).filter(named) : [];
    return all.findLast((element) => all[0].contains(element));
  };
  const selected = CSS.supports(`selector(${target.css})`) ? everywhere(target.css) : [];
  const placed = selected.filter(usable);
  const element = placed.find(named) ?? byName() ?? placed[0];
  if (!element) return null;
  const name = nameOf(element);
  const renamed = uncounted(name) !== uncounted(target.name);
  return { handle: handles.push(element) - 1, name, renamed };
}

/** @param {number} handle */
function held(handle) {
  const element = handles[handle];
  if (!element?.isConnected) throw new Error("the element has left the page");
  return element;
}
