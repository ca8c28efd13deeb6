// What the user is told: a passing toast, a lasting outcome, and the progress of long work.

import { counted, html } from "./dom.js";

let fading;

/** `action` is a button: { label, run }. */
export function toast(message, { failed = false, action } = {}) {
  const box = document.getElementById("toast");
  const run = () => { box.hidden = true; action.run(); };
  box.replaceChildren(html("span", {}, message), action ? html("button", { class: "quiet", onclick: run }, action.label) : "");
  box.classList.toggle("failed", failed);
  box.hidden = false;
  clearTimeout(fading);
  fading = setTimeout(() => (box.hidden = true), failed ? 12000 : 5000);
}

export function showOutcome({ message, notes = [], refused = [], link, download, failed }) {
  const box = document.getElementById("outcome");
  if (download) {
    html("a", { href: download, download: true }).click();
    return toast(message);
  }
  const tone = failed ? "alert" : refused.length || notes.length ? "caution" : "";
  box.replaceChildren(html("section", { class: `callout ${tone}` },
    html("p", {}, html("b", {}, message)),
    notes.length > 0 && html("ul", {}, notes.map((note) => html("li", {}, note))),
    refused.length > 0 && html("p", {}, `${counted(refused.length, "input")} could not be used:`),
    refused.length > 0 && html("ul", {}, refused.map(([file, cause]) => html("li", {}, html("b", {}, file), `: ${cause}`))),
    link && html("p", {}, html("a", { class: "button primary", href: link[1] }, link[0])),
    html("button", { class: "quiet", "aria-label": "Dismiss", onclick: clearOutcome }, "×"),
  ));
  scrollTo({ top: 0 });
}

export const clearOutcome = () => document.getElementById("outcome").replaceChildren();

/** With no total the bar only shows that work goes on. */
export function showProgress({ title, label, done, total }, stop) {
  const box = document.getElementById("progress");
  const [heading, words, bar, button] = box.children;
  heading.textContent = title;
  words.textContent = total ? `${label}: ${done.toLocaleString("en")} of ${total.toLocaleString("en")}` : label;
  if (total) bar.value = done / total;
  else bar.removeAttribute("value");
  button.onclick = stop;
  box.hidden = false;
}

export const hideProgress = () => (document.getElementById("progress").hidden = true);
