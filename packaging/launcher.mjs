#!/usr/bin/env node
// The `wma` command of the npm package. It runs the binary in this platform's package.

import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import { constants } from "node:os";
import { isatty } from "node:tty";

const require = createRequire(import.meta.url);
const isWindows = process.platform === "win32";

const child = spawn(findBinary(), process.argv.slice(2), { stdio: "inherit" });
child.on("error", (error) => fail(`wma did not start: ${error.message}`));
child.on("exit", (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code));

process.on("SIGTERM", () => child.kill("SIGTERM"));
process.on("SIGHUP", () => child.kill("SIGHUP"));
process.on("SIGINT", () => {
  // A terminal gives Ctrl+C to the binary as well, which would take a second one for a second press.
  if (!isWindows && ![0, 1, 2].some(isatty)) child.kill("SIGINT");
});

/** @returns {string} */
function findBinary() {
  /** @type {{name: string, optionalDependencies: Record<string, string>}} */
  const own = require("./package.json");
  const platform = `${process.platform}-${process.arch}`;
  const name = `${own.name}-${platform}`;
  if (!(name in own.optionalDependencies)) {
    fail(`wma has no package for ${platform}. Build it from its source with Cargo.`);
  }
  try {
    return require.resolve(`${name}/bin/wma${isWindows ? ".exe" : ""}`);
  } catch {
    return fail(
      `wma's binary is in the package ${name}, which is not installed. ` +
        "Install both packages together, without --omit=optional. On Linux it needs glibc.",
    );
  }
}

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(message);
  process.exit(1);
}
