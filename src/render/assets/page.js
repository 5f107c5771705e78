// Adds hovering, toggling and folding to a page that is complete without them.
// Text from the results is only ever set as text, never as markup.
"use strict";

const MOST_TIP_ROWS = 12;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

const tip = element("aside", "");
tip.id = "tip";
tip.hidden = true;
document.body.append(tip);
const pointer = document.createElementNS("http://www.w3.org/2000/svg", "path");
pointer.classList.add("pointer");

// The fields of each point of a curve, or of each row of a map's column.
const parsedReadings = new WeakMap();
function readingsOf(node) {
  if (!parsedReadings.has(node)) {
    parsedReadings.set(node, node.dataset.readings.split(";").slice(0, -1).map((text) => text.split("|")));
  }
  return parsedReadings.get(node);
}

function least(items, measure) {
  return items.reduce((best, item) => (measure(item) < measure(best) ? item : best));
}

// Every visible curve's value at the size nearest to `at`.
function readChart(svg, at) {
  const frame = svg.querySelector(".frame").getBBox();
  const curves = [...svg.querySelectorAll(".curve:not(.hidden)")];
  if (curves.length === 0 || at.x < frame.x || at.y > frame.y + frame.height) return null;
  const points = curves.map((curve) => {
    const [x, y, size, value, band] = least(readingsOf(curve), (fields) => Math.abs(fields[0] - at.x));
    return { curve, x: Number(x), y: Number(y), size, value, band };
  });
  const { size } = least(points, (point) => Math.abs(point.x - at.x));
  const atSize = points.filter((point) => point.size === size);
  const shown = atSize
    .sort((a, b) => Math.abs(a.y - at.y) - Math.abs(b.y - at.y))
    .slice(0, MOST_TIP_ROWS)
    .sort((a, b) => a.y - b.y);
  return {
    heading: shown.length < atSize.length ? `${size}: the nearest ${shown.length} of ${atSize.length}` : size,
    rows: shown.map(({ curve, value, band }) => [`● ${curve.dataset.label}`, value, band, curve.classList[1]]),
    outline: shown.map(({ x, y }) => `M${x - 5} ${y}a5 5 0 0 0 10 0a5 5 0 0 0 -10 0`).join(""),
  };
}

function readMap(svg, at) {
  for (const column of svg.querySelectorAll(".column")) {
    const box = column.getBBox();
    if (at.x < box.x || at.x >= box.x + box.width) continue;
    const readings = readingsOf(column);
    const height = box.height / readings.length;
    const row = Math.floor((at.y - box.y) / height);
    const [size, verdict, oldTime, newTime, ratio, interval, remark] = readings[row] ?? [];
    if (!size) return null;
    return {
      heading: `${column.dataset.label} at ${size}: ${verdict}`,
      rows: [["old", oldTime, remark], ["new", newTime, remark], ["new / old", ratio, interval]],
      outline: `M${box.x} ${box.y + row * height}h${box.width}v${height}h${-box.width}z`,
    };
  }
  return null;
}

function hideTip() {
  tip.hidden = true;
  pointer.remove();
}

function showTip(event) {
  const svg = event.target.closest?.(".charts svg, .map svg");
  if (!svg) return hideTip();
  const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
  const reading = svg.closest(".map") ? readMap(svg, at) : readChart(svg, at);
  if (!reading) return hideTip();

  const cells = reading.rows.flatMap(([label, value, remark, style]) => [
    element("span", style ?? "", label),
    element("span", "value", value),
    element("small", "", remark),
  ]);
  tip.replaceChildren(element("b", "", reading.heading), element("div", "", ...cells));
  tip.hidden = false;
  const beside = (position, size, room) =>
    position + 16 + size < room ? position + 16 : Math.max(0, position - 16 - size);
  const { clientWidth, clientHeight } = document.documentElement;
  const x = beside(event.clientX, tip.offsetWidth, clientWidth);
  const y = beside(event.clientY, tip.offsetHeight, clientHeight);
  tip.style.transform = `translate(${x}px, ${y}px)`;
  pointer.setAttribute("d", reading.outline);
  if (pointer.parentNode !== svg) svg.append(pointer);
}

// A name means the same in every chart, so it is hidden or shown in all of them.
function toggle(key) {
  const shown = key.getAttribute("aria-pressed") === "false";
  for (const node of document.querySelectorAll(".key, .curve")) {
    if (node.dataset.label !== key.dataset.label) continue;
    if (node.matches(".key")) node.setAttribute("aria-pressed", shown);
    else node.classList.toggle("hidden", !shown);
  }
  highlight(key, shown);
}

function highlight(key, on) {
  const fadeOthers = on && key.getAttribute("aria-pressed") === "true";
  for (const curve of key.ownerSVGElement.querySelectorAll(".curve")) {
    curve.classList.toggle("faded", fadeOthers && curve.dataset.label !== key.dataset.label);
  }
}

function enableKey(key) {
  key.setAttribute("role", "button");
  key.setAttribute("tabindex", "0");
  key.setAttribute("aria-pressed", "true");
  key.addEventListener("click", () => toggle(key));
  key.addEventListener("pointerenter", () => highlight(key, true));
  key.addEventListener("pointerleave", () => highlight(key, false));
  key.addEventListener("blur", () => highlight(key, false));
  key.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    toggle(key);
  });
}

function fold(list) {
  const more = `Show ${list.querySelectorAll(".overflow").length} more`;
  const button = element("button", "", more);
  button.addEventListener("click", () => {
    button.textContent = list.classList.toggle("folded") ? more : "Show fewer";
  });
  list.classList.add("folded");
  list.after(button);
}

document.querySelectorAll(".key").forEach(enableKey);
new Set([...document.querySelectorAll(".overflow")].map((item) => item.closest("ul, table"))).forEach(fold);
document.addEventListener("pointermove", showTip);
document.addEventListener("pointerdown", showTip);
document.addEventListener("scroll", hideTip);
addEventListener("beforeprint", () => {
  for (const details of document.querySelectorAll("details:has(dl)")) details.open = true;
});
