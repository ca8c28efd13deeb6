// The small conveniences of the cards' pages. The review page has its own script.

import { refresh } from "../live.js";
import { choose, filesOf } from "../uploads.js";

const SHEET = /(^|\/)(?![.~])[^/]+\.(csv|tsv|xlsx|xlsm|xls|ods)$/i;
const TYPING_MS = 200;
let typing;

function filter(target) {
  if (!target.form?.matches("[data-filters]")) return;
  if (target.type !== "search") return target.form.submit();
  clearTimeout(typing);
  typing = setTimeout(() => {
    history.replaceState(null, "", `?${new URLSearchParams(new FormData(target.form))}`);
    refresh();
  }, TYPING_MS);
}

document.addEventListener("input", ({ target }) => filter(target));

document.addEventListener("click", ({ target }) => {
  if (!target.closest("a")) target.closest(".listing tbody tr")?.querySelector("a").click();
});

// "Reference" or "Rescans", left ticked, would apply to the next scans unnoticed.
document.addEventListener("posted", ({ target }) => {
  if (target.id === "add" && !filesOf(target.querySelector("[data-files=scans]")).size) target.reset();
});

// A folder of scans often holds its sheet.
document.addEventListener("files-chosen", ({ target }) => {
  const zone = document.querySelector("#add [data-files=sheet]");
  if (!zone || target.dataset.files !== "scans" || filesOf(zone).size) return;
  const sheets = [...filesOf(target)].filter(([path]) => SHEET.test(path));
  if (sheets.length === 1) choose(zone, [[sheets[0][1].name, sheets[0][1]]]);
});
