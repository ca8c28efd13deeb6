// Pointing at a grid's plan, and drawing over it. The server draws the plan itself, and gives its scale.

import { svg } from "../dom.js";

const plan = () => document.querySelector("#map .plan");

function frame() {
  const { left, top, leftM, topM, scale } = plan().dataset;
  return [left, top, leftM, topM, scale].map(Number);
}

function toPicture([xM, yM]) {
  const [left, top, leftM, topM, scale] = frame();
  return [left + (xM - leftM) * scale, top + (topM - yM) * scale];
}

/** The place of a click, in metres. A click on a numbered spot means that spot. */
export function placeOf(event) {
  const spot = event.target.closest("[data-x-m]");
  if (spot) return [Number(spot.dataset.xM), Number(spot.dataset.yM)];
  const [left, top, leftM, topM, scale] = frame();
  const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(plan().getScreenCTM().inverse());
  return [leftM + (x - left) / scale, topM - (y - top) / scale];
}

/** Cross-hairs on the hole about to be recorded; with no place, none. */
export function markHole(place) {
  plan()?.querySelector(".pending")?.remove();
  if (!place || !plan()) return;
  const d = "M-22 0h10M22 0h-10M0 -22v10M0 22v-10M-14 0a14 14 0 1 0 28 0a14 14 0 1 0 -28 0";
  plan().append(svg("path", { class: "pending", d, transform: `translate(${toPicture(place)})` }));
}

export function markLine(ends) {
  plan()?.querySelector(".chosen-line")?.remove();
  if (!ends || !plan()) return;
  const [start, end] = ends.map(toPicture);
  const dot = svg("circle", { cx: start[0], cy: start[1], r: 3 });
  plan().querySelector(".lines").after(svg("g", { class: "chosen-line" }, svg("path", { d: `M${start}L${end}` }), dot));
}
