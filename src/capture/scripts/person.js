// Reports what a person does on a page, before the page's own scripts hear of it.

/* global describe, nameOf, squeeze, state */

(() => {
  const SECRET =
    /passw|passcode|passphrase|secret|\bpin\b|otp|2fa|one.?time|\bcc-|cvv|cvc|card.?n|api.?key/i;
  const SEARCH = /search|filter|query|\bfind\b|\bsort|order.?by|^q$|such|recherch|busca|検索|搜索/i;
  const PAGER =
    /^((next|prev(ious)?|older|newer|first|last)( page)?|(load|show) more|\d+|[‹›«»<>])$/i;
  const CONTROLS =
    "a[href], button, summary, input, label, tr, li, [onclick], [role=button], [role=tab], " +
    "[role^=menuitem], [role=option], [role=link], [role=checkbox], [role=switch], [role=row]";
  const NOT_TYPED = ["button", "submit", "image", "reset", "checkbox", "radio", "file", "range"];
  const ACTS = "[data-method], [data-turbo-method], [hx-post], [hx-put], [hx-delete], [download]";
  const SCROLL_KEYS = /^(Arrow|Page|Home|End|Tab|Shift|Control|Alt|Meta|F\d)/;
  /** Typing that stops for this many milliseconds, and does not go on from there, is a new value. */
  const PAUSE = 1000;

  /** @type {WeakSet<Element>} Fields that were seen to be secret, whatever they show now. */
  const secrets = new WeakSet();
  /** @type {{field: Element, text: string, at: number} | null} */
  let typing = null;
  let entered = -Infinity;
  let scrolledAt = 0;

  /**
   * @param {object} deed
   * @param {boolean} goesOn Whether it is more of the last deed.
   */
  function report(deed, goesOn = false) {
    const before = goesOn || window !== top ? null : state();
    Reflect.get(globalThis, "wmaReport")(JSON.stringify({ deed, goesOn, before }));
    if (!goesOn) typing = null;
  }

  /** @param {Element} element */
  const hintsOf = (element) => [
    ...["name", "id", "type", "role", "autocomplete"].map((key) => element.getAttribute(key) ?? ""),
    nameOf(element),
  ];

  /** @param {Element} field */
  function isSecret(field) {
    const isOne = field.matches("input") && hintsOf(field).some((hint) => SECRET.test(hint));
    if (isOne && isTyped(field)) secrets.add(field);
    return secrets.has(field);
  }

  /** @param {Element} element */
  function isTyped(element) {
    if (element instanceof HTMLInputElement) return !NOT_TYPED.includes(element.type);
    return element.matches("textarea") || Reflect.get(element, "isContentEditable") === true;
  }

  /**
   * Whether an element is part of a login, or of another form that holds a secret.
   * @param {Element} element
   */
  function isNearSecret(element) {
    const form = element.closest("form, dialog, [role=dialog]");
    const fields = [...(form ?? document).querySelectorAll("input")];
    return isSecret(element) || fields.some((field) => field.checkVisibility() && isSecret(field));
  }

  /**
   * Whether a control only chooses what is shown.
   * @param {Element} control
   */
  function searches(control) {
    const form = control.closest("form");
    if (form?.querySelector("textarea, [type=email], [type=file]")) return false;
    const fields = [...(form?.querySelectorAll("input:not([type=hidden])") ?? [])].filter(isTyped);
    const says = (/** @type {Element} */ e) => hintsOf(e).some((hint) => SEARCH.test(hint));
    if (fields.length > 0) return fields.every(says);
    return control.closest("search, [role=search]") !== null || says(control);
  }

  /**
   * @param {Element} field
   * @param {boolean} submit
   */
  function typed(field, submit) {
    const text = String(Reflect.get(field, "value") ?? field.textContent);
    const isFluent = typing && (text.startsWith(typing.text) || Date.now() - typing.at < PAUSE);
    const goesOn = typing?.field === field && Boolean(isFluent);
    if (isNearSecret(field)) {
      report({ kind: "secret", text: isSecret(field) ? text : null }, goesOn);
    } else if (window === top) {
      const action = { type: { target: describe(field), text, submit } };
      report({ kind: "act", action, reads: searches(field) }, goesOn);
    } else {
      report({ kind: "other" });
    }
    typing = submit ? null : { field, text, at: Date.now() };
  }

  /** @param {Element} hit */
  function clicked(hit) {
    const control = hit.closest(CONTROLS) ?? hit;
    const label = nameOf(control);
    const link = control instanceof HTMLAnchorElement && !control.matches(ACTS) ? control : null;
    const isPage = link && /^https?:$/.test(link.protocol);
    if (isPage && !/^#([^/!]|$)/.test(link.getAttribute("href") ?? "")) {
      return { kind: "act", action: { open: { url: link.href, label } }, reads: true };
    }
    if (isNearSecret(control)) return { kind: "secret", text: null };
    const pages = PAGER.test(label) && !control.closest("form");
    const reads = pages || control.matches("[role=tab]") || searches(control);
    return { kind: "act", action: { click: { target: describe(control) } }, reads };
  }

  /**
   * @param {string} type
   * @param {(element: Element, event: Event) => void} listener
   */
  function on(type, listener) {
    /** @param {Event} event */
    const heard = (event) => {
      const [element] = event.composedPath();
      if (event.isTrusted && element instanceof Element) listener(element, event);
    };
    addEventListener(type, heard, { capture: true, passive: true });
  }

  on("focusin", isSecret);
  on("input", (field) => isTyped(field) && typed(field, false));
  on("change", (select) => {
    if (!(select instanceof HTMLSelectElement)) return;
    const label = squeeze(select.selectedOptions[0]?.label);
    const action = { choose: { target: describe(select), value: select.value, label } };
    if (isNearSecret(select)) report({ kind: "secret", text: null });
    else
      report(window === top ? { kind: "act", action, reads: searches(select) } : { kind: "other" });
  });
  on("keydown", (element, event) => {
    const { key, ctrlKey, metaKey } = /** @type {KeyboardEvent} */ (event);
    if (isTyped(element) && element.matches("input") && key === "Enter") {
      typed(element, true);
      entered = event.timeStamp;
    } else if (isTyped(element) ? ctrlKey || metaKey : !element.matches("select")) {
      // A shortcut may save or send.
      const edits = isTyped(element) && /^[acvxzy]$|^(Backspace|Delete)$/i.test(key);
      if (!SCROLL_KEYS.test(key) && !edits) report({ kind: "other" });
    }
  });
  on("click", (hit, event) => {
    // Enter in a field clicks its form's button, and a label clicks its field.
    const isEcho = Reflect.get(event, "detail") === 0 && event.timeStamp - entered < 200;
    const label = hit.closest("label");
    const isField =
      isTyped(hit) || hit.closest("select") || (label?.control && label.control !== hit);
    if (!isEcho && !isField) report(window === top ? clicked(hit) : { kind: "other" });
  });
  for (const type of ["drop", "dragend", "dblclick", "contextmenu"]) {
    on(type, (element) => isTyped(element) || report({ kind: "other" }));
  }
  on("pointerup", (_, event) => {
    const { clientX, clientY } = /** @type {PointerEvent} */ (event);
    if (Math.hypot(clientX - pressed.x, clientY - pressed.y) > 20) report({ kind: "other" });
  });
  const pressed = { x: 0, y: 0 };
  on("pointerdown", (_, event) => {
    ({ clientX: pressed.x, clientY: pressed.y } = /** @type {PointerEvent} */ (event));
  });
  on("wheel", () => {
    const { scrollHeight, scrollTop, clientHeight } = document.documentElement;
    const nearsEnd = scrollHeight > clientHeight && scrollTop + 2.5 * clientHeight > scrollHeight;
    if (window !== top || !nearsEnd || scrollHeight === scrolledAt) return;
    scrolledAt = scrollHeight;
    report({ kind: "act", action: "scroll", reads: true });
  });
  // Back and Forward within a single-page app load no document.
  /** @type {EventTarget | undefined} */ (Reflect.get(window, "navigation"))?.addEventListener(
    "navigate",
    (event) => {
      const { url, sameDocument } = Reflect.get(event, "destination");
      const isTravel = Reflect.get(event, "navigationType") === "traverse" && sameDocument;
      if (window === top && isTravel && Reflect.get(event, "userInitiated")) {
        report({ kind: "act", action: { open: { url, label: "" } }, reads: true });
      }
    },
  );
  // What happens in another site's frame cannot be seen from here.
  addEventListener("blur", () => {
    if (document.activeElement?.matches("iframe")) report({ kind: "other" });
  });
})();
