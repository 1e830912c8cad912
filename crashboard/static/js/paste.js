// The paste page: its list of files, what each request carries, and a draft that outlives the page.

import { explain, on, toast } from "./app.js";
import { fromTemplate, onFiles, size } from "./files.js";

/** A text box crawls with more characters than this, so a longer paste becomes a file. */
const BOX_LIMIT = 500_000;
/** Enough of a file for the server to tell a build from a report. */
const HEAD_BYTES = 64;
const draftKey = (path) => `draft:${path}`;
const DRAFT = draftKey(location.pathname);

const form = document.getElementById("paste");
const preview = document.getElementById("preview");
const list = document.getElementById("attached");
const outcome = document.getElementById("outcome");
const box = form.elements.text;
const typed = [...form.querySelectorAll(".field :is(textarea, input)")];
const { maxBytes, maxFiles, previewBytes } = form.dataset;
const save = document.getElementById("save");
/** For each row of the list, its file and the id that the server's answers refer to. */
const attached = new Map();
let nextId = 0;

// Files

function attach(files) {
  if (attached.size + files.length > maxFiles) {
    return toast(`One save takes ${maxFiles} files. Zip them, or use “crashboard import”.`, "error");
  }
  for (const file of files) {
    if (file.size > maxBytes) {
      const limit = `${size(Number(maxBytes))} (CRASHBOARD_MAX_UPLOAD_BYTES)`;
      toast(`${file.name} is larger than ${limit}. If it is a build, upload it under Builds.`, "error");
      continue;
    }
    const row = fromTemplate("attachment", { name: file.name, size: size(file.size) });
    row.querySelector("button").ariaLabel = `Remove ${file.name}`;
    attached.set(row, { id: String(nextId++), file });
    list.append(row);
  }
  changed();
}

function changed() {
  list.hidden = !attached.size;
  form.dispatchEvent(new Event("input"));
}

onFiles(form.querySelector(".dropzone"), attach);

on("click", "[data-remove]", (button) => {
  const row = button.closest("li");
  attached.delete(row);
  row.remove();
  box.focus();
  changed();
});

box.addEventListener("paste", (event) => {
  const text = event.clipboardData.getData("text/plain");
  let files = [...event.clipboardData.files];
  // A file manager adds the names of its files as text. An editor adds a picture of its text.
  const isName = (line) => files.some(({ name }) => line.trim().endsWith(name));
  const hasText = !text.split(/[\r\n]/).every((line) => !line.trim() || isName(line));
  if (hasText) files = files.filter(({ type }) => !type.startsWith("image/"));
  const isTooLong = hasText && text.length > BOX_LIMIT;
  if (isTooLong) files.push(new File([text], "pasted.txt"));
  if (!files.length) return;
  if (isTooLong || !hasText) event.preventDefault();
  attach(files);
});

// Requests

document.addEventListener("htmx:configRequest", ({ target, detail: { formData } }) => {
  if (target !== form && target !== preview) return;
  // As a file, the text is free of Django's 2.5 MB limit on form fields.
  const text = new File([box.value], "text");
  formData.set("text", text);
  formData.delete("files");
  let room = target === preview ? Number(previewBytes) - text.size : Infinity;
  for (const { id, file } of attached.values()) {
    if (file.size > room) {
      formData.append("heads", new File([file.slice(0, HEAD_BYTES)], file.name));
      continue;
    }
    formData.append("files", file);
    formData.append("file_ids", id);
    room -= file.size;
  }
});

// The last preview no longer says what a save will do.
for (const type of ["htmx:responseError", "htmx:sendError"]) {
  preview.addEventListener(type, (event) => {
    event.stopPropagation();
    const { xhr } = event.detail;
    const reason = xhr.status ? explain(xhr) : "The server could not be reached.";
    preview.replaceChildren(fromTemplate("preview-failure", { reason }));
  });
}
on("click", "[data-refresh]", () => htmx.trigger(preview, "refresh"));

// The form stays on the page while its issue is found, and must not be saved again meanwhile.
form.addEventListener("saved", () => (save.disabled = true));
form.addEventListener("input", () => (save.disabled = false));
form.addEventListener("htmx:beforeRequest", (event) => {
  if (event.target === form && save.disabled) event.preventDefault();
});

// A suggested OS version, confirmed for one file

on("click", "[data-os-version]", ({ dataset }) => {
  const field = form.elements.confirmed_os;
  const choice = [dataset.source, dataset.file, dataset.osVersion];
  const others = (JSON.parse(field.value || null) ?? []).filter((each) => JSON.stringify(each) !== JSON.stringify(choice));
  field.value = JSON.stringify("undo" in dataset ? others : [...others, choice]);
  box.focus({ preventScroll: true });
  changed();
});

// The draft, for a reload or a session that ends before the save

function keepDraft(key) {
  // Files do not outlive the page, and their ids start again.
  const confirmed = (JSON.parse(form.elements.confirmed_os.value || null) ?? []).filter(([source]) => source === "text");
  try {
    sessionStorage.setItem(key, JSON.stringify([...typed.map((field) => field.value), JSON.stringify(confirmed)]));
  } catch {
    sessionStorage.removeItem(key); // too long to keep
  }
}

function restoreDraft() {
  const draft = JSON.parse(sessionStorage.getItem(DRAFT)) ?? [];
  typed.forEach((field, index) => (field.value ||= draft[index] ?? ""));
  form.elements.confirmed_os.value = draft[typed.length] ?? "";
  // The next paste replaces it. Added to it, a crash that was only looked up would be saved too.
  if (draft[0] && box.value === draft[0]) box.select();
}

form.addEventListener("input", () => {
  outcome.replaceChildren();
  keepDraft(DRAFT);
});
form.addEventListener("saved", () => sessionStorage.removeItem(DRAFT));
on("click", "[data-take-draft]", (link) => {
  if (box.value) keepDraft(draftKey(link.pathname));
  sessionStorage.removeItem(DRAFT);
});

restoreDraft();
addEventListener("pageshow", ({ persisted }) => {
  if (persisted) outcome.replaceChildren();
  save.disabled = false;
  if (box.value) htmx.trigger(preview, "refresh");
});
