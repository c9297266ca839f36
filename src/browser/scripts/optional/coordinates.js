// What the mouse reaches at a point of the window.

/* exported reachedAt, knowClosedRoot, scrollingEnds */
/* global HOVERED */
/* global Obstacle, identify, isControl, numberOf, outwards, gesturesAt, elementFacts */

/** @type {WeakMap<Element, ShadowRoot>} Closed shadow trees that the browser has pointed out. */
const closedRoots = new WeakMap();

/** @param {ShadowRoot} root */
function knowClosedRoot(root) {
  closedRoots.set(root.host, root);
}

/**
 * The innermost element that `pick` finds, in the document and then in each shadow tree.
 * @param {(root: Document | ShadowRoot) => Element | null | undefined} pick
 */
function innermostBy(pick) {
  let found = pick(document);
  for (let root; found && (root = found.shadowRoot ?? closedRoots.get(found));) {
    const inner = pick(root);
    if (!inner || inner.getRootNode() !== root) break;
    found = inner;
  }
  return found;
}

/**
 * @param {[number, number]} point
 * @param {boolean} isMouseThere
 */
function reachedAt([x, y], isMouseThere) {
  const hit = innermostBy((root) => root.elementFromPoint(x, y)) ?? document.documentElement;
  const inside = identify(hit).role === "iframe" ? pointInFrame(hit, x, y) : null;
  // A frame may be drawn turned, and input finds its frame by the last picture drawn.
  if (isMouseThere && window !== top && !inside && !isInnermostHovered(hit)) {
    throw new Obstacle("busy", "What is at that point of a frame cannot be told.");
  }
  const control = [...outwards(hit)].find((around) => isControl(identify(around).role));
  return {
    number: numberOf(hit),
    inside,
    mayHideTree: !hit.shadowRoot && !closedRoots.has(hit),
    facts: elementFacts(control ?? hit),
    gestures: gesturesAt(hit),
  };
}

/** @param {Element} element */
function isInnermostHovered(element) {
  const inner = [...element.querySelectorAll(HOVERED)];
  // A control is also hovered while its label is.
  const labelled = element.closest("label")?.control;
  return element.matches(HOVERED) && inner.every((one) => one === labelled);
}

/**
 * Where a point is in a frame's own window.
 * @param {Element} frame
 * @param {number} x
 * @param {number} y
 */
function pointInFrame(frame, x, y) {
  const [box, style] = [frame.getBoundingClientRect(), getComputedStyle(frame)];
  const scale = box.width / /** @type {HTMLElement} */ (frame).offsetWidth || 1;
  return [
    (x - box.left) / scale - frame.clientLeft - parseFloat(style.paddingLeft),
    (y - box.top) / scale - frame.clientTop - parseFloat(style.paddingTop),
  ];
}

/** A wheel's scrolling goes on for a while after its event. */
function scrollingEnds() {
  return new Promise((resolve) => {
    const end = () => {
      removeEventListener("scroll", prolong, true);
      resolve(null);
    };
    let timer = setTimeout(end, 200);
    const latest = performance.now() + 2000;
    const prolong = () => {
      if (performance.now() > latest) return;
      clearTimeout(timer);
      timer = setTimeout(end, 150);
    };
    addEventListener("scroll", prolong, true);
  });
}
