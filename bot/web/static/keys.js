// Keyboard shortcuts. An element names its own in data-key; templates/keys.html lists them.
const TYPING = "textarea, select, input:not([type=checkbox], [type=file])";
let prefix = "";

function step(items, by) {
  const at = items.findIndex((item) => item.contains(document.activeElement));
  return items[Math.max(0, Math.min(items.length - 1, at + by))];
}

function moveInList(by) {
  const row = step([...document.querySelectorAll("[data-row]")], by);
  (row?.querySelector("[data-row-link]") ?? row?.querySelector("a"))?.focus();
}

function press(keys) {
  if (keys === "j" || keys === "k") return moveInList(keys === "j" ? 1 : -1);
  if (keys === "x") return document.activeElement.closest("[data-row]")?.querySelector("[type=checkbox]")?.click();
  const target = [...document.querySelectorAll("[data-key]")].find((each) => each.dataset.key === keys);
  if (!target?.checkVisibility()) return false;
  return target.matches(TYPING) ? target.focus() : target.click();
}

addEventListener("keydown", (event) => {
  const { key, target } = event;
  const dialog = document.querySelector("dialog[open]");
  if (event.isComposing) return;
  if (key === "Enter" && (event.ctrlKey || event.metaKey) && target.matches("textarea")) {
    event.preventDefault();
    target.form.requestSubmit();
  } else if (dialog) {
    if (key !== "ArrowDown" && key !== "ArrowUp") return;
    const next = step([...dialog.querySelectorAll("[type=search], .choices button")], key === "ArrowDown" ? 1 : -1);
    if (next) event.preventDefault();
    next?.focus();
  } else if (target.matches(TYPING)) {
    if (key === "Escape") target.blur();
  } else if (key.length === 1 && !localStorage.noKeys && !event.metaKey && event.ctrlKey === event.altKey) {
    // Ctrl with Alt is AltGr, which many keyboards need for [ and ].
    const keys = prefix + key;
    prefix = keys === "g" ? "g " : "";
    if (press(keys) !== false) event.preventDefault();
  }
});

const keysSwitch = document.querySelector("[data-keys-switch]");
if (keysSwitch) {
  keysSwitch.checked = !localStorage.noKeys;
  keysSwitch.addEventListener("change", () => (localStorage.noKeys = keysSwitch.checked ? "" : "yes"));
}
