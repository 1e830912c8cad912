// Unfolding stacks.

import { on } from "./app.js";

on("click", "[data-unfold]", (button) => {
  const unfold = button.ariaPressed !== "true";
  button.ariaPressed = unfold;
  button.textContent = unfold ? "Fold all" : "Unfold all";
  for (const fold of document.querySelectorAll(".crash .fold")) fold.open = unfold;
});
