// Reading charts.

import { on } from "./app.js";

const all = (selector, within = document) => [...within.querySelectorAll(selector)];

const legendOf = (element) => all(".legend a:has(.swatch)", element.closest(".trend"));

function tooltipLine(parts, count) {
  const line = document.createElement("div");
  line.append(...parts, Object.assign(document.createElement("b"), { textContent: count.toLocaleString("en") }));
  return line;
}

function showTooltip(bar, { target }) {
  const legend = legendOf(bar);
  const segments = all("[data-series]", bar).reverse();
  const lines = segments.map((segment) => {
    const [swatch, label] = legend[segment.dataset.series].children;
    const line = tooltipLine([swatch.cloneNode(), label.textContent], Number(segment.dataset.count));
    line.classList.toggle("pointed", segment === target);
    return line;
  });
  const total = segments.reduce((sum, segment) => sum + Number(segment.dataset.count), 0);
  placeTooltip(bar, [tooltipLine([bar.dataset.label], total), ...lines]);
}

function placeTooltip(column, lines) {
  const chart = column.closest(".chart");
  const tooltip = chart.querySelector(".tooltip");
  tooltip.replaceChildren(...lines);
  tooltip.hidden = false;
  const [lane, frame] = [column.getBoundingClientRect(), chart.getBoundingClientRect()];
  const fitsRight = lane.right + tooltip.offsetWidth + 16 < frame.right;
  const left = fitsRight ? lane.right + 8 : lane.left - tooltip.offsetWidth - 8;
  tooltip.style.left = `${Math.max(left - frame.left, 0)}px`;
}

/** Point a bar's link at the version under the pointer, as well as at its days. */
function aim(bar, { target }) {
  bar.dataset.days ??= bar.getAttribute("href");
  const version = legendOf(bar)[target.dataset.series]?.dataset.version;
  bar.setAttribute("href", version ? `${bar.dataset.days}&${version}` : bar.dataset.days);
}

on("pointerover", ".bar", showTooltip);
on("pointerover", ".bar", aim);
on("pointerout", ".bar, .lines .lane", (column) => (column.closest(".chart").querySelector(".tooltip").hidden = true));

function highlight(entry, isOn) {
  const series = String(legendOf(entry).indexOf(entry));
  for (const segment of all("[data-series]", entry.closest(".trend"))) {
    segment.classList.toggle("dimmed", isOn && segment.dataset.series !== series);
  }
}

on("pointerover", ".trend > .legend a:has(.swatch)", (entry) => highlight(entry, true));
on("pointerout", ".trend > .legend a:has(.swatch)", (entry) => highlight(entry, false));

// Line charts

const linesLegendOf = (element) => all(".legend a", element.closest(".lines"));

on("pointerover", ".lines .lane", (lane) => {
  const texts = JSON.parse(lane.dataset.texts);
  const lines = linesLegendOf(lane).flatMap(({ children: [swatch, label] }, index) =>
    texts[index] ? [tooltipLine([swatch.cloneNode(), label.textContent], texts[index])] : [],
  );
  placeTooltip(lane, [tooltipLine([lane.dataset.label], ""), ...lines.reverse()]);
});

function highlightLine(entry, isOn) {
  const chosen = linesLegendOf(entry).indexOf(entry);
  all(".stroke", entry.closest(".lines")).forEach((stroke, index) => stroke.classList.toggle("dimmed", isOn && index !== chosen));
}

on("pointerover", ".lines .legend a", (entry) => highlightLine(entry, true));
on("pointerout", ".lines .legend a", (entry) => highlightLine(entry, false));
