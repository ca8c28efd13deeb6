// Keeping a page true to the archive, and following jobs, whoever started them.

import { get, post, send } from "./api.js";
import { hideProgress, showOutcome, showProgress } from "./messages.js";

const POLL_MS = 1500;
const JOB_POLL_MS = 150;
const followed = new Map();
let version = Number(document.body.dataset.version);
let refreshes = 0;

const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));

/** Fetch this page again and swap in its live parts, then send the document an "archive-changed" event. */
export async function refresh() {
  const mine = ++refreshes;
  const response = await send(location.href, { headers: { Accept: "text/html" } });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (mine !== refreshes) return;
  if (page.body.className !== document.body.className) return location.reload(); // It has become another page.
  version = Number(page.body.dataset.version);
  for (const part of document.querySelectorAll("[data-live]")) {
    const fresh = page.getElementById(part.id);
    if (fresh && !fresh.isEqualNode(part)) part.replaceWith(fresh);
  }
  document.dispatchEvent(new Event("archive-changed"));
}

/** Show a job's progress and then its outcome, which is returned. */
export function follow(number) {
  if (!followed.has(number)) followed.set(number, watch(`/api/jobs/${number}`));
  return followed.get(number);
}

async function watch(url) {
  let job;
  try {
    while (!(job = await get(url)).outcome) {
      showProgress(job, () => post(`${url}/stop`));
      await pause(JOB_POLL_MS);
    }
    await refresh().catch(() => {}); // The outcome matters more.
  } finally {
    hideProgress();
  }
  showOutcome(job.outcome);
  return job.outcome;
}

export async function keepLive() {
  for (;; await pause(POLL_MS)) {
    if (document.hidden) continue;
    try {
      const state = await get("/api/state");
      if (state.job) await follow(state.job);
      else if (state.version !== version) await refresh();
    } catch {
      // The server may be restarting. Anything that the user tries meanwhile says so.
    }
  }
}
