// Runs among the page's own scripts, and tells wma's which elements listen for the mouse. Events
// are all that the two share.

(() => {
  const KINDS = new Map([
    ["click", "click"],
    ["dblclick", "double"],
  ]);
  /** @type {WeakMap<EventTarget, Set<string>>} */
  const added = new WeakMap();

  const target = EventTarget.prototype;
  target.addEventListener = new Proxy(target.addEventListener, {
    apply(native, self, values) {
      const kind = KINDS.get(values[0]);
      if (kind && self instanceof Element) added.set(self, new Set(added.get(self)).add(kind));
      return Reflect.apply(native, self, values);
    },
  });

  /**
   * A framework that listens once, at its root, keeps each element's handlers on that element.
   * @param {HTMLElement} element
   */
  const kindsOf = (element) => {
    const kinds = new Set(added.get(element));
    const kept = Object.values(element).filter((value) => value && typeof value === "object");
    if (element.onclick) kinds.add("click");
    if (element.ondblclick || kept.some((value) => "onDoubleClick" in value)) kinds.add("double");
    return kinds;
  };

  addEventListener("wma-who-listens", () => {
    for (const element of document.querySelectorAll("body *")) {
      for (const kind of element instanceof HTMLElement ? kindsOf(element) : []) {
        element.dispatchEvent(new Event(`wma-listens-${kind}`));
      }
    }
  });
})();
