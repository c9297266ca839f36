// The part of the browser's extension API that is used here.

/** @import { Json } from "../runtime/types.js" */

/**
 * @typedef {object} Extension
 * @property {{
 *   getManifest(): {host_permissions: string[]},
 *   onMessage: {addListener(listener: (message: Json, sender: unknown, reply: (answer: Json) => void) => boolean): void},
 * }} runtime
 * @property {{
 *   query(filter: {url: string[]}): Promise<{id: number, url: string, active: boolean}[]>,
 *   sendMessage(tab: number, message: Json): Promise<Json>,
 * }} tabs
 * @property {{
 *   executeScript(injection: {target: {tabId: number}, files: string[], world?: string}): Promise<unknown>,
 *   registerContentScripts(scripts: Json[]): Promise<void>,
 *   unregisterContentScripts(): Promise<void>,
 *   getRegisteredContentScripts(): Promise<unknown[]>,
 * }} scripting
 * @property {{
 *   local: {
 *     get(keys: null): Promise<Record<string, Json>>,
 *     getKeys(): Promise<string[]>,
 *     set(items: Record<string, Json>): Promise<void>,
 *     clear(): Promise<void>,
 *   },
 *   onChanged: {addListener(listener: () => void): void},
 * }} storage
 */

/** @type {Extension} */
export const CHROME = Reflect.get(globalThis, "chrome");
