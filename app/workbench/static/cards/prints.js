// One print, close up, beside the templates that fit it best, with the means to confirm or correct it.

import { counted, html, svg } from "../dom.js";
import { templatesOf } from "./deck.js";

const ADDED_RING_MM = 8;
const $ = (id) => document.getElementById(id);
const samePlace = (a, b) => a.x === b.x && a.y === b.y;

export const ellipse = ([x, y, major, minor, angle], attributes) =>
  svg("ellipse", { rx: major / 2, ry: minor / 2, transform: `translate(${x} ${y}) rotate(${(angle * 180) / Math.PI})`, ...attributes });

const toes = (print) => svg("path", { d: print.toes.map(([x, y]) => `M${print.x} ${print.y}L${x} ${y}`).join(""), stroke: print.colour });

export class Prints {
  chosen = null;
  #desk;

  constructor(desk) {
    this.#desk = desk;
    $("previous-print").onclick = () => this.#step(-1);
    $("next-print").onclick = () => this.#step(1);
    $("print-species").onchange = $("print-foot").onchange = () => this.#label();
    $("save-print").onclick = () => this.#save($("print-species").value, Boolean(this.chosen.review?.template));
    $("reject-print").onclick = () => this.#save("none", false);
    $("template").onclick = () => this.#save($("print-species").value, !this.chosen.review?.template);
  }

  get #all() { return this.#desk.card?.scan?.prints ?? []; }

  /** After a card is loaded. If it is the same card, the same print stays chosen. */
  update(sameCard) {
    const was = sameCard && this.chosen;
    const now = was && this.#all.find((print) => samePlace(print, was));
    this.chosen = now || this.#all[0] || null;
    const counts = new Map();
    for (const print of this.#all.filter(({ species }) => species !== "none")) counts.set(print.name, [...(counts.get(print.name) ?? []), print]);
    $("legend").replaceChildren(...[...counts].map(([name, prints]) => {
      const dot = html("i");
      dot.style.background = prints[0].colour;
      return html("span", {}, dot, `${name}: ${counted(prints.length, "print")}`);
    }));
  }

  chooseNear({ x, y }) {
    const reach = ({ ring }) => Math.hypot(ring[0] - x, ring[1] - y) / ring[2];
    const [nearest] = this.#all.filter((print) => reach(print) < 1.3).sort((a, b) => reach(a) - reach(b));
    this.chosen = nearest ?? this.chosen;
  }

  /** A print that the machine missed. It is kept only once it is saved. */
  addAt({ x, y }) {
    const species = this.chosen?.species ?? $("print-species").options[0].value;
    this.chosen = { x, y, species, foot: "", colour: "#1d6355", ring: [x, y, ADDED_RING_MM], toes: [], machine: null, review: null };
  }

  marks() {
    const ring = ({ ring: [cx, cy, r] }, attributes) => svg("circle", { cx, cy, r, ...attributes });
    const kind = (print) => (print.species === "none" ? "rejected" : print.review ? "reviewed" : "");
    const rings = this.#all.map((print) => ring(print, { class: `ring ${kind(print)}`, stroke: print.colour }));
    return this.chosen ? [ring(this.chosen, { class: "halo" }), ...rings] : rings;
  }

  async show() {
    const print = this.chosen;
    const { machine, review } = print;
    const place = this.#all.indexOf(print);
    $("print-number").textContent = place < 0 ? "A missed print" : `Print ${place + 1} of ${this.#all.length}`;
    $("print-says").textContent = review ? `${review.by}: ${[print.name, print.foot].filter(Boolean).join(", ")}`
      : machine ? `${machine.name}, ${machine.foot}, ${machine.sure_pct}% sure` : "Choose its species and foot, then save it.";
    this.#offer(this.#likeliest(print));
    $("template").setAttribute("aria-pressed", Boolean(review?.template));
    $("comparison").replaceChildren(this.#figure(print, [toes(print)], "This print", `in a ${Math.round(this.#side(print))} mm square`));
    const templates = machine ? await templatesOf(this.#desk.card, print) : [];
    if (print !== this.chosen) return;
    $("comparison").replaceChildren($("comparison").firstChild, ...templates.map((template) => {
      const pads = template.pads.map((pad) => ellipse(pad, { fill: template.colour, "fill-opacity": 0.4, stroke: template.colour }));
      const figure = this.#figure(print, pads, template.name, `${template.fit_pct}% · ${template.foot}`);
      figure.onclick = () => this.#offer(template);
      return figure;
    }));
  }

  /** Where a person has named the card's one species, its prints are most likely of that. */
  #likeliest(print) {
    const { review, sheet, verdict } = this.#desk.card;
    const named = (review || sheet) && [...$("print-species").options].some((option) => option.value === verdict);
    if (print.species === "none") return print.machine ?? print;
    return named && print.machine && !print.review ? { ...print, species: verdict } : print;
  }

  #offer({ species, foot }) {
    for (const [select, value] of [[$("print-species"), species], [$("print-foot"), foot]]) {
      select.value = value;
      if (select.selectedIndex < 0) select.selectedIndex = 0;
    }
    this.#label();
  }

  #label() {
    const { species, foot, machine, review } = this.chosen;
    const same = $("print-species").value === species && $("print-foot").value === foot;
    $("save-print").firstChild.textContent = !machine && !review ? "Save print" : same ? "Confirm print" : "Correct print";
    $("save-print").classList.toggle("primary", !same);
    $("reject-print").disabled = !machine && !review;
  }

  #side(print) { return 2.4 * print.ring[2]; }

  #figure(print, shapes, title, caption) {
    const { card: { scan }, image, viewer } = this.#desk;
    const side = this.#side(print);
    const [left, top] = [print.ring[0] - side / 2, print.ring[1] - side / 2];
    const pixels = image && svg("image", { href: image.src, width: scan.width, height: scan.height, preserveAspectRatio: "none" });
    const frame = svg("svg", { class: "close-up", viewBox: `${left} ${top} ${side} ${side}` }, pixels, svg("g", {}, shapes));
    frame.style.rotate = viewer.turned ? "-90deg" : "";
    return html("figure", {}, frame, html("figcaption", {}, html("b", {}, title), caption));
  }

  #step(by) {
    const all = this.#all;
    if (!all.length) return;
    this.chosen = all.at((all.indexOf(this.chosen) + by) % all.length);
    this.#desk.viewer.reveal(this.chosen);
    this.#desk.draw();
  }

  #save(species, template) {
    const { x, y } = this.chosen;
    const fields = { x, y, species, template, foot: $("print-foot").value };
    const marked = template && !this.chosen.review?.template;
    this.#desk.amend(`card/${this.#desk.card.id}/print`, fields, (before, after) => {
      if (after.verdict === "unidentified" && before.verdict !== after.verdict) return "No print is left, so the card is unidentified until you call it blank.";
      if (before.verdict !== after.verdict) return `Print saved. The card now counts as: ${after.verdict_name}.`;
      return marked ? "Print marked as a template. Promote it on the Run page." : "Print saved.";
    });
  }
}
