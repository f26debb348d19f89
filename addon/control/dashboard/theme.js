// Not a module, so that it runs before the first paint.
document.documentElement.dataset.theme = localStorage.getItem("tersewire-theme") ?? "";

addEventListener("DOMContentLoaded", () => {
  const choice = document.getElementById("theme");
  choice.value = document.documentElement.dataset.theme;
  choice.addEventListener("change", () => {
    document.documentElement.dataset.theme = choice.value;
    localStorage.setItem("tersewire-theme", choice.value);
  });
});
