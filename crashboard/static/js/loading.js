// When a part of a page that loads or renews itself fails: say so in its place, and try again.
// `data-failure` on the element with `hx-get` says what failed.

import { explain } from "./app.js";

/** The triggers that nobody can pull a second time. */
const BY_ITSELF = /\b(load|every|once)\b/;
/** The pause before the next try doubles each time, between these. */
const [FIRST_PAUSE_MS, LONGEST_PAUSE_MS] = [2000, 60_000];
const TIMEOUT_MS = 60_000;

/** For each element whose last request failed: its notice, what that hides, and the next try. */
const failures = new WeakMap();

const loadsByItself = (element) => element.matches("[hx-get]") && BY_ITSELF.test(element.getAttribute("hx-trigger") ?? "");

function reason({ type, detail: { xhr } }) {
  if (type === "htmx:timeout") return "The server took too long to answer.";
  return xhr.status ? explain(xhr) : "The server could not be reached.";
}

/** Return what says that the element is waiting: each spinner, with the sentence that it is in. */
function waitingSigns(element) {
  const hasWords = ({ childNodes }) => [...childNodes].some((node) => node instanceof Text && node.data.trim());
  return [...element.querySelectorAll(".spinner")].map((spinner) => (hasWords(spinner.parentElement) ? spinner.parentElement : spinner));
}

function addNotice(element) {
  const notice = Object.assign(document.createElement("div"), { className: "notice error row spread", role: "alert" });
  const button = Object.assign(document.createElement("button"), {
    type: "button",
    className: "button small",
    textContent: "Try again",
    onclick: () => retry(element),
  });
  notice.append(document.createElement("span"), button);
  const hidden = waitingSigns(element);
  for (const sign of hidden) sign.hidden = true;
  if (element.hidden) element.after(notice);
  else if (element.matches("details")) element.append(notice);
  else element.prepend(notice);
  return { notice, hidden, pause: FIRST_PAUSE_MS };
}

function fail(event) {
  const { target: element, detail: { xhr } } = event;
  if (!loadsByItself(element)) return;
  event.stopPropagation(); // A toast would come back with every try.
  const failure = failures.get(element) ?? addNotice(element);
  failures.set(element, failure);
  const mayPass = !xhr.status || xhr.status >= 500 || [408, 429].includes(xhr.status);
  const words = [element.dataset.failure ?? "This part of the page could not be loaded.", reason(event)];
  if (mayPass) words.push("The page keeps trying.");
  // Writing the same words again would have a screen reader repeat them.
  if (failure.notice.firstChild.textContent !== words.join(" ")) failure.notice.firstChild.textContent = words.join(" ");
  failure.isTrying = false;
  failure.timer = mayPass ? setTimeout(retry, failure.pause, element) : undefined;
  failure.pause = Math.min(2 * failure.pause, LONGEST_PAUSE_MS);
}

function retry(element) {
  const failure = failures.get(element);
  if (!failure || failure.isTrying || !element.isConnected) return;
  clearTimeout(failure.timer);
  failure.isTrying = true;
  // The failure is reported by its event.
  htmx.ajax("GET", element.getAttribute("hx-get"), { source: element }).catch(() => {});
}

for (const type of ["htmx:responseError", "htmx:sendError", "htmx:timeout"]) {
  document.addEventListener(type, fail, { capture: true });
}

document.addEventListener("htmx:configRequest", ({ target, detail }) => {
  if (loadsByItself(target)) detail.timeout = TIMEOUT_MS;
});

// After a failure, polling gives way to `retry`.
document.addEventListener("htmx:beforeRequest", (event) => {
  if (failures.get(event.target)?.isTrying === false) event.preventDefault();
});

document.addEventListener("htmx:beforeOnLoad", ({ target, detail: { xhr } }) => {
  const failure = failures.get(target);
  if (!failure || xhr.status >= 400) return;
  failure.notice.remove();
  for (const sign of failure.hidden) sign.hidden = false;
  failures.delete(target);
});
