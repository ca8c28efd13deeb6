// Changing the ink tolerance on part of a card, and seeing what is then found.

import { get } from "../api.js";
import { counted, svg } from "../dom.js";
import { ellipse } from "./prints.js";

const SMALLEST_MM = 2;
const CORNERS = ["x0_mm", "y0_mm", "x1_mm", "y1_mm"];
const $ = (id) => document.getElementById(id);
const sameBox = (a, b) => CORNERS.every((corner) => a[corner] === b[corner]);

export class Areas {
  #desk;
  #chosen = null;
  #blobs = [];

  constructor(desk) {
    this.#desk = desk;
    $("sensitivity").oninput = () => this.#saySensitivity();
    $("sensitivity").onchange = () => this.#chosen && this.#save();
    $("whole-area").onclick = () => this.drag(...desk.viewer.inView, true);
    $("remove-area").onclick = () => desk.amend(`area/${this.#saved.adjustment_id}/remove`, {}, () => "Area removed.");
  }

  get #all() { return this.#desk.card?.scan?.areas ?? []; }
  get #saved() { return this.#chosen && this.#all.find((area) => sameBox(area, this.#chosen)); }
  get #sensitivity() { return 2 ** Number($("sensitivity").value); }

  /** After a card is loaded, or this tool is taken up. */
  async update() {
    const { card } = this.#desk;
    this.#choose(this.#saved ?? this.#all.at(-1));
    const { blobs } = await get(`/cards/api/card/${card.id}/ink`);
    if (card !== this.#desk.card) return;
    this.#blobs = blobs;
    this.#desk.draw();
  }

  close() { [this.#chosen, this.#blobs] = [null, []]; }

  chooseAt({ x, y }) {
    this.#choose(this.#all.findLast((area) => area.x0_mm <= x && x <= area.x1_mm && area.y0_mm <= y && y <= area.y1_mm));
  }

  drag(from, to, ended) {
    const [[x0_mm, x1_mm], [y0_mm, y1_mm]] = ["x", "y"].map((axis) => [from[axis], to[axis]].sort((a, b) => a - b));
    this.#chosen = { x0_mm, y0_mm, x1_mm, y1_mm };
    if (ended && Math.min(x1_mm - x0_mm, y1_mm - y0_mm) < SMALLEST_MM) this.#chosen = null;
    else if (ended) this.#save();
    this.#desk.draw();
  }

  marks() {
    const box = (area, kind) =>
      svg("rect", { class: kind, x: area.x0_mm, y: area.y0_mm, width: area.x1_mm - area.x0_mm, height: area.y1_mm - area.y0_mm });
    return [
      ...this.#blobs.map((blob) => ellipse(blob, { class: "ink" })),
      ...this.#all.map((area) => box(area, "area")),
      ...(this.#chosen ? [box(this.#chosen, "area chosen")] : []),
    ];
  }

  show() {
    const found = `Blue marks what is taken for ink: ${counted(this.#blobs.length, "mark")}, in ${counted(this.#desk.card.scan.prints.length, "print")}.`;
    $("area-says").textContent = `${this.#saved ? "Move the slider, and the card is read again." : "Drag a box over the faint area."} ${found}`;
    $("remove-area").disabled = !this.#saved;
    this.#saySensitivity();
  }

  #choose(area) {
    this.#chosen = area ?? null;
    if (area) $("sensitivity").value = Math.log2(area.sensitivity);
  }

  #saySensitivity() { $("sensitivity-says").value = `× ${this.#sensitivity.toFixed(2)}`; }

  #save() {
    this.#desk.amend(`card/${this.#desk.card.id}/area`, { ...this.#chosen, sensitivity: this.#sensitivity }, (before, after) =>
      `Read again: ${after.machine}, from ${counted(after.scan.prints.length, "print")} (before, ${before.scan.prints.length}).`);
  }
}
