// What every page does. A form with data-post is sent as JSON, after its files, and its outcome is shown.

import { post } from "./api.js";
import { follow, keepLive, refresh } from "./live.js";
import { clearOutcome, showOutcome, toast } from "./messages.js";
import { choose, filesOf, upload, watchZones } from "./uploads.js";

function fieldsOf(form, submitter) {
  const fields = submitter?.name ? { [submitter.name]: submitter.value } : {};
  for (const input of form.querySelectorAll("input[name]:not([type=file]), select[name], textarea[name]")) {
    if (input.type === "checkbox") fields[input.name] = input.checked;
    else if (input.type !== "radio" || input.checked) fields[input.name] = input.value;
  }
  return fields;
}

async function submit(form, submitter) {
  const zones = [...form.querySelectorAll("[data-files]")];
  const empty = zones.find((zone) => "required" in zone.dataset && !filesOf(zone).size);
  if (empty) throw new Error(`Choose the ${empty.getAttribute("aria-label").toLowerCase()} first.`);
  const reply = await post(form.dataset.post, { ...fieldsOf(form, submitter), upload: await upload(zones) });
  if (!reply.job) await refresh();
  if (reply.outcome) showOutcome(reply.outcome);
  const outcome = reply.job ? await follow(reply.job) : reply.outcome;
  if (outcome?.failed) return;
  // Files stay chosen after a refusal, which another try with a resolution or a mended sheet may put right.
  if (!outcome?.refused.length) zones.forEach((zone) => choose(zone, []));
  form.dispatchEvent(new CustomEvent("posted", { bubbles: true, detail: reply }));
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.dataset.post) return;
  event.preventDefault();
  clearOutcome();
  form.inert = true;
  await submit(form, event.submitter).catch((error) => showOutcome({ message: error.message, failed: true }));
  form.inert = false;
});

addEventListener("unhandledrejection", (event) => toast(event.reason.message, { failed: true }));

const reviewer = document.getElementById("reviewer");
reviewer.value = localStorage.getItem("reviewer") ?? "";
reviewer.addEventListener("input", () => localStorage.setItem("reviewer", reviewer.value));
reviewer.addEventListener("keydown", (event) => event.key === "Enter" && reviewer.blur());

const address = new URL(location);
if (address.searchParams.has("token")) {
  address.searchParams.delete("token");
  history.replaceState(null, "", address);
}

// This event waits for the page's own scripts too.
addEventListener("DOMContentLoaded", () => delete document.body.dataset.loading);

watchZones();
keepLive();
