// The cards to go through. The next few are fetched ahead, so that each appears at once.

import { get } from "../api.js";

const AHEAD = 3;
const LISTED_AHEAD = 50;
const MOST_KEPT = 8;
const PAUSE_MS = 200;

/** Remembers the last few answers of an async function, but no failure. */
function keeping(load, most) {
  const kept = new Map();
  return (key) => {
    const answer = kept.get(key) ?? load(key);
    answer.catch(() => kept.delete(key));
    kept.delete(key);
    kept.set(key, answer);
    if (kept.size > most) kept.delete(kept.keys().next().value);
    return answer;
  };
}

export const pictureAt = keeping((address) => new Promise((loaded, failed) => {
  const image = Object.assign(new Image(), { src: address, alt: "The card's scan" });
  image.onload = () => image.decode().catch(() => {}).then(() => loaded(image));
  image.onerror = () => failed(new Error("This scan cannot be read from the archive. Run “ichnos verify” on it."));
}), MOST_KEPT);

const templatesAt = keeping(get, 200);

export async function templatesOf({ id, scan }, { x, y }) {
  const inputs = [scan.library, scan.picture, ...scan.areas.map((area) => area.time)];
  return (await templatesAt(`/cards/api/card/${id}/templates?${new URLSearchParams({ x, y, inputs })}`)).templates;
}

export class Deck {
  /** How many cards pass the filters. */
  total = 0;
  #filters;
  #trail = [];
  #place = -1;
  #listed = [];
  #fetched = new Map();
  #decided = new Set();
  #looks = 0;

  /** `filters` are those of the page's address. Its `card`, if any, comes first. */
  constructor(filters) {
    this.#filters = filters;
    if (filters.has("card")) this.#trail.push(filters.get("card"));
  }

  get isQueue() { return (this.#filters.get("show") ?? "queue") === "queue"; }
  get current() { return this.#trail[this.#place]; }
  get atStart() { return this.#place <= 0; }

  /** Each returns the card that is then current, or nothing at the end. */
  async next() {
    if (!this.#coming.length) await this.#list();
    this.#trail[this.#place + 1] ??= this.#coming[0];
    if (this.#trail.at(-1) === undefined) this.#trail.pop();
    this.#place = Math.min(this.#place + 1, this.#trail.length);
    return this.current && this.#fetch(this.current);
  }

  async previous() {
    this.#place = Math.max(this.#place - 1, 0);
    return this.reload();
  }

  async goTo(id) {
    this.#place = this.#trail.indexOf(id);
    return this.reload();
  }

  async startAgain() {
    [this.#trail, this.#place, this.#listed] = [[], -1, []];
    this.#filters.delete("card");
    return this.next();
  }

  async reload() {
    return this.current && get(`/cards/api/card/${this.current}`);
  }

  decided(id) {
    this.#decided.add(id);
    this.#fetched.delete(id);
  }

  /**
   * Fetch the coming cards. A decision can change what matters most, so the list is then fetched again, and they with
   * it. That takes a new tally, which waits until the reviewer pauses.
   */
  async lookAhead() {
    const look = ++this.#looks;
    await this.#fetchAhead(look);
    await new Promise((resume) => setTimeout(resume, PAUSE_MS));
    if (look !== this.#looks) return;
    await this.#list();
    await this.#fetchAhead(look, { again: true });
  }

  async #fetchAhead(look, { again = false } = {}) {
    const coming = this.#coming.slice(0, AHEAD);
    for (const id of this.#fetched.keys()) if (!coming.includes(id)) this.#fetched.delete(id);
    for (const id of coming) {
      if (look !== this.#looks) return;
      try {
        if (again) this.#fetched.set(id, await get(`/cards/api/card/${id}`));
        const card = await this.#fetch(id);
        const first = card.scan?.prints.find((print) => print.machine);
        await Promise.all([card.scan && pictureAt(card.scan.picture), first && templatesOf(card, first)]);
      } catch {
        this.#fetched.delete(id); // The failure is shown if the reviewer comes to this card.
      }
    }
  }

  /** For a card that has not been decided here, the last tally will do. */
  #fetch(id) {
    if (!this.#fetched.has(id)) this.#fetched.set(id, get(`/cards/api/card/${id}${this.#decided.has(id) ? "" : "?recent"}`));
    return this.#fetched.get(id);
  }

  get #coming() {
    const seen = new Set(this.#trail);
    return [...this.#trail.slice(this.#place + 1), ...this.#listed.filter((id) => !seen.has(id))];
  }

  async #list() {
    const asked = new URLSearchParams(this.#filters);
    asked.set("most", this.#trail.length + LISTED_AHEAD);
    ({ cards: this.#listed, total: this.total } = await get(`/cards/api/list?${asked}`));
  }
}
