// The review page's keyboard. Most keys press the button that names them in its data-key.

const PANS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const PAN_PIXELS = 120;
const $ = (id) => document.getElementById(id);

function cycle(select) {
  select.selectedIndex = (select.selectedIndex + 1) % select.length;
  select.dispatchEvent(new Event("change"));
}

const ACTIONS = {
  s: () => $("print").hidden || cycle($("print-species")),
  f: () => $("print").hidden || cycle($("print-foot")),
  o: () => $("other").focus(),
  w: () => $("note").focus(),
};

function buttonFor(key, { code, shiftKey }) {
  const named = [...document.querySelectorAll("[data-key]")].find((button) => button.dataset.key.split(" ").includes(key));
  const digit = code.replace("Digit", ""); // With Shift, the key itself is another sign.
  const species = [...document.querySelectorAll("[data-digit]")].find((button) => [key, digit].includes(button.dataset.digit));
  return named ?? (shiftKey ? species?.nextElementSibling : species);
}

export function listenToKeys(viewer) {
  document.addEventListener("keydown", (event) => {
    const { target } = event;
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    if (event.altKey || event.isComposing || ((event.ctrlKey || event.metaKey) && key !== "z") || $("keys").open) return;
    if (target.matches("input:not([type=range]), select")) {
      if (key !== "Enter" && key !== "Escape") return;
      target.blur();
      if (!$("choices").contains(target)) return;
    } else if ((key === "Enter" && target.matches("button, a")) || (key in PANS && target.matches("[type=range]"))) return;

    const button = buttonFor(key, event);
    if (event.shiftKey && key in PANS) viewer.pan(...PANS[key].map((way) => way * PAN_PIXELS));
    else if (key in ACTIONS) ACTIONS[key]();
    else if (!button?.offsetParent) return;
    else if (!event.repeat || button.matches("#tools .sign, #card-bar .buttons *, #print .sign")) button.click(); // A held key decides once.
    event.preventDefault();
  });

  // A control that kept the focus after a click would take the next key for itself.
  $("desk").addEventListener("click", ({ target, detail }) => detail && target.closest("button")?.blur());
  $("desk").addEventListener("change", ({ target }) => target.matches("select") && target.blur());
}
