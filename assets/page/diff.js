// Shows one view of one kernel at a time, and steps through its changes. With no script, all are shown.
const byId = id => document.getElementById(id);
const views = [...document.querySelectorAll(".view")];
const differs = panel => panel.dataset.counts !== "same";
let view, kernel, change;

function tab(panel, selected, choose) {
  const button = document.createElement("button");
  button.append(panel.dataset.title, Object.assign(document.createElement("small"), {textContent: panel.dataset.counts}));
  button.className = panel === selected ? "on" : "";
  button.onclick = () => choose(panel);
  return button;
}

function passPicker() {
  const passes = views.filter(panel => "pass" in panel.dataset);
  const picker = document.createElement("select");
  picker.append(Object.assign(new Option("IR after a pass"), {hidden: true}), ...passes.map(
      panel => new Option(`${panel.dataset.title}  ${panel.dataset.counts}`, "", false, panel === view)));
  picker.className = passes.includes(view) ? "on" : "";
  picker.hidden = passes.length === 0;
  picker.onchange = () => showView(passes[picker.selectedIndex - 1]);
  return picker;
}

function showView(panel) {
  view = panel;
  views.forEach(each => each.hidden = each !== view);
  byId("views").replaceChildren(
      ...views.filter(each => !("pass" in each.dataset)).map(each => tab(each, view, showView)), passPicker());
  const kernels = [...view.children];
  const shown = kernels.find(each => each.dataset.title === kernel?.dataset.title) ?? kernels.find(differs) ?? kernels[0];
  if (shown)
    showKernel(shown);
}

function showKernel(panel) {
  kernel = panel;
  const kernels = [...view.children];
  kernels.forEach(each => each.hidden = each !== kernel);
  byId("kernels").replaceChildren(...kernels.length > 1 ? kernels.map(each => tab(each, kernel, showKernel)) : []);
  markChange(undefined);
}

function markChange(row) {
  change?.classList.remove("current");
  change = row;
  change?.classList.add("current");
  const changes = [...kernel.querySelectorAll(".change")];
  byId("place").textContent = change ? `${changes.indexOf(change) + 1} of ${changes.length}`
                                     : `${changes.length} change${changes.length === 1 ? "" : "s"}`;
}

// Past a kernel's last change comes the next kernel's first.
function step(by) {
  const changes = [...view.querySelectorAll(".change")];
  const next = change ? changes.at((changes.indexOf(change) + by) % changes.length)
                      : changes.find(row => kernel.contains(row)) ?? changes[0];
  if (!next)
    return;
  showKernel(next.closest(".kernel"));
  markChange(next);
  next.scrollIntoView();
}

byId("next").onclick = () => step(1);
byId("previous").onclick = () => step(-1);
addEventListener("keydown", event => {
  if (!event.ctrlKey && !event.metaKey && (event.key === "n" || event.key === "p"))
    step(event.key === "n" ? 1 : -1);
});

for (const fold of document.querySelectorAll(".opens"))
  fold.onclick = () => {
    for (let row = fold.nextElementSibling; row?.hidden; row = row.nextElementSibling)
      row.hidden = false;
    fold.remove();
  };

for (const wipe of document.querySelectorAll(".wipe")) {
  const [a, b, left, right] = wipe.parentElement.querySelectorAll("img");
  left.src = a.src;
  right.src = b.src;
  wipe.querySelector("input").oninput = event => right.style.clipPath = `inset(0 0 0 ${event.target.value}%)`;
}

document.querySelector("nav").hidden = false;
showView(views[0]);
