// A document for keeping: its markup as it is shown, and a moment at which it holds still.

/* exported shownMarkup, holdStill, maskElement, letGo */
/* global elementOf, flatChildren, finishAnimations, wordSet, UNSHOWN, MOST_ELEMENTS */

const LONGEST_MARKUP = 4_000_000;
const DEEPEST_MARKUP = 200;
const VOID_TAGS = wordSet("area br col embed hr img input source track wbr");
/** Elements whose content is no part of the page's text. */
const OPAQUE_TAGS = wordSet("svg iframe frame object canvas video audio textarea");

/** @type {Animation[]} Styles that are laid on without a change to the document. */
const veils = [];

/** @param {number | null} scope The number of the element to start from. */
function shownMarkup(scope) {
  finishAnimations();
  let [html, budget] = ["", MOST_ELEMENTS];
  const escaped = (/** @type {string} */ text) =>
    text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll('"', "&quot;");
  const isFull = () => budget <= 0 || html.length > LONGEST_MARKUP;

  /** @type {(element: Element, depth: number) => void} */
  const write = (element, depth) => {
    const tag = element.localName;
    if (UNSHOWN.has(tag) || OPAQUE_TAGS.has(tag) || isFull()) return;
    budget--;
    const { display, visibility } = getComputedStyle(element);
    if (display !== "contents" && !element.checkVisibility()) return;
    // What was asked for is content, even if it is a menu.
    const isAskedFor = scope !== null && depth === 0;
    const isRenamed = isAskedFor && /^(nav|dialog|menu|aside|header|footer|button|body)$/.test(tag);
    const kept = [...element.attributes].filter(
      ({ name, value }) =>
        /^[a-z][\w-]*$/.test(name) &&
        !/^(style|hidden|value|on\w+)$/.test(name) &&
        !(isAskedFor && /^(class|id|role)$/.test(name)) &&
        value.length < 4000,
    );
    const written = isRenamed ? "div" : tag;
    const isWritten = depth < DEEPEST_MARKUP && tag !== "slot";
    const attributes = kept.map(({ name, value }) => ` ${name}="${escaped(value)}"`).join("");
    if (isWritten) html += `<${written}${attributes}>`;
    // Only this form becomes a fenced block in Markdown.
    if (element instanceof HTMLPreElement && !element.querySelector("code, a[href]")) {
      html += `<code>${escaped(element.innerText)}</code>`;
    } else if (depth < DEEPEST_MARKUP * 2) {
      for (const node of flatChildren(element)) {
        if (node instanceof Element) write(node, depth + 1);
        else if (node instanceof Text && visibility === "visible") html += escaped(node.data);
      }
    }
    if (isWritten && !VOID_TAGS.has(tag)) html += `</${written}>`;
  };

  const root = scope === null ? (document.body ?? document.documentElement) : elementOf(scope);
  if (root) write(root, 0);
  if (root?.matches("thead, tbody, tr")) html = `<table>${html}</table>`;
  const head = `<!doctype html><head><base href="${escaped(document.baseURI)}"></head>`;
  return { html: (head + html).toWellFormed(), isCut: isFull() };
}

/**
 * Ends transitions, and waits a little for fonts. It hides the caret, which blinks, and the
 * page's scroll bar, which a picture of the whole page takes away until the next load.
 */
async function holdStill() {
  finishAnimations();
  if (window === top) veil(document.documentElement, { scrollbarWidth: "none" });
  let focused = document.activeElement;
  while (focused?.shadowRoot?.activeElement) focused = focused.shadowRoot.activeElement;
  if (focused) veil(focused, { caretColor: "transparent" });
  await Promise.race([document.fonts.ready, new Promise((end) => setTimeout(end, 2000))]);
}

/** @param {number} number */
function maskElement(number) {
  veil(elementOf(number), { opacity: 0 });
}

function letGo() {
  for (const animation of veils.splice(0)) animation.cancel();
}

/**
 * @param {Element} element
 * @param {Keyframe} style
 */
function veil(element, style) {
  veils.push(element.animate([style, style], { fill: "forwards" }));
}
