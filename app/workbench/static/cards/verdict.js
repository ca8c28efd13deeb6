// What is said of the card and why it is in doubt, and the reviewer's own verdict.

import { html } from "../dom.js";

const $ = (id) => document.getElementById(id);
const when = (time) => new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

export class Verdict {
  #desk;

  constructor(desk) {
    this.#desk = desk;
    $("choices").addEventListener("click", (event) => {
      const button = event.target.closest("button");
      if (button?.dataset.also) {
        button.ariaPressed = button.ariaPressed !== "true";
        return this.#label();
      }
      // The second half of a double click would land on the next card.
      if (!button || event.detail > 1) return;
      const { verdict, name } = button.dataset.verdict ? button.dataset : this.#proposed;
      if (!verdict) return $("next").click();
      desk.judge({ verdict, note: $("note").value }, name ?? verdict);
    });
    $("other").oninput = () => this.#label();
  }

  show(sameCard) {
    const { card } = this.#desk;
    const { review } = card;
    if (!sameCard) {
      for (const button of this.#several) button.ariaPressed = false;
      [$("other").value, $("note").value] = ["", review?.note ?? ""];
    }
    const [tone, words] = card.alert ? ["alert", "Alert"] : card.queued ? ["caution", "In doubt"]
      : ["", review ? "Reviewed" : card.reference ? "Reference card" : "No doubt"];
    const machine = card.sure_pct === null ? card.machine : `${card.machine}, ${card.sure_pct}% sure`;
    const takeBack = () => this.#desk.amend(`card/${card.id}/take-back`, {}, () => "Review taken back.");
    $("says").replaceChildren(html("div", {},
      html("span", { class: `badge ${tone}` }, words),
      html("h2", {}, card.verdict_name),
      review && html("p", { class: "note" }, `${review.by}, ${when(review.time)}`, review.note && `: ${review.note}`, " ",
        html("button", { class: "quiet", onclick: takeBack }, "Take back")),
      card.sheet && html("p", { class: "note" }, `The sheet says: ${card.sheet}.`),
      html("p", { class: "note" }, review || card.sheet ? `The machine read: ${machine}.` : card.sure_pct !== null && `The machine is ${card.sure_pct}% sure.`),
      card.reasons.map((reason) => html("p", {}, `${reason.replace(/\.$/, "")}.`)),
    ));
    this.#label();
  }

  get #several() { return [...document.querySelectorAll("[data-also][aria-pressed=true]")]; }

  /** What Enter would record: the species chosen or written, or else the verdict that stands. */
  get #proposed() {
    const written = $("other").value.trim();
    const chosen = [...this.#several.map((button) => button.previousElementSibling.dataset), ...(written ? [{ verdict: written, name: written }] : [])];
    const joined = (field, by) => chosen.map((each) => each[field]).join(by);
    if (chosen.length) return { verdict: joined("verdict", ";"), name: joined("name", " and "), words: `Save: ${joined("name", " and ")}` };
    const { verdict, verdict_name: name, scan } = this.#desk.card;
    // A review would outrank the scan that has yet to come.
    return !scan && verdict === "unreadable" ? { words: "Leave it for a new scan" } : { verdict, name, words: `Confirm: ${name}` };
  }

  #label() { $("confirm").firstChild.textContent = this.#proposed.words; }
}
