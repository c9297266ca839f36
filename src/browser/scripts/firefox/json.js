/* exported throughJson */

/**
 * Makes a function take and give JSON text, which is far cheaper than BiDi's own encoding.
 * @param {(...values: unknown[]) => unknown} call
 * @returns {(json: string, ...nodes: Node[]) => Promise<string>}
 */
function throughJson(call) {
  return async (json, ...nodes) => {
    try {
      return JSON.stringify({ result: { value: await call(...nodes, ...JSON.parse(json)) } });
    } catch (error) {
      return JSON.stringify({ result: { description: String(error) }, exceptionDetails: {} });
    }
  };
}
