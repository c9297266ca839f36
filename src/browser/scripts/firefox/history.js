/* exported ownHistory */

/** The page's title, and the part of its tab's history that is on its own origin. */
function ownHistory() {
  const { navigation } = /** @type {any} */ (window);
  /** @type {{url: string}[]} */
  const entries = navigation?.entries() ?? [];
  return {
    title: document.title,
    urls: entries.length > 0 ? Array.from(entries, (entry) => entry.url) : [location.href],
    index: navigation?.currentEntry?.index ?? 0,
  };
}
