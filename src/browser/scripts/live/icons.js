// Icons: small pictures with no text, which say something by a label or by their classes.

/* exported iconRole, isIconRow, isInIconRow, withIconRuns, iconsWord */
/* global identify, isShown, headOf, quote, squeeze, startOf, flatChildren, INTERACTIVE */

const LARGEST_ICON = 64;
const SHORTEST_ICON_ROW = 3;
const MOST_ICON_PARTS = 60;
const MOST_LOOKS = 12;
const LONGEST_LOOK = 80;

/**
 * The element that draws an icon: this one, or the only one that it wraps.
 * @param {Element} element
 * @param {number} wrappers How many more may be looked through.
 * @returns {Element | null}
 */
function drawnIcon(element, wrappers = 2) {
  const isVector = element.localName === "svg";
  if (!isVector && (element.childElementCount > 1 || element.shadowRoot)) return null;
  const hasText = (/** @type {Node} */ node) => node instanceof Text && node.data.trim() !== "";
  if ([...element.childNodes].some(hasText) || element.matches(INTERACTIVE)) return null;
  const inner = element.firstElementChild;
  if (inner && !isVector) return wrappers > 0 ? drawnIcon(inner, wrappers - 1) : null;
  const { width, height } = element.getBoundingClientRect();
  if (width === 0 || Math.max(width, height) > LARGEST_ICON) return null;
  if (isVector) return element.querySelector("text, a") ? null : element;
  if (element instanceof HTMLImageElement) return element.naturalWidth > 0 ? element : null;
  const draws = (/** @type {string | null} */ pseudo) => {
    const { content, backgroundImage, maskImage } = getComputedStyle(element, pseudo);
    return /url\(/.test(backgroundImage + maskImage) || /^("[^"]|url\()/.test(content);
  };
  return [null, "::before", "::after"].some(draws) ? element : null;
}

/**
 * The role of an element that has a label and no text: an `icon`, or a `group` if its parts have
 * roles of their own.
 * @param {Element} element
 */
function iconRole(element) {
  const isVector = element.localName === "svg";
  const title = isVector ? element.querySelector(":scope > title")?.textContent : "";
  if (!squeeze(element.getAttribute("aria-label") || element.getAttribute("title") || title || ""))
    return "";
  if (isVector) return element.querySelector("text, a") ? "" : "icon";
  const parts = element.querySelectorAll(":not(svg *)");
  if (!(element instanceof HTMLElement) || element.shadowRoot || parts.length > MOST_ICON_PARTS)
    return "";
  const isLabel = element instanceof HTMLLabelElement && element.control !== null;
  if (isLabel || element === document.body || element.innerText.trim()) return "";
  if (element.getBoundingClientRect().width === 0) return "";
  return [...parts].some((part) => part.matches(INTERACTIVE) || identify(part).role)
    ? "group"
    : "icon";
}

/**
 * Whether an element holds only icons, and offers them to the mouse, as a rating to give does.
 * @param {Element} element
 */
function isIconRow(element) {
  const count = element.childElementCount;
  if (count < SHORTEST_ICON_ROW || count > MOST_LOOKS) return false;
  if (element.closest(INTERACTIVE)) return false;
  const parent = element.parentElement;
  const points = (/** @type {Element} */ e) => getComputedStyle(e).cursor === "pointer";
  const areIcons = [...element.children].every((child) => drawnIcon(child));
  return areIcons && points(element) && !(parent && points(parent));
}

/** @param {Element} element */
function isInIconRow(element) {
  return element.parentElement !== null && isIconRow(element.parentElement);
}

/**
 * An element's children, with each run of unnamed icons as one array. A single one is left as
 * decoration, unless it is all that a cell holds.
 * @param {Element} element
 * @returns {(Node | Element[])[]}
 */
function withIconRuns(element) {
  /** @type {(Node | Element[])[]} */
  const children = [];
  /** @type {Set<Element[]>} The runs after which a space was passed over. */
  const spaced = new Set();
  for (const node of flatChildren(element)) {
    const run = children.at(-1);
    const isGap = node instanceof Comment || (node instanceof Text && !node.data.trim());
    if (Array.isArray(run) && isGap) {
      spaced.add(run);
      continue;
    }
    if (!(node instanceof Element) || !isUnnamedIcon(node)) children.push(node);
    else if (Array.isArray(run)) run.push(node);
    else children.push([node]);
  }
  const isAllOfCell = () => element.localName === "td" && !element.textContent?.trim();
  return children.flatMap((child) => {
    if (!Array.isArray(child) || child.length > 1 || isAllOfCell()) return [child];
    return spaced.has(child) ? [child[0], new Text(" ")] : [child[0]];
  });
}

/** @param {Element} element */
function isUnnamedIcon(element) {
  const icon = drawnIcon(element);
  if (!icon || !isShown(icon)) return false;
  const isUnnamed = (/** @type {Element} */ part) => {
    const { role, name } = identify(part);
    return !name && ["", "img", "listitem"].includes(role);
  };
  return [element, ...element.querySelectorAll(":not(svg *)")].every(isUnnamed);
}

/**
 * A run of icons, as in `icons [e4] class="rating" 3x"star full" 2x"star"`. Empty if their markup
 * says nothing.
 * @param {Element} parent
 * @param {Element[]} icons
 */
function iconsWord(parent, icons) {
  /** @type {{look: string, count: number}[]} */
  const looks = [];
  for (const look of icons.map(lookOf)) {
    const last = looks.at(-1);
    if (last?.look === look) last.count++;
    else looks.push({ look, count: 1 });
  }
  const own = startOf(parent.classList.value.trim(), LONGEST_LOOK);
  if (!own && looks.every(({ look }) => !look)) return "";
  const head = headOf(icons[0], identify(icons[0])).replace(/^\S+/, "icons");
  const each = looks.slice(0, MOST_LOOKS).map(({ look, count }) => `${count}x${quote(look)}`);
  return [head, ...(own ? [`class=${quote(own)}`] : []), ...each].join(" ");
}

/**
 * What tells an icon from its neighbours: its classes, and the name of its picture.
 * @param {Element} element
 */
function lookOf(element) {
  const icon = drawnIcon(element) ?? element;
  const use = icon.querySelector("use");
  const address = icon.getAttribute("src") ?? use?.href.baseVal ?? "";
  const picture = address.startsWith("data:") ? "" : address.split("?")[0].split(/[/#]/).at(-1);
  const marks = [
    ...element.classList,
    ...icon.classList,
    icon.getAttribute("data-testid"),
    picture,
  ];
  return startOf([...new Set(marks)].filter(Boolean).join(" "), LONGEST_LOOK);
}
