// What an element is to a person: its role, its name and its value.

/* exported identify, isControl, isShown, isDisabled, isPassword, fieldValue */
/* global squeeze, iconRole, isInIconRow */

/** @typedef {{role: string, name: string}} Identity */

const LONGEST_LABEL = 150;
const INTERACTIVE =
  "a[href], button, input, select, textarea, summary, iframe, [contenteditable], [role=button], " +
  "[role=link], [role=checkbox], [role=tab], [role=option], [role^=menuitem], [role=treeitem]";

const wordSet = (/** @type {string} */ words) => new Set(words.split(" "));
const NAMED_BY_CONTENT = wordSet(
  "link button tab option menuitem menuitemcheckbox menuitemradio treeitem checkbox radio switch " +
    "clickable draggable heading",
);
const FIELD_ROLES = wordSet("textbox searchbox combobox slider spinbutton");
const TITLED = wordSet("iframe img icon group");
/** The roles that a snapshot names. Any other is plain content. */
const OTHER_ROLES = wordSet(
  "navigation main banner contentinfo complementary form search dialog alertdialog alert status " +
    "table grid treegrid row cell gridcell columnheader rowheader listitem menu menubar listbox " +
    "tree tablist tabpanel radiogroup group region tooltip progressbar img",
);

/** @type {Map<string, string>} */
const ROLE_BY_TAG = new Map(
  Object.entries({
    ...{ button: "button", summary: "button", select: "combobox", textarea: "textbox" },
    ...{ nav: "navigation", main: "main", aside: "complementary", search: "search", form: "form" },
    ...{ dialog: "dialog", table: "table", tr: "row", td: "cell", th: "columnheader" },
    ...{ li: "listitem", fieldset: "group", img: "img", progress: "progressbar" },
    ...{ iframe: "iframe", frame: "iframe", canvas: "canvas", video: "video", audio: "audio" },
    ...Object.fromEntries([1, 2, 3, 4, 5, 6].map((level) => [`h${level}`, "heading"])),
  }),
);

/** @type {Map<string, string>} */
const ROLE_BY_TYPE = new Map(
  Object.entries({
    ...{ search: "searchbox", checkbox: "checkbox", radio: "radio", range: "slider" },
    ...{ number: "spinbutton", submit: "button", button: "button", image: "button" },
    ...{ reset: "button", file: "button" },
  }),
);

/** @type {WeakSet<Element>} A password stays one after a "show" button has changed its type. */
const passwords = new WeakSet();

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @returns {Identity} The role is empty for plain content.
 */
function identify(element, style = getComputedStyle(element)) {
  let role = declaredRole(element);
  if (["", "cell", "listitem"].includes(role)) role = behaviour(element, style) || role;
  role ||= iconRole(element);
  return { role, name: role ? startOf(accessibleName(element, role), LONGEST_LABEL) : "" };
}

/** @param {string} role */
function isControl(role) {
  return FIELD_ROLES.has(role) || (NAMED_BY_CONTENT.has(role) && role !== "heading");
}

/** @param {Element} element */
function declaredRole(element) {
  const tag = element.localName;
  if (ROLE_BY_TAG.get(tag) === "iframe") return "iframe";
  const given = element.getAttribute("role")?.trim().split(/\s+/)[0] ?? "";
  if ([NAMED_BY_CONTENT, FIELD_ROLES, OTHER_ROLES].some((roles) => roles.has(given))) return given;
  if (element instanceof HTMLInputElement) return ROLE_BY_TYPE.get(element.type) ?? "textbox";
  if (tag === "a" && element.hasAttribute("href")) return "link";
  const isEditable = element instanceof HTMLElement && element.isContentEditable;
  if (isEditable && (tag === "body" || !element.parentElement?.isContentEditable)) return "textbox";
  if (tag === "header" || tag === "footer") {
    const isOfPage = !element.parentElement?.closest("main, article, section, aside, dialog");
    return isOfPage ? { header: "banner", footer: "contentinfo" }[tag] : "";
  }
  return ROLE_BY_TAG.get(tag) ?? "";
}

/**
 * The role of an element that has none, and that the page treats as a control.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function behaviour(element, { cursor }) {
  if (element instanceof HTMLLabelElement && element.control) return "";
  if (element === document.body) return "";
  const parent = element.assignedSlot ?? element.parentElement;
  const isOwn = () => !parent || getComputedStyle(parent).cursor !== cursor;
  if (element.getAttribute("draggable") === "true") return "draggable";
  if ((cursor === "move" || cursor === "grab") && isOwn()) return "draggable";
  if (element.matches("[onclick], [ondblclick], [oncontextmenu]")) return "clickable";
  const points = cursor === "pointer" && isOwn() && !(element instanceof HTMLSlotElement);
  if (!points) return cursor === "pointer" && isInIconRow(element) ? "clickable" : "";
  // A wrapper round one control adds nothing to it.
  const inner = element.querySelector(INTERACTIVE);
  return inner && squeeze(inner.textContent) === squeeze(element.textContent) ? "" : "clickable";
}

/**
 * @param {Element} element
 * @param {string} role
 */
function accessibleName(element, role) {
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  const attribute = (/** @type {string} */ name) => element.getAttribute(name);
  const ids = attribute("aria-labelledby")?.split(/\s+/) ?? [];
  const input = element instanceof HTMLInputElement ? element : null;
  const labels = labelsOf(element);
  const inner = (/** @type {string} */ selector) => element.querySelector(selector);
  const sources = [
    () => ids.map((id) => root.getElementById(id)?.textContent ?? "").join(" "),
    () => attribute("aria-label"),
    () => labels[0] && contentText(labels[0]),
    () => (input && ["submit", "button", "reset"].includes(input.type) ? input.value : ""),
    () => attribute("alt"),
    () => NAMED_BY_CONTENT.has(role) && contentText(element),
    () => role === "group" && inner(":scope > legend")?.textContent,
    () => attribute("placeholder"),
    () => (isControl(role) || TITLED.has(role)) && attribute("title"),
    () => labels[0]?.getAttribute("aria-label") || labels[0]?.title,
    () => (role === "icon" || role === "img") && inner(":scope > title")?.textContent,
    () => NAMED_BY_CONTENT.has(role) && inner("[aria-label]")?.getAttribute("aria-label"),
    () => NAMED_BY_CONTENT.has(role) && inner("[title]")?.getAttribute("title"),
    () => NAMED_BY_CONTENT.has(role) && inner("svg title")?.textContent,
    () => input?.type === "submit" && "Submit",
  ];
  for (const source of sources) {
    const name = squeeze(source() || "");
    if (name) return name;
  }
  return "";
}

/**
 * The children that are rendered: those of a shadow tree, or what a slot was given.
 * @param {Element} element
 * @returns {Iterable<Node>}
 */
function flatChildren(element) {
  if (element instanceof HTMLDetailsElement && !element.open) {
    return element.querySelectorAll(":scope > summary");
  }
  const slotted = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  return slotted.length > 0 ? slotted : (element.shadowRoot ?? element).childNodes;
}

/**
 * The start of the text that an element shows, without that of fields inside it.
 * @param {Element} element
 */
function contentText(element) {
  let text = "";
  const add = (/** @type {Element} */ parent) => {
    for (const node of flatChildren(parent)) {
      if (text.length > LONGEST_LABEL * 2) return;
      if (node instanceof Text) text += node.data.replace(/\s+/g, " ");
      if (!(node instanceof Element) || node.matches("select, textarea, svg")) continue;
      const { display } = getComputedStyle(node);
      if (display === "none") continue;
      const gap = display === "inline" && node.localName !== "br" ? "" : " ";
      text += node instanceof HTMLImageElement ? ` ${node.alt} ` : gap;
      add(node);
      text += gap;
    }
  };
  add(element);
  return squeeze(text);
}

/**
 * Whether a person can see it. A styled checkbox is often hidden behind its label.
 * @param {Element} element
 * @returns {boolean}
 */
function isShown(element) {
  if (element.checkVisibility({ visibilityProperty: true })) return true;
  const isBox = element.matches("input:is([type=checkbox], [type=radio], [type=file])");
  return isBox && labelsOf(element).some(isShown);
}

/** @param {Element} element */
function isDisabled(element) {
  return element.matches(":disabled") || element.closest("[aria-disabled=true]") !== null;
}

/** @param {Element} element */
function isPassword(element) {
  const signs =
    "input:is([type=password], [autocomplete*=password i], [name*=passw i], [id*=passw i])";
  if (element.matches(signs) && declaredRole(element) === "textbox") passwords.add(element);
  return passwords.has(element);
}

/** @param {Element} element */
function fieldValue(element) {
  if (element instanceof HTMLSelectElement) {
    return [...element.selectedOptions].map((option) => squeeze(option.label)).join(", ");
  }
  if (element instanceof HTMLInputElement && element.type === "file") {
    return [...(element.files ?? [])].map((file) => file.name).join(", ");
  }
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) {
    return element.value;
  }
  if (element instanceof HTMLProgressElement) return String(element.value);
  const text = element instanceof HTMLElement ? element.innerText.trim() : "";
  return element.getAttribute("aria-valuenow") ?? text;
}

/**
 * @param {Element} element
 * @returns {HTMLLabelElement[]}
 */
function labelsOf(element) {
  const labels = Reflect.get(element, "labels");
  return labels instanceof NodeList
    ? Array.from(/** @type {NodeListOf<HTMLLabelElement>} */ (labels))
    : [];
}

/**
 * The start of a text. It never ends inside a token, since half a secret would not be redacted.
 * @param {string} text
 * @param {number} length
 */
function startOf(text, length) {
  return text.length <= length
    ? text
    : text
        .slice(0, length)
        .replace(/[\w+/=.%-]+$/, "")
        .trimEnd();
}
