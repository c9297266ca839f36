// A `multipart/form-data` body of text parts.

/**
 * The body's type and its text. The boundary is random, so no value can end its part early.
 * @param {import("./types.js").Pair[]} pairs
 */
export function multipart(pairs) {
  const boundary = `wma${crypto.getRandomValues(new Uint32Array(4)).join("")}`;
  const parts = pairs.map(([key, value]) => {
    const name = key.replace(/["\r\n]/g, encodeURIComponent);
    const head = `--${boundary}\r\nContent-Disposition: form-data; name="${name}"\r\n`;
    return `${head}\r\n${value ?? ""}\r\n`;
  });
  return [`multipart/form-data; boundary=${boundary}`, `${parts.join("")}--${boundary}--\r\n`];
}
