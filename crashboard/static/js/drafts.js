// A half-written comment stays with its issue, in this tab, until it shows in the history.

import { on } from "./app.js";

/** A draft is { text, sent }: what the box holds, and what was last submitted from it. */
const keyOf = (box, issue) => `comment:${box.dataset.user}:${issue}`;
/** The page's issue, and then those merged into it, which have no page of their own. */
const issuesOf = (box) => box.dataset.issues.split(" ");
const load = (key) => JSON.parse(sessionStorage.getItem(key)) ?? { text: "" };

function save(box, changes) {
  const key = keyOf(box, issuesOf(box)[0]);
  const draft = { ...load(key), ...changes };
  if (draft.text) sessionStorage.setItem(key, JSON.stringify(draft));
  else sessionStorage.removeItem(key);
}

/** The history decides, since the answer to a post may be lost or overtaken by another. */
function withoutPosted({ text, sent }) {
  const own = [...document.querySelectorAll("#history [data-own]")];
  const isPosted = sent && own.some((comment) => comment.dataset.own.trim() === sent.trim());
  if (!isPosted) return { text, sent };
  return { text: text.startsWith(sent) ? text.slice(sent.length).trimStart() : text };
}

function restore() {
  const box = document.getElementById("comment");
  if (!box) return;
  const drafts = [];
  for (const issue of issuesOf(box)) {
    const draft = withoutPosted(load(keyOf(box, issue)));
    sessionStorage.removeItem(keyOf(box, issue));
    if (draft.text) drafts.push(draft);
  }
  const text = drafts.map((draft) => draft.text).join("\n\n");
  save(box, { ...drafts[0], text });
  if (box.value !== text) box.value = text;
}

on("input", "#comment", (box) => save(box, { text: box.value }));
on("submit", ".comment-form", ({ elements: { comment } }) => save(comment, { text: comment.value, sent: comment.value }));

// The page may be renewed under someone who is typing.
let caret;
document.addEventListener("htmx:beforeSwap", () => {
  const box = document.getElementById("comment");
  caret = box && [box.selectionStart, box.selectionEnd];
});
on("htmx:afterSwap", "#main", (main, { target }) => {
  if (target !== main) return;
  restore();
  if (caret) document.getElementById("comment")?.setSelectionRange(...caret);
});
addEventListener("pageshow", ({ persisted }) => persisted && restore());

// On a slow connection the box can be typed in before this script has arrived.
const early = document.getElementById("comment");
if (early?.value) save(early, { text: load(keyOf(early, issuesOf(early)[0])).text + early.value });
restore();
