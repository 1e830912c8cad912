// Behaviour that any page asks for with data attributes.

/** Listen for an event on every element, present or future, that matches a selector. */
export function on(type, selector, handler, options) {
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) handler(element, event);
  }, options);
}

/** Show notices in a corner of the window, until a click or for a while. */
export function float(...notices) {
  document.getElementById("toasts").replaceChildren(...notices);
  for (const notice of notices) {
    notice.onclick = () => notice.remove();
    setTimeout(() => notice.remove(), notice.matches(".error") ? 12000 : Math.max(3000, 60 * notice.textContent.length));
  }
}

export function newNotice(text, level) {
  const notice = Object.assign(document.createElement("div"), { className: `notice ${level}`, textContent: text });
  if (level === "error") notice.setAttribute("role", "alert");
  return notice;
}

export const toast = (text, level = "success") => float(newNotice(text, level));

// Failed requests

export function explain(xhr) {
  const page = new DOMParser().parseFromString(xhr.responseText, "text/html");
  const isText = xhr.getResponseHeader("Content-Type")?.startsWith("text/plain");
  // A message about the action comes before the reason why the next page could not be shown.
  const detail = isText ? xhr.responseText : page.querySelector(".flash.error, #error-detail")?.textContent;
  return detail?.slice(0, 400) || `The server answered ${xhr.status} ${xhr.statusText}.`;
}

document.addEventListener("htmx:responseError", (event) => toast(explain(event.detail.xhr), "error"));
document.addEventListener("htmx:sendError", () => {
  toast("The server could not be reached. Check your connection and try again.", "error");
});

// A poll's answer is out of date once the user has moved on from the content that asked for it.
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (!detail.boosted && !detail.requestConfig.elt.isConnected) detail.shouldSwap = false;
});

// Copying

async function copy(text) {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  // The clipboard API exists only on HTTPS and localhost.
  const field = Object.assign(document.createElement("textarea"), { value: text, className: "visually-hidden" });
  document.getElementById("toasts").append(field);
  field.select();
  const copied = document.execCommand("copy");
  field.remove();
  if (!copied) throw new Error("Copying was refused");
}

on("click", "[data-copy], [data-copy-from]", ({ dataset }) => {
  const source = dataset.copyFrom && document.querySelector(dataset.copyFrom);
  copy(source ? source.value ?? source.textContent : dataset.copy).then(
    () => toast("Copied."),
    () => toast("The browser did not allow copying. Select the text and copy it by hand.", "error"),
  );
});

async function fetchText(url) {
  const response = await fetch(url).catch(() => {
    throw new Error("The server could not be reached. Check your connection and try again.");
  });
  if (response.redirected) throw new Error("You have been signed out. Reload the page to sign in.");
  if (!response.ok) throw new Error(`The server answered ${response.status}. Reload the page and try again.`);
  return response.text();
}

/** Safari lets a page copy only during the click, so it is given a promise of the text. */
async function copyLater(promisedText) {
  if (!navigator.clipboard || !window.ClipboardItem) return copy(await promisedText);
  const blob = promisedText.then((text) => new Blob([text], { type: "text/plain" }));
  await Promise.all([blob, navigator.clipboard.write([new ClipboardItem({ "text/plain": blob })])]);
}

on("click", "[data-copy-url]", async ({ dataset }) => {
  const text = fetchText(dataset.copyUrl);
  const [fetched, copied] = await Promise.allSettled([text, copyLater(text)]);
  if (fetched.reason) toast(fetched.reason.message, "error");
  else if (copied.reason) toast("The browser did not allow copying. Open the text from the menu beside the button.", "error");
  else toast(dataset.copied);
});

// Menus and dialogs

function keepOnScreen(items) {
  items.style.translate = "";
  const { left, right } = items.getBoundingClientRect();
  const shift = Math.max(8 - left, Math.min(0, document.documentElement.clientWidth - 8 - right));
  items.style.translate = `${shift}px`;
}

export function enterMenu(menu) {
  keepOnScreen(menu.querySelector(".menu-items"));
  const field = menu.querySelector(".field input");
  if (!field || field === document.activeElement) return;
  field.focus();
  field.select();
}

on("toggle", ".menu[open]", enterMenu, { capture: true });
for (const type of ["click", "focusin"]) {
  document.addEventListener(type, ({ target }) => {
    for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu.contains(target);
  });
}
on("click", "[data-open]", ({ dataset }) => document.querySelector(dataset.open).showModal());
on("click", "dialog", (dialog, event) => event.target === dialog && dialog.close());

// What the browser remembers

function showTheme(theme) {
  document.documentElement.dataset.theme = theme;
  for (const button of document.querySelectorAll("[data-theme-choice]")) {
    button.ariaPressed = button.dataset.themeChoice === theme;
  }
}

on("click", "[data-theme-choice]", ({ dataset }) => {
  localStorage.setItem("theme", dataset.themeChoice);
  showTheme(dataset.themeChoice);
});
showTheme(document.documentElement.dataset.theme);

if (document.body.dataset.project) {
  document.cookie = `project=${document.body.dataset.project}; path=/; max-age=31536000; samesite=lax`;
}
