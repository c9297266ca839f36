// The site and its tools. wma puts their JSON between the backticks.

import { parseJson } from "./json.js";

/** @type {import("./types.js").Site} */
export const SITE = parseJson(String.raw`{}`);
