// Choosing files and folders, and sending them. A zone is an element with data-files.

import { post, send } from "./api.js";
import { counted } from "./dom.js";
import { hideProgress, showProgress } from "./messages.js";

const AT_ONCE = 3;
const chosen = new WeakMap();

/** A zone's files, as a Map from each one's path. */
export const filesOf = (zone) => chosen.get(zone) ?? new Map();

/** `files` holds [path, file] pairs. With none the zone is cleared. It is then sent a "files-chosen" event. */
export function choose(zone, files) {
  const many = "many" in zone.dataset;
  const all = many && files.length ? filesOf(zone) : new Map();
  for (const [path, file] of many ? files : files.slice(0, 1)) {
    // Scanners reuse names, so another file of the same name is kept too.
    const isOther = (earlier) => earlier && (earlier.size !== file.size || earlier.lastModified !== file.lastModified);
    let place = path;
    for (let copy = 2; isOther(all.get(place)); copy++) place = `(${copy})/${path}`;
    all.set(place, file);
  }
  chosen.set(zone, all);
  const tops = [...new Set([...all.keys()].map((path) => path.split("/")[0]))];
  const names = tops.slice(0, 3).join(", ") + (tops.length > 3 ? "…" : "");
  zone.querySelector(".chosen b").textContent = many ? `${counted(all.size, "file")}: ${names}` : names;
  zone.querySelector(".chosen").hidden = !all.size;
  zone.dispatchEvent(new Event("files-chosen", { bubbles: true }));
}

/** Send the zones' files, and return the name of the upload; or nothing, if there are none. */
export async function upload(zones) {
  const waiting = zones.flatMap((zone) => [...filesOf(zone)].map(([path, file]) => [`${zone.dataset.files}/${path}`, file]));
  if (!waiting.length) return undefined;
  const sizes = waiting.map(([, file]) => file.size);
  const announced = { files: sizes.length, size: sizes.reduce((a, b) => a + b), largest: sizes.reduce((a, b) => Math.max(a, b)) };
  const { upload: name } = await post("/api/uploads", announced);
  let done = 0;
  let failure;
  const stop = () => (failure = new Error("Stopped. Nothing was added."));
  const sendSome = async () => {
    while (waiting.length && !failure) {
      showProgress({ title: "Copying", label: "Files", done, total: sizes.length }, stop);
      const [path, file] = waiting.pop();
      await send(`/api/uploads/${name}?name=${encodeURIComponent(path)}`, { method: "PUT", body: file }).catch((error) => (failure = error));
      done++;
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, sendSome));
  hideProgress();
  if (!failure) return name;
  await send(`/api/uploads/${name}`, { method: "DELETE" }).catch(() => {});
  throw failure;
}

async function filesUnder(entry) {
  if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise((...ends) => entry.file(...ends))]];
  const reader = entry.createReader();
  const found = [];
  for (let some; (some = await new Promise((...ends) => reader.readEntries(...ends))).length;) found.push(...some);
  return (await Promise.all(found.map(filesUnder))).flat();
}

export function watchZones() {
  const zoneOf = (event) => event.target.closest?.("[data-files]");
  const take = (input) => {
    if (!input.matches("[data-files] [type=file]") || !input.files.length) return;
    choose(input.closest("[data-files]"), [...input.files].map((file) => [file.webkitRelativePath || file.name, file]));
    input.value = "";
  };
  document.querySelectorAll("input").forEach(take); // Chosen before this script came.
  document.addEventListener("change", ({ target }) => take(target));
  document.addEventListener("click", (event) => event.target.closest(".chosen button") && choose(zoneOf(event), []));
  document.addEventListener("dragleave", (event) => zoneOf(event)?.classList.remove("over"));
  document.addEventListener("dragover", (event) => {
    event.preventDefault(); // A file dropped beside a zone would otherwise take the page's place.
    zoneOf(event)?.classList.add("over");
  });
  document.addEventListener("drop", async (event) => {
    event.preventDefault();
    const zone = zoneOf(event);
    const entries = [...event.dataTransfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
    zone?.classList.remove("over");
    if (zone && entries.length) choose(zone, (await Promise.all(entries.map(filesUnder))).flat());
  });
}
