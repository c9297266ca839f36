// Runs among the page's own scripts, and reports whether the page is still responding to an action.

(() => {
  const SPINNERS =
    '[aria-busy="true"], [role="progressbar"]:not([aria-valuenow]), [class*="spinner" i], ' +
    '[class*="skeleton" i], [class~="loading"], [class~="is-loading"], [class~="loader"]';
  /** A timer set this many milliseconds after an input is still taken for its effect. */
  const REACTION = 300;
  /** A timer that keeps setting itself is a clock, not a debounce. */
  const LONGEST_CHAIN = 3;
  /** A node that changes more often than this is a clock or an animation. */
  const MOST_CHANGES = 8;
  const SHORT_TIMER = 150;

  const now = performance.now.bind(performance);
  const whenIdle = requestIdleCallback.bind(window);

  /** @type {Map<unknown, number>} The delay of each pending timer. */
  const timers = new Map();
  /** @type {Map<unknown, number>} The same for those set later, as an answer's handler may. */
  const late = new Map();
  /** @type {Set<unknown>} Every pending short timer, whatever set it. */
  const soon = new Set();
  /** @type {WeakMap<Node, number>} */
  let changes = new WeakMap();
  let lastChange = now();
  let lastInput = Infinity;
  let chain = 0;
  let awaitsIdle = false;
  let wasAsked = false;
  /** @type {{address: string, text: string} | undefined} The page when the action began. */
  let before;

  const touch = () => {
    lastInput = now();
  };
  for (const type of ["load", "input", "change", "click", "keyup", "popstate", "scroll"]) {
    addEventListener(type, touch, { capture: true, passive: true, once: type === "load" });
  }

  /**
   * @template {Function} T
   * @param {T} set `setTimeout` or `setInterval`.
   * @returns {T}
   */
  const watched = (set) =>
    new Proxy(set, {
      apply(native, _, [callback, delay, ...rest]) {
        const link = chain + 1;
        const caused = chain > 0 ? link <= LONGEST_CHAIN : now() - lastInput < REACTION;
        if (typeof callback !== "function") return native.call(window, callback, delay, ...rest);
        /** @param {unknown[]} values */
        const run = (...values) => {
          soon.delete(id);
          late.delete(id);
          chain = timers.delete(id) ? link : LONGEST_CHAIN;
          try {
            callback.apply(window, values);
          } finally {
            chain = 0;
          }
        };
        /** @type {unknown} */
        const id = native.call(window, run, delay, ...rest);
        if (caused) timers.set(id, Number(delay) || 0);
        else if (chain === 0) late.set(id, Number(delay) || 0);
        if (!(Number(delay) > SHORT_TIMER)) soon.add(id);
        return id;
      },
    });

  /**
   * @template {Function} T
   * @param {T} clear `clearTimeout` or `clearInterval`.
   * @returns {T}
   */
  const forgetting = (clear) =>
    new Proxy(clear, {
      apply(native, _, [id]) {
        timers.delete(id);
        late.delete(id);
        soon.delete(id);
        native.call(window, id);
      },
    });

  window.setTimeout = watched(window.setTimeout);
  window.setInterval = watched(window.setInterval);
  window.clearTimeout = forgetting(window.clearTimeout);
  window.clearInterval = forgetting(window.clearInterval);

  /** How many databases are being opened or read. An app may get its login from one. */
  let inDatabases = 0;
  /**
   * @template {Function} T
   * @param {T} begin
   * @param {string[]} endings The events that end what it begins.
   * @returns {T}
   */
  const counted = (begin, endings) =>
    new Proxy(begin, {
      apply(native, owner, values) {
        const [work, over] = [Reflect.apply(native, owner, values), new AbortController()];
        inDatabases++;
        over.signal.onabort = () => ([inDatabases, lastChange] = [inDatabases - 1, now()]);
        for (const type of endings)
          work.addEventListener(type, () => over.abort(), { signal: over.signal });
        return work;
      },
    });
  IDBFactory.prototype.open = counted(IDBFactory.prototype.open, ["success", "error", "blocked"]);
  IDBDatabase.prototype.transaction = counted(IDBDatabase.prototype.transaction, [
    "complete",
    "abort",
  ]);

  new MutationObserver((records) => {
    for (const node of new Set(records.map((record) => record.target))) {
      const count = (changes.get(node) ?? 0) + 1;
      changes.set(node, count);
      if (count <= MOST_CHANGES) lastChange = now();
    }
  }).observe(document, { childList: true, characterData: true, subtree: true });

  /** @param {Element} element */
  const onScreen = (element) => {
    const box = element.getBoundingClientRect();
    const shown = element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
    return shown && box.width > 0 && box.bottom > 0 && box.top < innerHeight;
  };

  /** @param {Animation} animation */
  const willEnd = (animation) =>
    animation.playState === "running" && animation.effect?.getTiming().iterations !== Infinity;

  /** A page with no scripts has nothing to draw later, so it is not read. */
  const shownText = () =>
    (document.scripts.length > 0 ? document.body?.innerText.trim() : "") ?? "";

  /**
   * Whether the address is that of another view, and not of a place in this one.
   * @param {string} earlier
   */
  const hasLeft = (earlier) => {
    if (location.href === earlier || document.scripts.length === 0) return false;
    if (location.href.split("#")[0] !== earlier.split("#")[0]) return true;
    const name = location.hash.slice(1);
    const place = document.querySelector(":target") ?? document.getElementById(name);
    return !place && !/#(top)?$/i.test(location.href);
  };

  /** @param {string} text */
  const isBlank = (text) => {
    if (document.scripts.length === 0) return false;
    if (text.length < 60 && /^loading\b|(\.\.\.|…)$/i.test(text)) return true;
    const hosts = [...document.querySelectorAll("body > *, body > * > *")];
    return text === "" && !document.querySelector("input") && !hosts.some((e) => e.shadowRoot);
  };

  const watcher = {
    begin() {
      wasAsked = false;
      timers.clear();
      late.clear();
      before = { address: location.href, text: shownText() };
      changes = new WeakMap();
      touch();
    },
    signs() {
      // Only a pause between two askings shows that the scripts have one.
      const working = awaitsIdle || !wasAsked || inDatabases > 0;
      if (!awaitsIdle) whenIdle(() => (awaitsIdle = false));
      awaitsIdle = wasAsked = true;
      // Looking at the page would make the browser lay out what it has only half read.
      const parsing = document.readyState === "loading";
      const text = parsing ? "" : shownText();
      return {
        parsing,
        working,
        restless: !parsing && (soon.size > 0 || document.getAnimations().some(willEnd)),
        sinceChange: now() - lastChange,
        timers: [...timers.values()],
        lateTimers: [...late.values()],
        moved: before !== undefined && hasLeft(before.address),
        unchanged: text === before?.text,
        blank: !parsing && isBlank(text),
        spinner: !parsing && [...document.querySelectorAll(SPINNERS)].some(onScreen),
      };
    },
  };
  Object.defineProperty(window, "wmaWatcher", { value: watcher });
})();
