// The review page: one card at a time. Nothing is shown as decided until the server says that it is on disk.

import { post } from "../api.js";
import { counted } from "../dom.js";
import { toast } from "../messages.js";
import { Areas } from "./areas.js";
import { Deck, pictureAt } from "./deck.js";
import { listenToKeys } from "./keys.js";
import { Prints } from "./prints.js";
import { Verdict } from "./verdict.js";
import { Viewer } from "./viewer.js";

const $ = (id) => document.getElementById(id);

class Desk {
  card = null;
  image = null;
  viewer = new Viewer($("stage"), $("picture"), $("overlay").firstElementChild);
  #deck = new Deck(new URLSearchParams(location.search));
  #prints = new Prints(this);
  #areas = new Areas(this);
  #verdict = new Verdict(this);
  #tool = null;
  #undoings = [];
  #work = Promise.resolve();

  constructor() {
    const move = (way) => () => this.#inTurn(async () => this.#arrive(await this.#deck[way]()));
    [$("next").onclick, $("previous").onclick, $("again").onclick] = ["next", "previous", "startAgain"].map(move);
    $("undo").onclick = () => this.#undo();
    $("undo").disabled = true;
    $("help").onclick = () => $("keys").showModal();
    $("zoom-in").onclick = () => this.viewer.zoom(1.6);
    $("zoom-out").onclick = () => this.viewer.zoom(1 / 1.6);
    $("fit").onclick = () => this.viewer.fit();
    $("hide-marks").onclick = () => ($("hide-marks").ariaPressed = $("desk").classList.toggle("bare"));
    for (const tool of ["add-print", "faint-area"]) $(tool).onclick = () => this.#takeUp(this.#tool === tool ? null : tool);
    $("close-area").onclick = () => this.#takeUp(null);
    this.viewer.onTap = (at) => this.#tapped(at);
    document.addEventListener("archive-changed", () => this.#catchUp());
    listenToKeys(this.viewer);
    move("next")();
  }

  /** Record a verdict on the card that is on show, and go on to the next. */
  judge(fields, name) {
    const { card } = this;
    this.#inTurn(async () => {
      if (this.card?.id !== card.id) return; // A second press, made before the next card could be seen.
      await this.#record(card, `card/${card.id}/verdict`, fields);
      this.#say(`${card.name}: ${name}. Saved.`);
      await this.#arrive(await this.#deck.next());
    });
  }

  /** Record a decision, and stay on the card. `describe` is given the card before and after. */
  amend(path, fields, describe) {
    const { card } = this;
    this.#inTurn(async () => {
      await this.#record(card, path, fields);
      await this.#show(await this.#deck.goTo(card.id));
      this.#say(describe(card, this.card));
    });
  }

  draw() {
    const adjusting = this.#tool === "faint-area";
    const hint = adjusting ? "" : this.#tool ? "Tap the central pad of the print that was missed."
      : this.#prints.chosen ? "" : this.card.scan ? "No print was matched. If you can see one, try “Faint area” or “Missed print”." : " ";
    $("overlay").firstElementChild.replaceChildren(...this.#areas.marks(), ...this.#prints.marks());
    [$("hint").hidden, $("area").hidden, $("print").hidden] = [!hint, !adjusting, Boolean(hint) || adjusting];
    $("hint").textContent = hint;
    if (adjusting) this.#areas.show();
    else if (!hint) this.#prints.show();
  }

  #inTurn(step) {
    this.#work = this.#work.then(step).catch((error) => toast(error.message, { failed: true }));
  }

  async #record(card, path, fields) {
    const { undo } = await post(`/cards/api/${path}`, fields);
    this.#undoings.push({ undo, card });
    this.#deck.decided(card.id);
    $("undo").disabled = false;
  }

  #say(message) { toast(message, { action: { label: "Undo", run: () => this.#undo() } }); }

  #undo() {
    this.#inTurn(async () => {
      const last = this.#undoings.pop();
      $("undo").disabled = !this.#undoings.length;
      if (!last) return;
      await post("/cards/api/undo", { undo: last.undo });
      await this.#arrive(await this.#deck.goTo(last.card.id));
      toast(`Undone on ${last.card.name}.`);
    });
  }

  async #arrive(card) {
    await this.#show(card);
    this.#lookAhead();
  }

  #lookAhead() { this.#deck.lookAhead().then(() => this.#count(), () => {}); }

  /** The archive has changed, here or elsewhere. No key waits for this. */
  async #catchUp() {
    const shown = this.card;
    this.#lookAhead();
    const card = shown && await this.#deck.reload();
    this.#inTurn(() => shown && this.card === shown && card?.id === shown.id && JSON.stringify(card) !== JSON.stringify(shown) && this.#show(card));
  }

  async #show(card) {
    let lacking = "There is no scan of this card.";
    const image = card?.scan && await pictureAt(card.scan.picture).catch((error) => void (lacking = error.message));
    const same = Boolean(card) && card.id === this.card?.id;
    const samePicture = same && card.scan?.picture === this.card.scan?.picture && card.scan?.width === this.card.scan?.width;
    [this.card, this.image] = [card ?? null, image];
    $("desk").dataset.card = card?.id ?? "";
    [$("card-name").textContent, $("card-place").textContent] = [card?.name ?? "", card?.place ?? ""];
    [$("previous").disabled, $("next").disabled, $("finished").hidden] = [this.#deck.atStart, !card, Boolean(card)];
    this.#count();
    if (!card) return;
    [$("no-picture").hidden, $("no-picture").textContent] = [Boolean(image), lacking];
    for (const tool of $("tools").querySelectorAll("button")) tool.disabled = !image;
    if (!samePicture) this.viewer.show(image, card.scan);
    this.#verdict.show(same);
    this.#prints.update(same);
    this.#takeUp(same && image ? this.#tool : null);
  }

  #count() {
    const { total, isQueue } = this.#deck;
    $("left").textContent = isQueue ? `${total.toLocaleString("en")} to review` : counted(total, "card");
    const [heading, words] = !isQueue ? ["That was the last card", "Every decision is saved."]
      : total ? ["The end of the queue", `You passed over ${counted(total, "card")}.`]
      : ["Nothing left to review", "Every decision is saved, and counted in the tallies."];
    [$("finished").children[0].textContent, $("finished").children[1].textContent] = [heading, words];
    $("again").hidden = !total;
  }

  #takeUp(tool) {
    this.#tool = tool;
    for (const id of ["add-print", "faint-area"]) $(id).ariaPressed = id === tool;
    $("stage").classList.toggle("marking", Boolean(tool));
    this.viewer.onBox = tool === "faint-area" ? (...box) => this.#areas.drag(...box) : null;
    if (tool === "faint-area") this.#areas.update();
    else this.#areas.close();
    this.draw();
  }

  #tapped(at) {
    if (!this.image) return;
    if (this.#tool === "add-print") {
      this.#prints.addAt(at);
      return this.#takeUp(null);
    }
    if (this.#tool) this.#areas.chooseAt(at);
    else this.#prints.chooseNear(at);
    this.draw();
  }
}

new Desk();
