// Runs among the page's own scripts, and reports the requests that timers make, with the step in
// which each timer was set.

(() => {
  /** @typedef {{number: number | null}} Step */
  /** @typedef {{step: Step, isClock: boolean}} Timer */
  /** A timer this slow is no answer to an input. */
  const CLOCK = 2000;
  /** A request may follow its timer by this many promises. */
  const PROMISES = 24;
  const MOST_REPORTED = 200;

  /** @type {Step} A new document learns its step's number later. */
  let step = { number: null };
  /** @type {Timer | null} */
  let running = null;
  /** @type {{url: string, body: string | null, step: number | null, isClock: boolean}[]} */
  const timed = [];
  /** @type {WeakMap<XMLHttpRequest, string>} */
  const opened = new WeakMap();
  const later = queueMicrotask.bind(window);

  /**
   * @param {Timer} timer
   * @param {number} turns
   */
  const linger = (timer, turns) => {
    if (running !== timer) return;
    if (turns === 0) running = null;
    else later(() => linger(timer, turns - 1));
  };

  /**
   * @template {Function} T
   * @param {T} set
   * @param {boolean} repeats
   * @returns {T}
   */
  const traced = (set, repeats) =>
    new Proxy(set, {
      apply(native, _, [callback, delay, ...rest]) {
        if (typeof callback !== "function") return native.call(window, callback, delay, ...rest);
        const isClock = repeats || Number(delay) >= CLOCK || running?.isClock === true;
        const timer = { step: running?.step ?? step, isClock };
        /** @param {unknown[]} values */
        const run = (...values) => {
          running = timer.isClock || timer.step !== step ? timer : null;
          if (running) later(() => linger(timer, PROMISES));
          callback.apply(window, values);
        };
        return native.call(window, run, delay, ...rest);
      },
    });

  /**
   * @param {string} address
   * @param {unknown} body
   */
  const note = (address, body) => {
    const url = running && URL.parse(address, document.baseURI)?.href;
    if (!running || !url || timed.length >= MOST_REPORTED) return;
    const text = typeof body === "string" ? body : null;
    timed.push({ url, body: text, step: running.step.number, isClock: running.isClock });
  };

  window.setTimeout = traced(window.setTimeout, false);
  window.setInterval = traced(window.setInterval, true);
  window.fetch = new Proxy(window.fetch, {
    apply(native, _, values) {
      note(values[0] instanceof Request ? values[0].url : String(values[0]), values[1]?.body);
      return Reflect.apply(native, window, values);
    },
  });
  const request = XMLHttpRequest.prototype;
  request.open = new Proxy(request.open, {
    apply(native, self, values) {
      opened.set(self, String(values[1]));
      return Reflect.apply(native, self, values);
    },
  });
  request.send = new Proxy(request.send, {
    apply(native, self, values) {
      note(opened.get(self) ?? "", values[0]);
      return Reflect.apply(native, self, values);
    },
  });

  /** Says which step it now is, and takes the requests that timers have made since it last did. */
  const mark = (/** @type {number} */ number) => {
    step.number ??= number;
    if (step.number !== number) step = { number };
    return timed.splice(0);
  };
  Object.defineProperty(window, "wmaMarkStep", { value: mark });
})();
