// One grid's page: its map, its holes and its lines. The server renders the parts, with users' text escaped.

import { get, post } from "../api.js";
import { html } from "../dom.js";
import { refresh } from "../live.js";
import { toast } from "../messages.js";
import { markHole, markLine, placeOf } from "./plan.js";

const FOOT_M = 0.3048;
const byId = (id) => document.getElementById(id);
const [species, method, units] = ["species", "method", "units"].map((name) => document.querySelector(`#view [name=${name}]`));
const [digForm, lineForm, layer, lineChoice] = ["dig", "add-line", "layer", "line"].map(byId);
const api = `/radar/api/grids/${byId("grid").dataset.id}`;

const drawn = new Map();
let shown = { lines: [], depths: [] };
let suggested = "";
let unitM = 1;

const inUnits = (metres) => (metres / unitM).toFixed(2);
const query = (more) => new URLSearchParams({ method: method.value, units: units.value, ...more });
const chosenLine = () => shown.lines.find((line) => line.id === lineChoice.value);
const holePlace = () => [digForm.x, digForm.y].map((input) => input.valueAsNumber * unitM);

/** A part that has not changed is left alone, or a press that had begun on it would be lost. */
function fill(id, markup) {
  if (drawn.get(id) !== markup) byId(id).innerHTML = markup;
  drawn.set(id, markup);
}

/** Runs one at a time, and once more at the end if it was asked for meanwhile, so a dragged slider cannot pile up. */
function oneAtATime(draw) {
  let [busy, again] = [false, false];
  return async () => {
    again = true;
    if (busy) return;
    busy = true;
    try {
      while (again) { again = false; await draw(); }
    } finally {
      busy = false;
    }
  };
}

const drawMap = oneAtATime(async () => {
  try {
    shown = await get(`${api}/map?${query({ layer: layer.value })}`);
  } catch (error) {
    // An old map must not pass for the current one.
    drawn.clear();
    byId("map").replaceChildren(html("p", { class: "waiting" }, error.message));
    return byId("findings").replaceChildren();
  }
  for (const [id, part] of [["map", "plan"], ["findings", "findings"], ["layout", "layout"]]) fill(id, shown[part]);
  layer.max = shown.depths.length;
  byId("depth").value = layer.value > 0 ? `${inUnits(shown.depths[layer.value - 1])} ${units.value}` : "all";
  listLines();
  suggestLine();
  showHole();
});

const drawLine = oneAtATime(async () => {
  const line = chosenLine();
  if (!line) return;
  markLine(!line.withdrawn && line.ends);
  byId("withdraw").textContent = line.withdrawn ? "Restore" : "Withdraw";
  byId("withdraw").disabled = shown.lines.every((other) => other.withdrawn || other === line) && !line.withdrawn;
  const { bscan, judge } = await get(`${api}/lines/${line.id}?${query({ worms: byId("worms").checked })}`);
  fill("bscan", bscan);
  byId("judged").hidden = !bscan;
  byId("judged").firstElementChild.textContent = judge;
});

const drawAll = () => drawMap().then(drawLine);

function listLines() {
  const chosen = lineChoice.value || shown.nearest;
  let number = 0;
  const name = (line) => (line.withdrawn ? `${line.file} (withdrawn)` : `${++number}. ${line.file}`);
  lineChoice.replaceChildren(...shown.lines.map((line) => html("option", { value: line.id, selected: line.id === chosen }, name(line))));
  markLine(!chosenLine().withdrawn && chosenLine().ends);
}

/** The suggestion never overwrites ends that someone has typed. */
function suggestLine() {
  const inputs = [lineForm.x0, lineForm.y0, lineForm.x1, lineForm.y1];
  const typed = () => inputs.map((input) => input.value).join("");
  if (typed() !== suggested) return;
  shown.next.flat().forEach((metres, k) => (inputs[k].value = inUnits(metres)));
  suggested = typed();
}

function showHole() {
  markHole(holePlace().every(Number.isFinite) && holePlace());
}

function pointAt(event) {
  [digForm.x.value, digForm.y.value] = placeOf(event).map(inUnits);
  showHole();
}

/** Send a decision. The page then hears that the archive changed, and draws itself again. */
async function decide(url, fields) {
  const reply = await post(url, fields);
  await refresh();
  return reply;
}

const setWithdrawn = (id, withdrawn) => decide(`/radar/api/records/${id}/withdrawn`, { withdrawn });

async function dig(found) {
  if (!digForm.reportValidity()) return;
  const [x_m, y_m] = holePlace();
  const { id, was } = await post(`${api}/digs`, { x_m, y_m, found });
  digForm.reset();
  const undo = () => (was ? decide(`${api}/digs`, { x_m, y_m, found: was }) : setWithdrawn(id, true));
  toast(found === "nest" ? "Nest recorded." : "Empty hole recorded.", { action: { label: "Undo", run: undo } });
  await drawMap();
  await refresh();
}

function useUnits() {
  const before = unitM;
  const untouched = [lineForm.x0, lineForm.y0, lineForm.x1, lineForm.y1].map((input) => input.value).join("") === suggested;
  unitM = units.value === "ft" ? FOOT_M : 1;
  for (const input of document.querySelectorAll("input[type=number]")) {
    if (input.value) input.value = inUnits(input.valueAsNumber * before);
  }
  if (untouched) forgetEnds();
  for (const label of document.querySelectorAll(".unit")) label.textContent = units.value;
  lineForm.units.value = units.value;
  localStorage.setItem("units", units.value);
}

function forgetEnds() {
  for (const input of lineForm.querySelectorAll("[type=number]")) input.value = suggested = "";
}

function stepLine(step) {
  lineChoice.selectedIndex = (lineChoice.selectedIndex + step + lineChoice.length) % lineChoice.length;
  drawLine();
}

byId("map").addEventListener("click", (event) => event.target.closest(".plan") && pointAt(event));
byId("findings").addEventListener("click", (event) => {
  const { xM, record, withdrawn } = event.target.dataset;
  if (xM) pointAt(event);
  if (record) setWithdrawn(record, withdrawn === undefined);
});
digForm.addEventListener("input", showHole);
digForm.addEventListener("click", ({ target }) => target.matches("button") && dig(target.value));
layer.addEventListener("input", drawMap);
method.addEventListener("change", drawAll);
units.addEventListener("change", () => { useUnits(); drawAll(); });
species.addEventListener("change", () => decide(`${api}/species`, { species: species.value }));
lineChoice.addEventListener("change", drawLine);
lineForm.addEventListener("posted", () => { forgetEnds(); drawMap(); });
byId("worms").addEventListener("change", drawLine);
byId("earlier").addEventListener("click", () => stepLine(-1));
byId("later").addEventListener("click", () => stepLine(1));
byId("reverse").addEventListener("click", () => decide(`/radar/api/lines/${lineChoice.value}/reverse`));
byId("withdraw").addEventListener("click", () => setWithdrawn(lineChoice.value, !chosenLine().withdrawn));
document.addEventListener("archive-changed", drawAll);

units.value = localStorage.getItem("units") ?? "m";
useUnits();
drawAll();
