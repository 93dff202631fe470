// The pages work without this script. It asks before a form marked data-confirm is sent, and
// keeps a page current while its main element has data-live, the seconds between two looks.
document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

let pressed = false;
for (const type of ["pointerdown", "pointerup", "pointercancel"]) {
  document.addEventListener(type, () => { pressed = type === "pointerdown"; });
}
const inUse = (main) => pressed || !getSelection().isCollapsed || main.querySelector(":focus-visible");

(async () => {
  for (let main; (main = document.querySelector("main[data-live]")); ) {
    await new Promise((wake) => setTimeout(wake, 1000 * main.dataset.live));
    if (document.hidden) continue;
    const response = await fetch(location.href, { headers: { Accept: "text/html" } }).catch(() => null);
    if (response?.redirected) return location.reload();
    const text = response?.ok && (await response.text().catch(() => null));
    document.getElementById("stale").hidden = Boolean(text);
    if (text && !inUse(main)) {
      main.replaceWith(new DOMParser().parseFromString(text, "text/html").querySelector("main"));
    }
  }
})();
