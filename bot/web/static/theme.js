// Runs before the page is drawn, so that it never flashes in the other theme.
const root = document.documentElement;
root.classList.add("scripted");
if (localStorage.theme) root.dataset.theme = localStorage.theme;

addEventListener("click", (event) => {
  if (!event.target.closest("[data-theme-switch]")) return;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
  // Switching back follows the system again.
  localStorage.theme = root.dataset.theme === system ? "" : root.dataset.theme;
});
