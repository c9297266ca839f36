/* exported htmlDrag */

/**
 * One stage of an HTML drag, which Firefox does not make of the mouse events that it is sent.
 * @param {"start" | "move" | "drop"} stage
 * @param {number} x
 * @param {number} y
 * @returns {boolean} Whether such a drag is under way.
 */
function htmlDrag(stage, x, y) {
  /** @typedef {{source: Element, data: DataTransfer, over?: Element, isWelcome?: boolean}} Drag */
  const kept = /** @type {{wmaDrag?: Drag}} */ (globalThis);
  let hit = document.elementFromPoint(x, y);
  for (let inner; (inner = hit?.shadowRoot?.elementFromPoint(x, y)) && inner !== hit;) hit = inner;
  if (stage === "start") {
    const source = hit?.closest('[draggable="true"]');
    kept.wmaDrag = source ? { source, data: new DataTransfer() } : undefined;
  }
  const drag = kept.wmaDrag;
  if (!drag) return false;
  /** @type {(target: Element | undefined, type: string) => boolean} True if it was cancelled. */
  const fire = (target, type) => {
    const how = { bubbles: true, cancelable: true, composed: true, clientX: x, clientY: y };
    return (
      target?.dispatchEvent(new DragEvent(type, { ...how, dataTransfer: drag.data })) === false
    );
  };
  if (stage === "start") return !fire(drag.source, "dragstart");
  if (stage === "drop") {
    fire(drag.over, drag.isWelcome ? "drop" : "dragleave");
    fire(drag.source, "dragend");
    return false;
  }
  fire(drag.source, "drag");
  if (hit && hit !== drag.over) {
    fire(hit, "dragenter");
    fire(drag.over, "dragleave");
    drag.over = hit;
  }
  drag.isWelcome = fire(drag.over, "dragover");
  return true;
}
