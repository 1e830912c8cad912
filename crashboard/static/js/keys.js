// The keyboard. An element with data-key="e" or data-key="g i" is clicked or focused by those
// keys; j and k move over the elements with data-row, and x ticks the current one.

import { enterMenu } from "./app.js";

const FIELDS = "input:not([type=checkbox], [type=radio]), textarea, select";
let prefix = "";

function step(items, current, by) {
  const index = items.indexOf(current);
  return items[index < 0 ? 0 : Math.min(Math.max(index + by, 0), items.length - 1)];
}

function moveInRows(by) {
  const row = step([...document.querySelectorAll("[data-row]")], document.activeElement.closest("[data-row]"), by);
  row?.querySelector("a[href]").focus();
  return row;
}

function press(keys) {
  const element = document.querySelector(`[data-key="${CSS.escape(keys)}"]:not(:disabled)`);
  // The page may reveal the element in answer. One that stays hidden does nothing.
  element?.dispatchEvent(new Event("shortcut", { bubbles: true }));
  if (!element || !(element.offsetParent || element.closest(".menu"))) return false;
  element.focus();
  if (element.matches(FIELDS)) element.setSelectionRange?.(element.value.length, element.value.length);
  else element.click();
  // The menu's own event comes too late for a fast typist.
  if (element.matches(".menu[open] > summary")) enterMenu(element.parentElement);
  return true;
}

function inMenu(menu, key) {
  if (key === "Escape") {
    menu.open = false;
    menu.querySelector("summary").focus();
    return true;
  }
  const by = { ArrowDown: 1, ArrowUp: -1 }[key];
  const items = [...menu.querySelectorAll(".menu-items :is(a[href], button, input:not([type=hidden]))")];
  if (by) step(items, document.activeElement, by)?.focus();
  return by;
}

function onPage(key) {
  const keys = prefix + key;
  prefix = keys === "g" ? "g " : "";
  if (keys === "j" || keys === "k") return moveInRows(keys === "j" ? 1 : -1);
  if (keys === "x") return document.activeElement.closest("[data-row]")?.querySelector("[type=checkbox]")?.click();
  return press(keys);
}

function inField(field, event) {
  if (event.key === "Escape") field.blur();
  const submits = event.key === "Enter" && (event.ctrlKey || event.metaKey);
  if (submits) field.form?.requestSubmit();
  return submits || event.key === "Escape";
}

// Some layouts need AltGr, which reads as Ctrl and Alt, for the brackets.
const isModified = (event) => event.metaKey || (event.ctrlKey && !event.altKey) || (event.altKey && /\w/.test(event.key));
const isCharacter = (event) => event.key.length === 1 && !isModified(event);
const isTyping = () => document.activeElement.matches(FIELDS);

function handle(event) {
  if (event.isComposing) return false;
  const dialog = document.querySelector("dialog[open]");
  if (dialog) return event.key === "Enter" && isTyping() && inField(document.activeElement, event);
  const menu = document.querySelector(".menu[open]");
  if (menu && inMenu(menu, event.key)) return true;
  if (isTyping()) return inField(document.activeElement, event);
  // A key that is kept down moves on, but does not triage row after row.
  const mayAct = !event.repeat || "jk[]".includes(event.key);
  return isCharacter(event) && mayAct && onPage(event.key);
}

// Typing ahead. While the page's content is being renewed, keys wait and then act on the new content.

const EDITING_KEYS = new Set(["Enter", "Escape", "Backspace", "ArrowDown", "ArrowUp"]);
const waiting = [];
let renewals = 0;

function mustWait(event) {
  if (event.isComposing) return false;
  if (waiting.length) return isCharacter(event) || EDITING_KEYS.has(event.key);
  return renewals > 0 && !isTyping() && (event.key === "Enter" || (isCharacter(event) && event.key !== " "));
}

/** Do what the browser would have done with a key. */
function actAsBrowser(event) {
  const focused = document.activeElement;
  if (event.key === "Escape") document.querySelector("dialog[open]")?.close();
  else if (event.key === "Enter" && !isTyping()) focused.click();
  else if (event.key === "Enter" && focused.matches("input")) focused.form?.requestSubmit();
  else if (event.key === "Enter") document.execCommand("insertLineBreak");
  else if (event.key === "Backspace" && isTyping()) document.execCommand("delete");
  else if (isCharacter(event) && isTyping()) document.execCommand("insertText", false, event.key);
}

function replay() {
  while (waiting.length && !renewals) {
    const event = waiting.shift();
    if (!handle(event)) actAsBrowser(event);
  }
}

document.addEventListener("htmx:beforeSend", ({ detail }) => {
  if (!detail.boosted) return;
  renewals += 1;
  detail.xhr.addEventListener("loadend", () => {
    renewals -= 1;
    // After a failure or a refusal, the keys would reach other rows than they were meant for.
    if (detail.xhr.status !== 200 || document.querySelector(".flash.error")) waiting.length = 0;
    replay();
  });
});

// They also lapse when the user takes to the mouse, or one of them leaves the page.
addEventListener("click", (event) => {
  if (event.isTrusted || (event.target.closest("a[href]") && !event.defaultPrevented)) waiting.length = 0;
});

document.addEventListener("keydown", (event) => {
  if (mustWait(event)) {
    event.preventDefault();
    if (!event.repeat) waiting.push(event);
  } else if (handle(event)) {
    event.preventDefault();
  }
});
