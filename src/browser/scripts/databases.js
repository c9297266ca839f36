// The IndexedDB of the page's origin, as items of JSON.
/* exported readDatabases, writeDatabases */

/**
 * @typedef {{name: string, keyPath: string | string[], unique: boolean, multiEntry: boolean}} IndexLayout
 * @typedef {{name: string, keyPath: string | string[] | null, autoIncrement: boolean, indexes: IndexLayout[]}} StoreLayout
 * @typedef {{version: number, stores: StoreLayout[]}} DatabaseLayout
 */

/** A store with more records holds an app's data, and not its login. */
const MOST_RECORDS = 200;
/** A database that another tab is upgrading does not open. */
const SLOWEST_DATABASE = 2000;

/** @returns {Promise<Record<string, string>>} */
async function readDatabases() {
  /** @type {Record<string, string>} */
  const items = {};
  for (const { name = "" } of await indexedDB.databases()) {
    const database = await outcomeOf(indexedDB.open(name)).catch(() => undefined);
    if (!database) continue;
    try {
      const stores = [];
      for (const store of database.objectStoreNames) {
        stores.push(await readStore(database, store, items));
      }
      items[JSON.stringify([name])] = JSON.stringify({ version: database.version, stores });
    } finally {
      database.close();
    }
  }
  return items;
}

/**
 * @param {IDBDatabase} database
 * @param {string} name
 * @param {Record<string, string>} items Gets its records.
 * @returns {Promise<StoreLayout>}
 */
async function readStore(database, name, items) {
  const store = database.transaction(name).objectStore(name);
  const indexes = [...store.indexNames].map((index) => {
    const { keyPath, unique, multiEntry } = store.index(index);
    return { name: index, keyPath, unique, multiEntry };
  });
  if ((await outcomeOf(store.count())) <= MOST_RECORDS) {
    const [keys, values] = await Promise.all([
      outcomeOf(store.getAllKeys()),
      outcomeOf(store.getAll()),
    ]);
    keys.forEach((key, at) => {
      const [place, record] = [asJson([database.name, name, key]), asJson(values[at])];
      if (place && record) items[place] = record;
    });
  }
  return { name, keyPath: store.keyPath, autoIncrement: store.autoIncrement, indexes };
}

/**
 * @param {string} origin The only one that may get the items.
 * @param {Record<string, string>} items
 */
async function writeDatabases(origin, items) {
  if (location.origin !== origin) throw new Error("the page is on another origin");
  const all = Object.entries(items).map((item) => item.map(fromJson));
  for (const [[name], layout] of all.filter(([place]) => place.length === 1)) {
    const database = await openAs(name, layout);
    try {
      for (const [[, store, key], value] of all.filter(([at]) => at[0] === name && at.length > 1)) {
        const records = database.transaction(store, "readwrite").objectStore(store);
        await outcomeOf(records.put(value, records.keyPath === null ? key : undefined));
      }
    } finally {
      database.close();
    }
  }
}

/**
 * Opens a database, and lays it out if it is new.
 * @param {string} name
 * @param {DatabaseLayout} layout
 */
async function openAs(name, { version, stores }) {
  const isThere = (await indexedDB.databases()).some((known) => known.name === name);
  const opening = indexedDB.open(name, isThere ? undefined : version);
  opening.onupgradeneeded = () => {
    for (const { name, indexes, ...options } of stores) {
      const store = opening.result.createObjectStore(name, options);
      indexes.forEach((index) => store.createIndex(index.name, index.keyPath, index));
    }
  };
  return outcomeOf(opening);
}

/**
 * Nothing for a value that JSON cannot hold, such as a key that never leaves the browser.
 * @param {unknown} value
 */
function asJson(value) {
  try {
    return JSON.stringify(value, function (key, plain) {
      const own = this[key];
      const kind = Object.prototype.toString.call(own).slice("[object ".length, -1);
      if (kind === "Date") return { $date: plain };
      if (/^(Object|Array|String|Number|Boolean|Null|Undefined)$/.test(kind)) return plain;
      throw new TypeError(kind);
    });
  } catch {
    return undefined;
  }
}

/** @param {string} text */
function fromJson(text) {
  return JSON.parse(text, (_, value) => (value?.$date ? new Date(value.$date) : value));
}

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
function outcomeOf(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
    AbortSignal.timeout(SLOWEST_DATABASE).onabort = reject;
  });
}
