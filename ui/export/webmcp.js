// Where the WebMCP script begins.

import { registerTools } from "./runtime/tools.js";

registerTools().then((faults) => faults.forEach((fault) => console.warn(`wma: ${fault}`)));
