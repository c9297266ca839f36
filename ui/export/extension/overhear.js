// Runs among the page's own scripts while a recording is on, and tells the recorder of each
// `fetch` and `XMLHttpRequest`. It changes no request and sends none.

import { encodedBody, HEARD, isText, MAX_BODY } from "./heard.js";

/** @import { Heard } from "./heard.js" */

const LISTENING = Symbol.for(HEARD);

if (!Reflect.has(window, LISTENING)) {
  Reflect.set(window, LISTENING, true);
  overhearFetch();
  overhearXhr();
}

function overhearFetch() {
  const original = window.fetch;
  window.fetch = async (input, options) => {
    const [request, time] = [new Request(input, options), Date.now()];
    const sent = request.clone();
    const response = await original(request);
    tellOfFetch(sent, response.clone(), time).catch(() => {});
    return response;
  };
}

/** @type {(request: Request, response: Response, time: number) => Promise<void>} */
async function tellOfFetch(request, response, time) {
  const isRead = isText(response.headers.get("content-type"));
  if (!isRead) response.body?.cancel();
  tell({
    ...{ kind: "fetch", time, method: request.method, url: request.url },
    ...{ headers: [...request.headers], body: await request.text() },
    ...{ status: response.status, answerHeaders: [...response.headers] },
    answer: isRead ? await response.text() : "",
  });
}

function overhearXhr() {
  /** @type {WeakMap<XMLHttpRequest, Pick<Heard, "method" | "url" | "headers">>} */
  const opened = new WeakMap();
  before("open", (xhr, [method, url]) => {
    const address = URL.parse(url, document.baseURI)?.href ?? "";
    opened.set(xhr, { method: String(method).toUpperCase(), url: address, headers: [] });
  });
  before("setRequestHeader", (xhr, [name, value]) => {
    opened.get(xhr)?.headers.push([String(name).toLowerCase(), String(value)]);
  });
  before("send", (xhr, [content]) => {
    const [request, time] = [opened.get(xhr), Date.now()];
    const [type, body] = encodedBody(content, content instanceof FormData);
    if (type && !request?.headers.some(([name]) => name === "content-type")) {
      request?.headers.push(["content-type", type]);
    }
    const done = () => request && tell({ kind: "xhr", time, ...request, body, ...answerOf(xhr) });
    xhr.addEventListener("load", () => opened.get(xhr) === request && done(), { once: true });
  });
}

/**
 * @param {"open" | "setRequestHeader" | "send"} method
 * @param {(xhr: XMLHttpRequest, given: any[]) => void} listener
 */
function before(method, listener) {
  const listening = new Proxy(XMLHttpRequest.prototype[method], {
    apply(original, xhr, given) {
      listener(xhr, given);
      return Reflect.apply(original, xhr, given);
    },
  });
  Reflect.set(XMLHttpRequest.prototype, method, listening);
}

/**
 * @param {XMLHttpRequest} xhr
 * @returns {Pick<Heard, "status" | "answerHeaders" | "answer">}
 */
function answerOf(xhr) {
  const lines = [...xhr.getAllResponseHeaders().matchAll(/^([^:]+): (.*)\r\n/gm)];
  const answer = xhr.responseType === "json" ? JSON.stringify(xhr.response) : xhr.response;
  return {
    status: xhr.status,
    answerHeaders: lines.map(([, name, value]) => [name, value]),
    answer: typeof answer === "string" ? answer : "",
  };
}

/** @param {Heard} heard */
function tell(heard) {
  if (heard.body.length > MAX_BODY) return;
  const answer = heard.answer.length > MAX_BODY ? "" : heard.answer;
  document.dispatchEvent(new CustomEvent(HEARD, { detail: JSON.stringify({ ...heard, answer }) }));
}
