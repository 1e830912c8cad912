// A form that changes something asks first if it has data-confirm, and is sent once however often it is pressed.

import { on } from "./app.js";

const posts = (form, button) => (button?.getAttribute("formmethod") ?? form.getAttribute("method")) === "post";

function stop(event) {
  event.preventDefault();
  event.stopPropagation();
}

on("submit", "form", (form, event) => {
  const question = event.submitter?.dataset.confirm ?? form.dataset.confirm;
  if (form.ariaBusy === "true" || (question && !confirm(question))) stop(event);
  else if (posts(form, event.submitter)) form.ariaBusy = "true";
}, { capture: true });

// A quick server answers between the two clicks, and the second would press whatever took the button's place.
on("click", "button", (button, event) => {
  const submits = button.type === "submit" && button.form && posts(button.form, button);
  if (event.detail > 1 && (submits || button.matches("[hx-post]"))) stop(event);
}, { capture: true });

document.addEventListener("htmx:afterRequest", ({ detail: { requestConfig, xhr } }) => {
  const isLeaving = xhr.getResponseHeader("HX-Redirect");
  if (!isLeaving) requestConfig.elt.removeAttribute("aria-busy");
});

function releaseAll() {
  for (const form of document.querySelectorAll("form[aria-busy]:not(.htmx-request)")) form.removeAttribute("aria-busy");
}

// The page is back from the browser's cache, or the user stopped it from leaving.
addEventListener("pageshow", ({ persisted }) => persisted && releaseAll());
window.navigation?.addEventListener("navigateerror", releaseAll);
