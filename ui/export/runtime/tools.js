// Calls the site's tools, and offers them to the browser's agent through WebMCP.

/** @import { Json, Tool } from "./types.js" */
import { checkArguments, tidyArguments } from "./arguments.js";
import { Failure } from "./failure.js";
import { runRead } from "./read.js";
import { SITE } from "./site.js";
import { clip } from "./text.js";
import { runWrite } from "./write.js";

/**
 * A result or an error, as `wma call` prints them. It never rejects.
 * @param {Tool} tool
 * @param {Json} input
 */
export async function callTool(tool, input) {
  try {
    const given = tidyArguments(tool, input ?? {});
    checkArguments(tool, given);
    return await (tool.effect === "read" ? runRead(tool, given) : runWrite(tool, given));
  } catch (error) {
    const { code, message, suggestion, retryAfter } =
      error instanceof Failure ? error : browserFailure(error);
    const wait = retryAfter === undefined ? {} : { retry_after_ms: retryAfter };
    return { error: { code, message, suggestion, ...wait } };
  }
}

/** Registers every tool, and returns what stood in the way. */
export async function registerTools() {
  const context = Reflect.get(document, "modelContext");
  if (!SITE.origins.includes(location.origin)) {
    return [`These tools belong on ${SITE.origins.join(" or ")}.`];
  }
  if (!context) return ["This page has no WebMCP: it needs HTTPS, and a browser that has it on."];
  const outcomes = await Promise.allSettled(
    SITE.tools.map(async (tool) =>
      context.registerTool({
        name: tool.name,
        description: tool.description || tool.name,
        inputSchema: tool.input_schema,
        annotations: { readOnlyHint: tool.effect === "read", untrustedContentHint: true },
        execute: (/** @type {Json} */ input) => callTool(tool, input),
      }),
    ),
  );
  return outcomes.flatMap((outcome, index) =>
    outcome.status === "rejected" ? `${SITE.tools[index].name}: ${outcome.reason}` : [],
  );
}

/** @param {unknown} error */
function browserFailure(error) {
  const message = `The browser could not run this tool: ${clip(String(error), 200)}`;
  return new Failure("browser_failed", message, "The user runs it with `wma call` instead.");
}
