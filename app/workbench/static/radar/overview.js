// Fills in the grids' small maps, which may take a moment to compute.

import { get } from "../api.js";

async function draw() {
  const maps = await get(`/radar/api/thumbnails${location.search}`).catch(() => ({}));
  for (const place of document.querySelectorAll("[data-grid]")) {
    if (maps[place.dataset.grid]) place.innerHTML = maps[place.dataset.grid];
    else place.firstElementChild.textContent = "No map. Open the grid to see why.";
  }
}

document.addEventListener("archive-changed", draw);
draw();
