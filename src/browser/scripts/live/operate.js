// The parts of a live action that are done from inside the page.

/* exported aimAt, throughFrame, boxOf, focusOn, setPicked, stateAfter, pickOptions, scrollPane */
/* exported documentFacts */
/* global labelsOf, startOf */
/* global Obstacle, elementOf, elementAfter, identify, headOf, isShown, isDisabled, fieldValue */
/* global finishAnimations, gesturesAt, outwards, optionList, quote, squeeze, largestPane, kindOf */
/* global HOVERED */

/**
 * Refuses an element that a person could not use now.
 * @param {Element} element
 * @param {boolean} mustBeEnabled
 */
function demandUsable(element, mustBeEnabled) {
  if (!isShown(element)) throw new Obstacle("busy", "It is not visible.");
  if (mustBeEnabled && isDisabled(element)) throw new Obstacle("busy", "It is disabled.");
}

/**
 * @param {number} x
 * @param {number} y
 */
function deepestAt(x, y) {
  let hit = document.elementFromPoint(x, y);
  for (let inner; (inner = hit?.shadowRoot?.elementFromPoint(x, y)) && inner !== hit;) hit = inner;
  return hit;
}

/** @param {Element | null} hit */
function coveredBy(hit) {
  const cover = hit && ([...outwards(hit)].find((around) => identify(around).role) ?? hit);
  const what = cover ? `covered by ${headOf(cover, identify(cover))}` : "outside the window";
  return new Obstacle("busy", `It is ${what}.`);
}

/**
 * A point in the window at which the mouse reaches an element. It scrolls only if it must.
 * @param {number} number
 * @param {boolean} mustBeEnabled
 * @param {boolean} mayScroll
 */
function aimAt(number, mustBeEnabled, mayScroll) {
  const element = elementOf(number);
  demandUsable(element, mustBeEnabled);
  finishAnimations();
  const faces = [element, ...labelsOf(element)];
  /** @type {Element | null} */
  let cover = null;
  // A floating bar may cover one place in the window, and seldom all three.
  for (const block of /** @type {const} */ ([null, "center", "end", "start"])) {
    if (block && !mayScroll) break;
    for (const face of faces) {
      if (block || (window !== top && mayScroll)) {
        face.scrollIntoView({ block: block ?? "nearest", inline: "nearest", behavior: "instant" });
      }
      for (const [x, y] of pointsOn(face)) {
        const hit = deepestAt(x, y);
        if (hit && [...outwards(hit)].includes(face) && identify(hit).role !== "iframe") {
          const gestures = [...gesturesAt(hit), ...gesturesAt(element)];
          return { x, y, gestures, isHovered: face.matches(HOVERED) };
        }
        cover ??= hit;
      }
    }
  }
  if (identify(element).role === "iframe")
    throw new Obstacle("unfit", "It is a frame: name an element inside it.");
  throw coveredBy(cover);
}

/**
 * Points of the parts of an element that are in the window, the middle first.
 * @param {Element} element
 */
function* pointsOn(element) {
  for (const box of [...element.getClientRects()].slice(0, 4)) {
    const [left, right] = [Math.max(box.left, 0), Math.min(box.right, innerWidth)];
    const [upper, lower] = [Math.max(box.top, 0), Math.min(box.bottom, innerHeight)];
    if (right - left < 1 || lower - upper < 1) continue;
    for (const [across, down] of [
      [0.5, 0.5],
      [0.15, 0.5],
      [0.85, 0.5],
      [0.5, 0.15],
      [0.5, 0.85],
    ]) {
      yield [left + (right - left) * across, upper + (lower - upper) * down];
    }
  }
}

/**
 * Where a point of a frame's document is in this one.
 * @param {number} number
 * @param {[number, number]} point
 * @param {boolean} mustBeReached
 */
function throughFrame(number, [x, y], mustBeReached) {
  const frame = elementOf(number);
  const [box, style] = [frame.getBoundingClientRect(), getComputedStyle(frame)];
  const scale = box.width / /** @type {HTMLElement} */ (frame).offsetWidth || 1;
  const left = box.left + (frame.clientLeft + parseFloat(style.paddingLeft) + x) * scale;
  const upper = box.top + (frame.clientTop + parseFloat(style.paddingTop) + y) * scale;
  const hit = deepestAt(left, upper);
  if (hit === frame || !mustBeReached) return [left, upper];
  frame.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
  throw coveredBy(hit);
}

/** @param {number} number */
function boxOf(number) {
  const element = elementOf(number);
  demandUsable(element, false);
  element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  const { left, top, width, height } = element.getBoundingClientRect();
  return [left, top, width, height];
}

/**
 * @param {number} number
 * @param {boolean} toReplace Selects a field's text, so that typing replaces it.
 */
function focusOn(number, toReplace) {
  const element = /** @type {HTMLElement} */ (elementOf(number));
  demandUsable(element, true);
  if (toReplace && element.matches("[readonly]")) throw new Obstacle("busy", "It is read-only.");
  window.focus();
  element.focus();
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  if (root.activeElement !== element) throw new Obstacle("busy", "It does not take the focus.");
  if (!toReplace) return;
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement)
    element.select();
  else if (element.isContentEditable) getSelection()?.selectAllChildren(element);
}

/** @param {Element} field */
function announceChange(field) {
  for (const type of ["input", "change"]) {
    field.dispatchEvent(new Event(type, { bubbles: true, composed: type === "input" }));
  }
}

/**
 * Sets a field whose own picker is part of the browser, and takes no typing.
 * @param {number} number
 * @param {string} value
 */
function setPicked(number, value) {
  const field = /** @type {HTMLInputElement} */ (elementOf(number));
  field.value = value;
  announceChange(field);
}

/**
 * A field's value and whether it is checked, or null if the page has removed it.
 * @param {number} number
 */
function stateAfter(number) {
  const field = elementAfter(number);
  if (!field?.isConnected) return null;
  const isChecked = field.matches(":checked, [aria-checked=true]");
  return [kindOf(field) === "box" ? "" : fieldValue(field), isChecked];
}

/**
 * Finds the options of a `<select>` by label or value, and chooses them if told to.
 * @param {number} number
 * @param {string[]} wanted
 * @param {boolean} chooses
 * @returns {[string, string][]} Their values and labels.
 */
function pickOptions(number, wanted, chooses) {
  const select = /** @type {HTMLSelectElement} */ (elementOf(number));
  // Pages often hide the real element behind a drawn one.
  if (isDisabled(select)) throw new Obstacle("busy", "It is disabled.");
  if (wanted.length !== 1 && !select.multiple) throw new Obstacle("unfit", "It takes one value.");
  const options = [...select.options].filter((option) => !option.disabled);
  const picked = wanted.map((text) => {
    const option =
      options.find(({ label }) => squeeze(label) === text) ??
      options.find(({ value }) => value === text) ??
      options.find(({ label }) => squeeze(label).toLowerCase() === text.toLowerCase());
    if (option) return option;
    const missing = `It has no option ${quote(text.slice(0, 80))} to choose`;
    throw new Obstacle("busy", `${missing}: ${optionList(select, 60)}.`);
  });
  const inOrder = options.filter((option) => picked.includes(option));
  if (chooses) {
    for (const option of select.options) option.selected = picked.includes(option);
    announceChange(select);
  }
  return inOrder.map((option) => [option.value, squeeze(option.label)]);
}

/**
 * Scrolls a pane or the page, or an element into view. Returns how far down it is, in percent.
 * @param {number | null} number
 * @param {"up" | "down" | "top" | "bottom" | null} direction
 */
function scrollPane(number, direction) {
  const element = number === null ? null : elementOf(number);
  const room = (/** @type {Element} */ pane) => pane.scrollHeight - pane.clientHeight;
  const isPane = (/** @type {Element} */ e) =>
    room(e) > 1 && /auto|scroll/.test(getComputedStyle(e).overflowY);
  const page = document.scrollingElement ?? document.documentElement;
  const near = element && [...outwards(element)].filter((e) => e !== document.body).find(isPane);
  const pane = near ?? (element || room(page) > 1 ? page : (largestPane() ?? page));
  if (element && !direction) {
    element.scrollIntoView({ block: "center", behavior: "instant" });
  } else {
    const step = pane.clientHeight * 0.9;
    const moves = { up: -step, down: step, top: -pane.scrollHeight, bottom: pane.scrollHeight };
    pane.scrollBy({ top: moves[direction ?? "down"], behavior: "instant" });
  }
  return room(pane) > 1 ? Math.round((100 * Math.abs(pane.scrollTop)) / room(pane)) : 100;
}

function documentFacts() {
  const page = document.scrollingElement ?? document.documentElement;
  return {
    url: location.href,
    title: startOf(document.title, 150).toWellFormed(),
    charset: document.characterSet,
    isSlight: document.scripts.length > 0 && (document.body?.innerText.length ?? 0) < 600,
    scroll: [scrollX, scrollY],
    size: [page?.scrollWidth ?? 0, page?.scrollHeight ?? 0],
    window: [innerWidth, innerHeight],
    pixelRatio: devicePixelRatio,
  };
}
