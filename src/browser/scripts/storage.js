// The web storage of the page's origin.

/* exported readStorage, writeStorage */

/** @typedef {{local: Record<string, string>, session: Record<string, string>}} Stored */

/** @returns {[string, Stored]} The origin, and what it has stored. */
function readStorage() {
  /** @param {Storage} storage */
  const items = (storage) =>
    Object.fromEntries(
      Array.from({ length: storage.length }, (_, index) => storage.key(index) ?? "").map((key) => [
        key,
        storage.getItem(key) ?? "",
      ]),
    );
  return [location.origin, { local: items(localStorage), session: items(sessionStorage) }];
}

/**
 * @param {string} origin The only one that may get the items.
 * @param {Stored} stored
 */
function writeStorage(origin, stored) {
  if (location.origin !== origin) throw new Error("the page is on another origin");
  for (const [key, value] of Object.entries(stored.local)) localStorage.setItem(key, value);
  for (const [key, value] of Object.entries(stored.session)) sessionStorage.setItem(key, value);
}
