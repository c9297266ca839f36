// Changing the web storage of the page's origin, and listing its databases.

/* exported storedItems, changeItems, listDatabases */
/* global readStorage */

function storedItems() {
  // A sandboxed page has an address, and no origin.
  return origin.startsWith("http") ? readStorage() : null;
}

/**
 * @param {string} wanted The only origin that may get the items.
 * @param {Record<string, string | null>} local
 * @param {Record<string, string | null>} session
 */
function changeItems(wanted, local, session) {
  if (origin !== wanted) throw new Error("the page is on another origin");
  /** @type {(storage: Storage, items: typeof local) => void} */
  const change = (storage, items) => {
    const all = Object.entries(items);
    for (const [key, value] of all) if (value === null) storage.removeItem(key);
    for (const [key, value] of all) if (value !== null) storage.setItem(key, value);
  };
  change(localStorage, local);
  change(sessionStorage, session);
}

async function listDatabases() {
  /** @type {<T>(request: IDBRequest<T>) => Promise<T>} */
  const answer = (request) =>
    new Promise((resolve, reject) => {
      request.onsuccess = () => resolve(request.result);
      request.onerror = () => reject(request.error);
    });
  /** @param {IDBDatabaseInfo} database */
  const describe = async ({ name = "", version = 0 }) => {
    const opening = indexedDB.open(name);
    // It has just been deleted, and must not be made again.
    opening.onupgradeneeded = () => opening.transaction?.abort();
    const open = await answer(opening);
    /** @param {string} store */
    const size = (store) => answer(open.transaction(store).objectStore(store).count());
    const names = [...open.objectStoreNames];
    const sizes = await Promise.all(names.map(size)).finally(() => open.close());
    return { name, version, stores: names.map((store, index) => [store, sizes[index]]) };
  };
  const all = await Promise.allSettled((await indexedDB.databases()).map(describe));
  return all.flatMap((one) => (one.status === "fulfilled" ? [one.value] : []));
}
