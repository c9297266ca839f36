// A request for consent that takes the whole page, or is in a frame over it.
/* exported coveringFrame, consentQuestion, pressAnswer */

/** The frame that floats over the page, if one does. */
function coveringFrame() {
  /** @type {(element: Element | null) => boolean} */
  const floats = (element) =>
    element !== null &&
    (getComputedStyle(element).position === "fixed" || floats(element.parentElement));
  return [...document.querySelectorAll("iframe")].findLast((frame) => {
    const { width, height } = frame.getBoundingClientRect();
    return (
      frame.checkVisibility({ visibilityProperty: true }) &&
      width >= 250 &&
      height >= 80 &&
      floats(frame)
    );
  });
}

function consentQuestion() {
  /** @param {HTMLElement} answer */
  const labelOf = (answer) =>
    answer.innerText.trim() || Reflect.get(answer, "value") || answer.ariaLabel || answer.title;
  const text = document.body?.innerText.slice(0, 20000) ?? "";
  return { url: location.href, text, labels: consentAnswers().map(labelOf) };
}

/** @param {number} index */
function pressAnswer(index) {
  consentAnswers()[index]?.click();
}

/** @returns {HTMLElement[]} */
function consentAnswers() {
  const all = document.querySelectorAll(
    'button, [role="button"], [type="submit"], [type="button"], a[href="#"]',
  );
  const shown = [...all].filter((answer) => answer.checkVisibility());
  return shown.filter((answer) => answer instanceof HTMLElement).slice(0, 40);
}
