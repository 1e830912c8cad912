// Sends builds one at a time, each as a request's whole body, and shows how far it has come.

import { on } from "./app.js";
import { fromTemplate, onFiles, size } from "./files.js";

/** How ELF, Mach-O and fat files start. A folder's other files are not worth sending. */
const MAGICS = new Set([0x7f454c46, 0xcffaedfe, 0xcefaedfe, 0xcafebabe, 0xcafebabf]);
/** How a Breakpad symbol file starts, and how a mapping is named. */
const SYMBOL_FILE = /^MODULE /;
const MAPPING = /(^mapping|[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12})\.txt$/i;
const ARCHIVE = /\.(zip|apk|aab|aar|ipa|tar|tgz|gz|xz|bz2)$/i;
const POLLING_ROWS = 5;

const uploader = document.getElementById("uploader");
const transfers = document.getElementById("transfers");
const { url, maxBytes, csrf } = uploader.dataset;
let queue = Promise.resolve();

async function mayHoldBuilds(file) {
  if (ARCHIVE.test(file.name) || MAPPING.test(file.name)) return true;
  const head = await file.slice(0, 16).arrayBuffer();
  if (head.byteLength < 4) return false;
  return MAGICS.has(new DataView(head).getUint32(0)) || SYMBOL_FILE.test(new TextDecoder().decode(head));
}

function addRow(name) {
  const row = fromTemplate("transfer", { name, state: "Waiting" });
  row.querySelector("progress").ariaLabel = `Upload of ${name}`;
  transfers.hidden = false;
  transfers.append(row);
  return row;
}

function end(row, text, tone = "text-danger") {
  Object.assign(row.querySelector("[data-state]"), { textContent: text, className: tone });
  for (const part of row.querySelectorAll("progress, button")) part.remove();
}

function showAnswer(row, xhr) {
  if (xhr.status === 202) {
    htmx.swap(row, xhr.responseText, { swapStyle: "outerHTML" });
  } else if (xhr.status === 200 || xhr.status === 403) {
    // Without a session, the request is redirected to the sign-in page.
    end(row, "Your session has ended or changed. Reload the page.");
  } else {
    const isText = xhr.getResponseHeader("Content-Type")?.startsWith("text/plain");
    end(row, isText ? xhr.responseText : `The server answered ${xhr.status} ${xhr.statusText}.`);
  }
}

function send(file, row, fields) {
  transfers.scrollTop = row.offsetTop;
  const xhr = new XMLHttpRequest();
  xhr.open("POST", `${url}?${new URLSearchParams({ name: file.name, ...fields })}`);
  xhr.setRequestHeader("X-CSRFToken", csrf);
  xhr.setRequestHeader("Content-Type", "application/octet-stream");
  xhr.upload.onprogress = ({ loaded, total }) => {
    Object.assign(row.querySelector("progress"), { max: total, value: loaded });
    row.querySelector("[data-state]").textContent = loaded < total ? `${size(loaded)} of ${size(total)}` : "Storing";
  };
  xhr.onload = () => showAnswer(row, xhr);
  xhr.onerror = () => end(row, "The connection broke off, or a proxy refused a file of this size.");
  row.querySelector("button").addEventListener("click", () => xhr.abort());
  xhr.send(file);
  return new Promise((done) => (xhr.onloadend = done));
}

function enqueue(file) {
  const row = addRow(file.name);
  if (file.size > maxBytes) return end(row, `It is larger than ${size(Number(maxBytes))} (CRASHBOARD_MAX_BUILD_BYTES).`);
  const commit = document.getElementById("commit");
  if (!commit.validity.valid) return end(row, "The commit must be 7 to 64 hex digits. Correct it, and add the file again.");
  const fields = { app_version: document.getElementById("app-version").value, commit: commit.value };
  const cancel = row.querySelector("button");
  cancel.addEventListener("click", () => end(row, "Cancelled.", "muted"));
  queue = queue.then(() => cancel.isConnected && send(file, row, fields));
}

onFiles(uploader.querySelector(".dropzone"), async (files, folder) => {
  if (!folder) return files.forEach(enqueue);
  const verdicts = await Promise.all(files.map(mayHoldBuilds));
  const builds = files.filter((_, index) => verdicts[index]);
  if (!builds.length) end(addRow(folder), "The folder holds no ELF or Mach-O binary, symbol file, mapping or archive.");
  builds.forEach(enqueue);
});

// A DeviceSupport folder has thousands of files. They are indexed in order, so few need to ask.
on("htmx:beforeRequest", "#transfers > [hx-get]", (row, event) => {
  const waiting = [...transfers.querySelectorAll(":scope > [hx-get]")];
  if (waiting.indexOf(row) >= POLLING_ROWS) event.preventDefault();
});

addEventListener("beforeunload", (event) => {
  if (transfers.querySelector("progress")) event.preventDefault();
});
