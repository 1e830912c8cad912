// Messages and errors, brought to where the user is looking.

import { float, newNotice, on } from "./app.js";

const FORM_ERRORS = ":is(.errorlist, [role=alert])";

function isOnScreen(element) {
  const { top, bottom, height } = element.getBoundingClientRect();
  return height > 0 && top >= 0 && bottom <= innerHeight;
}

/** Messages head the page. If that is scrolled away they come to the user, who keeps their place. */
function showMessages() {
  const messages = [...document.querySelectorAll("#main .flash")];
  if (!messages.every(isOnScreen)) float(...messages);
}

function showFormError(error) {
  if (!error) return;
  const fold = error.closest("details");
  if (fold) fold.open = true;
  if (isOnScreen(error)) return;
  error.closest(".field")?.querySelector("input, select, textarea")?.focus({ preventScroll: true });
  error.scrollIntoView({ block: "center" });
}

/** An error that nobody is to correct in a form, such as a mail that failed, is repeated in the corner. */
function repeatAlert(alert) {
  if (!alert || isOnScreen(alert)) return;
  const copy = newNotice(alert.innerText, "error");
  copy.removeAttribute("role"); // A screen reader has the original.
  float(copy);
}

const firstAlert = () => document.querySelector("#main [role=alert]:not(.flash, form *)");

// The browser scrolls to a fragment or an autofocus field before it draws the first frame.
requestAnimationFrame(() => {
  const error = document.querySelector(`form ${FORM_ERRORS}`);
  if (error) showFormError(error);
  else repeatAlert(firstAlert());
  showMessages();
});

let hadAlert = false;
document.addEventListener("htmx:beforeSwap", () => (hadAlert = Boolean(firstAlert())));
document.addEventListener("htmx:afterSettle", ({ target, detail: { requestConfig } }) => {
  // A preview or a poll must not scroll the page under someone who is typing or reading.
  const answersForm = requestConfig?.elt.matches("form");
  if (answersForm && target.id !== "main") showFormError(target.querySelector(FORM_ERRORS));
  else if (!hadAlert) repeatAlert(firstAlert());
  if (target.id === "main") showMessages();
});

/** Put an error into a form, which keeps what was typed. */
function showInForm(form, text) {
  const error = newNotice(text, "error");
  error.classList.add("refusal");
  form.prepend(error);
  showFormError(error);
}

on("refused", "form", (form, { detail: { cause } }) => {
  const hasFields = form.querySelector("textarea, .field") && form.checkVisibility();
  if (hasFields) showInForm(form, cause);
  else float(newNotice(cause, "error"));
});

// A modal dialog covers the corner in which app.js reports a failed request.
for (const type of ["htmx:responseError", "htmx:sendError"]) {
  on(type, "dialog[open] form", (form) => form.prepend(...document.getElementById("toasts").children));
}

// The errors of one attempt say nothing about the next.
on("submit", "form", (form) => {
  for (const error of [...form.querySelectorAll(".refusal"), ...document.querySelectorAll("#toasts .error")]) error.remove();
});
