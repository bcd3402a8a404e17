const byId = (id) => document.getElementById(id);
const panel = byId("panel");

function show(target) {
  const { evidence, expression } = target.dataset;
  const parts = evidence.split(" ").map((number) => byId(`about_${number}`).content.cloneNode(true));
  byId("details").replaceChildren(...parts);
  for (const listing of panel.querySelectorAll("pre")) {
    listing.textContent = byId(`file_${listing.dataset.file}`).content.textContent;
  }
  byId("figure").textContent = expression ? target.textContent : "";
  byId("expression").textContent = expression ? `= ${expression}` : "";
  panel.hidden = false;
  panel.scrollTop = 0;
}

document.addEventListener("click", (event) => {
  const target = event.target.closest("[data-evidence]");
  if (target) {
    event.preventDefault();
    show(target);
  }
});
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") panel.hidden = true;
});
byId("close").addEventListener("click", () => (panel.hidden = true));
