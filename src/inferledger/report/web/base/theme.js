// Light or dark. The system decides until the reader does, and that choice then goes with them from view to view.

import { setting } from "./address.js";
import { find } from "./dom.js";

const root = document.documentElement;
const theme = setting("theme");

/** Links name no theme, and an earlier step of the history may name an earlier choice, so each view gets it anew. */
export function keepTheme() {
  if (!root.dataset.theme && ["light", "dark"].includes(theme.get())) root.dataset.theme = theme.get();
  if (root.dataset.theme && root.dataset.theme !== theme.get()) theme.set(root.dataset.theme);
}

export function startTheme() {
  keepTheme();
  find("#theme").addEventListener("click", () => {
    const isDark = getComputedStyle(root).getPropertyValue("--is-dark") === "1";
    root.dataset.theme = isDark ? "light" : "dark";
    keepTheme();
  });
}
