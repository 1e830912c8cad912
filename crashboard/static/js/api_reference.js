// Swagger UI has a dark theme of its own, which this turns on as the dashboard's would be.
{
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  const showTheme = () => {
    root.classList.toggle("dark-mode", root.dataset.theme ? root.dataset.theme === "dark" : system.matches);
  };
  system.addEventListener("change", showTheme);
  showTheme();
}
