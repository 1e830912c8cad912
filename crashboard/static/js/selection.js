// Selecting issues in a list.

import { on } from "./app.js";

const all = (selector, within = document) => [...within.querySelectorAll(selector)];

const boxes = () => all("[data-row] [type=checkbox]");

function showSelection() {
  const selected = boxes().filter((box) => box.checked).length;
  const everything = document.querySelector("[data-select-all]");
  if (!everything) return;
  everything.checked = selected === boxes().length;
  everything.indeterminate = selected > 0 && !everything.checked;
  for (const count of all("[data-selected]")) count.textContent = selected;
}

on("change", "[data-select-all]", ({ checked }) => {
  for (const box of boxes()) box.checked = checked;
});
on("change", "[data-select-all], [data-row] [type=checkbox]", showSelection);
addEventListener("pageshow", showSelection);

// With nothing selected, a triage key acts on the row that j and k have reached.
let resumeAt = -1;
document.addEventListener("shortcut", ({ target }) => {
  if (!target.closest(".bulk")) return;
  const row = document.activeElement.closest("[data-row]");
  if (!boxes().some((box) => box.checked)) row?.querySelector("[type=checkbox]").click();
  resumeAt = all("[data-row]").indexOf(row);
});
document.addEventListener("htmx:afterSwap", ({ target, detail: { requestConfig } }) => {
  if (target.id !== "main") return;
  const titles = all("[data-row] .title");
  if (requestConfig.verb === "post") titles[Math.min(resumeAt, titles.length - 1)]?.focus();
  resumeAt = -1;
});
