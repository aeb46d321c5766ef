import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target/", "**/target/", "**/node_modules/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": ["error", { destructuring: "all" }] } },
  {
    files: ["src/pages/*.js"],
    languageOptions: { sourceType: "script", globals: globals.browser },
    rules: {
      // Names from files must never be parsed as markup.
      "no-restricted-properties": ["error", ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property }))],
    },
  },
  { files: ["tests/pages/*.js"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
