import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target", "**/.venv"] },
  js.configs.recommended,
  { files: ["**/*.js"], languageOptions: { globals: globals.browser } },
  {
    files: ["score/sites/*/*.js", "fixtures/oidc/*.mjs", "packaging/*.mjs"],
    languageOptions: { globals: globals.node },
  },
  // Page scripts are joined into one classic script, and share its scope.
  { files: ["src/**/*.js"], languageOptions: { sourceType: "script" } },
];
