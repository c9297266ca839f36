// The controls of a document: what they are called, and where they are in the window.

/* exported describedControls, controlMarks, marksThroughFrame, drawMarks */
/* global everywhere, identify, isControl, isShown, headOf, numberOf, elementOf, refOf, kindOf */
/* global contentText, squeeze, startOf, outwards, labelsOf, linkOf, pointsOn, deepestAt */
/* global throughFrame, finishAnimations, quote, INTERACTIVE, MOST_ELEMENTS */

/**
 * @typedef {[number, number]} Point
 * @typedef {{ref: string, head: string, point: Point, corners: [Point, Point]}} Mark
 */

const MOST_DESCRIBED = 5000;
const MARK_COLOURS = ["#c2185b", "#1565c0", "#2e7d32", "#6a1b9a", "#bf360c", "#00695c"];
/** What a person calls the parts of a page. */
const PLACE_WORDS = new Map(
  Object.entries({
    ...{ banner: "header top", contentinfo: "footer bottom", complementary: "sidebar" },
    ...{ navigation: "navigation nav menu", menu: "menu", main: "main content", form: "form" },
    ...{ dialog: "dialog modal popup", alertdialog: "dialog modal popup", table: "table" },
  }),
);

/** @returns {Generator<[Element, Identity]>} */
function* shownControls() {
  for (const element of everywhere("*").slice(0, MOST_ELEMENTS)) {
    const identity = isShown(element) && identify(element);
    if (!identity || !isControl(identity.role)) continue;
    // An item of a menu or a tree often only wraps its link.
    const inner = element.querySelector(INTERACTIVE);
    const isWrapper = inner && isShown(inner) && identify(inner).name === identity.name;
    if (!isWrapper) yield [element, identity];
  }
}

function describedControls() {
  const modal = everywhere(":modal, [aria-modal=true]").findLast(isShown);
  /** @type {Map<Element, string>} */
  const places = new Map();
  const placeOf = (/** @type {Element} */ around) => {
    if (!places.has(around)) {
      const { role, name } = identify(around);
      const isPlace = PLACE_WORDS.has(role) || role === "group" || role === "radiogroup";
      places.set(around, isPlace ? `${PLACE_WORDS.get(role) ?? ""} ${name}` : "");
    }
    return places.get(around);
  };
  return [...shownControls()].slice(0, MOST_DESCRIBED).map(([element, identity]) => {
    const around = [...outwards(element)];
    const kind = kindOf(element);
    const shown = kind === "other" || kind === "box" ? contentText(element) : "";
    const others = ["placeholder", "title"].map((name) => element.getAttribute(name) ?? "");
    const options = element instanceof HTMLSelectElement ? [...element.options] : [];
    const beside = textBeside(element) || squeeze(others[1]);
    return {
      number: numberOf(element, identity),
      role: identity.role,
      kind,
      head: headOf(element, identity),
      names: wellFormed([identity.name, shown, ...others]),
      hints: wellFormed(markupHints(element)),
      options: wellFormed(options.slice(0, 500).map(({ label }) => squeeze(label))),
      beside: beside.toWellFormed(),
      quotedBeside: beside && quote(startOf(beside, 60)),
      places: squeeze(around.map(placeOf).join(" ")).toWellFormed(),
      link: linkOf(element),
      isBehindModal: modal !== undefined && !around.includes(modal),
    };
  });
}

/** @param {string[]} texts */
function wellFormed(texts) {
  return [...new Set(texts)].filter(Boolean).map((text) => startOf(text, 300).toWellFormed());
}

/**
 * What the markup calls a control, which no person sees.
 * @param {Element} element
 */
function markupHints(element) {
  const hints = ["name", "id", "data-testid"].map((name) => element.getAttribute(name) ?? "");
  if (element.matches("[type=password], [type=email]")) hints.push(Reflect.get(element, "type"));
  const searches = element.closest("search, [role=search], [type=search], [role=searchbox]");
  if (searches && kindOf(element) === "line") hints.push("search");
  return hints;
}

/**
 * The text of a control's row, or else of the nearest thing around it that says more than it does.
 * @param {Element} element
 */
function textBeside(element) {
  const own = contentText(element);
  const row = element.closest("tr, [role=row], li, article");
  for (const around of [...(row ? [row] : []), ...[...outwards(element)].slice(1, 4)]) {
    if (around === document.body) break;
    const text = contentText(around);
    if (text.length > own.length) return startOf(text, 300);
  }
  return "";
}

/**
 * The controls that the mouse can reach without scrolling.
 * @returns {Mark[]}
 */
function controlMarks() {
  finishAnimations();
  return [...shownControls()].flatMap(([element, identity]) => {
    for (const face of [element, ...labelsOf(element)]) {
      for (const [x, y] of pointsOn(face)) {
        const hit = deepestAt(x, y);
        if (!hit || ![...outwards(hit)].includes(face)) continue;
        const { left, top, right, bottom } = face.getBoundingClientRect();
        /** @type {Mark["corners"]} */
        const corners = [
          [Math.max(left, 0), Math.max(top, 0)],
          [Math.min(right, innerWidth), Math.min(bottom, innerHeight)],
        ];
        const [ref, head] = [refOf(element, identity), headOf(element, identity)];
        return [{ ref, head, point: /** @type {Point} */ ([x, y]), corners }];
      }
    }
    return [];
  });
}

/**
 * The marks of a frame's document as they are in this one, without those that it hides.
 * @param {number} number
 * @param {Mark[]} marks
 */
function marksThroughFrame(number, marks) {
  const moved = (/** @type {Point} */ point) => throughFrame(number, point, false);
  return marks
    .map((mark) => ({ ...mark, point: moved(mark.point), corners: mark.corners.map(moved) }))
    .filter(({ point: [x, y] }) => deepestAt(x, y) === elementOf(number));
}

/**
 * Draws on a picture of the window, and not on the page, which therefore sees nothing.
 * @param {string} base64
 * @param {Point} size
 * @param {Mark[]} marks
 */
async function drawMarks(base64, [width, height], marks) {
  const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  const canvas = new OffscreenCanvas(width, height);
  const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.drawImage(await createImageBitmap(new Blob([bytes])), 0, 0, width, height);
  pen.font = "bold 11px sans-serif";
  const colour = (/** @type {number} */ index) => MARK_COLOURS[index % MARK_COLOURS.length];
  for (const [index, { corners }] of marks.entries()) {
    const [[left, top], [right, bottom]] = corners.map((point) => point.map(Math.round));
    pen.strokeStyle = colour(index);
    pen.strokeRect(left - 0.5, top - 0.5, right - left + 1, bottom - top + 1);
  }
  const taken = marks.map(({ corners: [from, to] }) => [...from, ...to]);
  for (const [index, { ref }] of marks.entries()) {
    const size = [Math.ceil(pen.measureText(ref).width) + 4, 12];
    const tag = freestPlace(taken[index], size, taken, [width, height]);
    taken.push(tag);
    pen.fillStyle = colour(index);
    pen.fillRect(tag[0], tag[1], size[0], size[1]);
    pen.fillStyle = "white";
    pen.fillText(ref, tag[0] + 2, tag[1] + 10);
  }
  let blob = await canvas.convertToBlob();
  if (blob.size > 2 << 20) blob = await canvas.convertToBlob({ type: "image/jpeg", quality: 0.8 });
  const drawn = new Uint8Array(await blob.arrayBuffer());
  const letters = Array.from(drawn, (byte) => String.fromCharCode(byte));
  return [btoa(letters.join("")), blob.type === "image/png"];
}

/**
 * The place at the edge of a box where its tag hides least of the other boxes and tags.
 * @param {number[]} box
 * @param {number[]} size
 * @param {number[][]} taken
 * @param {Point} limits
 */
function freestPlace([left, top, right, bottom], [width, height], taken, limits) {
  const places = [
    [left - 1, top - height],
    [left - width, top],
    [right, top],
    [left - 1, bottom],
    [right - width, top],
  ].map((corner) => {
    const [x, y] = [width, height].map((side, axis) =>
      Math.round(Math.max(0, Math.min(corner[axis], limits[axis] - side))),
    );
    return [x, y, x + width, y + height];
  });
  /** @type {(a: number[], b: number[], axis: number) => number} */
  const shared = (a, b, axis) =>
    Math.max(0, Math.min(a[axis + 2], b[axis + 2]) - Math.max(a[axis], b[axis]));
  const hidden = (/** @type {number[]} */ place) =>
    taken.reduce((sum, other) => sum + shared(place, other, 0) * shared(place, other, 1), 0);
  return places.reduce((best, place) => (hidden(place) < hidden(best) - width ? place : best));
}
