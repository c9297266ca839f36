/* exported focusedWindow */

/** @returns {Window | null} The window of the frame that has the focus, if a frame has. */
function focusedWindow() {
  let element = document.activeElement;
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return /** @type {HTMLIFrameElement | null} */ (element)?.contentWindow ?? null;
}
