// The page's own timing records, an element's computed style, and the names of time zones.

/* exported webVitals, computedStyles, knownTimeZone */
/* global elementOf */

/**
 * @typedef {PerformanceEntry & {
 *   value: number, hadRecentInput: boolean, interactionId: number, element: Element | null,
 *   responseStart: number, loadEventEnd: number
 * }} TimingRecord The members of every kind of record that is read here.
 */

async function webVitals() {
  const contentful = () => timingRecords("paint").find(({ name }) => name.includes("contentful"));
  // A paint is recorded some time after it is made.
  for (let tries = 0; tries < 40; tries++) {
    if (contentful() && timingRecords("largest-contentful-paint").length > 0) break;
    await new Promise((resume) => setTimeout(resume, 50));
  }
  const [navigation] = timingRecords("navigation");
  const largest = timingRecords("largest-contentful-paint").at(-1);
  const slowInputs = timingRecords("event").filter((event) => event.interactionId);
  const inputs = [...timingRecords("first-input"), ...slowInputs].map((input) => input.duration);
  const element = largest?.element;
  return {
    url: navigation?.name ?? location.href,
    firstByte: navigation?.responseStart,
    firstPaint: contentful()?.startTime,
    largestPaint: largest?.startTime,
    largest: element && (element.localName + (element.id ? `#${element.id}` : "")).toWellFormed(),
    loaded: navigation?.loadEventEnd || null,
    layoutShift: worstShiftBurst(timingRecords("layout-shift")),
    slowestInput: inputs.length > 0 ? Math.max(...inputs) : null,
    longTasks: timingRecords("longtask").map((task) => task.duration),
  };
}

/** @param {string} type */
function timingRecords(type) {
  const observer = new PerformanceObserver(() => {});
  observer.observe({ type, buffered: true });
  const records = observer.takeRecords();
  observer.disconnect();
  return /** @type {TimingRecord[]} */ (records);
}

/**
 * A burst ends after a second without a shift, or after five in all.
 * @param {TimingRecord[]} shifts
 */
function worstShiftBurst(shifts) {
  let [worst, sum, first, last] = [0, 0, -Infinity, -Infinity];
  for (const { startTime, value } of shifts.filter((shift) => !shift.hadRecentInput)) {
    if (startTime - last > 1000 || startTime - first > 5000) [sum, first] = [0, startTime];
    [sum, last] = [sum + value, startTime];
    worst = Math.max(worst, sum);
  }
  return worst;
}

/**
 * @param {number} number
 * @param {string[]} names
 */
function computedStyles(number, names) {
  const style = getComputedStyle(elementOf(number));
  return names.map((name) => [
    name,
    CSS.supports(name, "initial") ? style.getPropertyValue(name).toWellFormed() : null,
  ]);
}

/** @param {string} timeZone */
function knownTimeZone(timeZone) {
  try {
    return new Intl.DateTimeFormat("en", { timeZone }).resolvedOptions().timeZone;
  } catch {
    return null;
  }
}
