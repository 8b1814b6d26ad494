
const code = get("code");

function atStep(section) {
  const lines = all(".side", section).map((side) => side.dataset.line && get(side.dataset.line));
  all("li", code).forEach((line) => line.classList.toggle("active", lines.includes(line)));
  lines.forEach((line) => line && reveal(line.parentNode, [line.firstChild]));
  return `step ${now + 1} of ${route.length}`;
}

// One size of text for all steps, that of the fullest, so that nothing jumps.
function fit() {
  all("ol", code).forEach((listing) => shrink(listing, listing));
  const sizes = sections.map((section) => {
    section.classList.add("measured");
    shrink(section, working);
    section.classList.remove("measured");
    return parseFloat(getComputedStyle(section).fontSize);
  });
  sections.forEach((section) => (section.style.fontSize = `${Math.min(...sizes)}px`));
}

window.onresize = () => {
  route[now].classList.remove("shown");
  fit();
  show(now);
};
fit();
follow(sections, remembered()[1], atStep);
for (const line of all("li[id]", code)) {
  const steps = sections.flatMap((section, i) => (section.querySelector(`[data-line="${line.id}"]`) ? i : []));
  if (!steps.length) continue;
  line.classList.add("runs");
  line.onclick = () => go(steps.find((step) => step > now) ?? steps[0]);
}
