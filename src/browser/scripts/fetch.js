// Runs among the page's own scripts, so that a page which signs its requests signs this one too.

/* exported send */

/**
 * Sends one request and drains its answer, which is read at the proxy.
 * @param {string} url
 * @param {RequestInit} init
 */
async function send(url, init) {
  const LONGEST_BODY = 17 << 20;
  const DEADLINE = 30_000;
  const STREAM_QUIET = 1_000;
  const STREAM_DEADLINE = 5_000;

  const stop = new AbortController();
  const stopIn = (/** @type {number} */ delay) => setTimeout(() => stop.abort(), delay);
  const timers = [stopIn(DEADLINE)];
  try {
    const how = { ...init, cache: "no-store", redirect: "manual", signal: stop.signal };
    const response = await fetch(url, /** @type {RequestInit} */ (how));
    const isStream = response.headers.get("content-type")?.startsWith("text/event-stream");
    if (isStream) timers.push(stopIn(STREAM_DEADLINE));
    const reader = response.body?.getReader();
    for (let size = 0; reader && size <= LONGEST_BODY;) {
      const quiet = isStream && size > 0 ? stopIn(STREAM_QUIET) : undefined;
      const { value } = await reader.read();
      clearTimeout(quiet);
      if (!value) return;
      size += value.length;
    }
  } catch {
    // The proxy knows what went wrong, and a page is not told.
  } finally {
    timers.forEach(clearTimeout);
    stop.abort();
  }
}
