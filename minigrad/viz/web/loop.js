
const code = get("code");

function atStep(section) {
  const lines = all(".side", section).map((side) => side.dataset.line && get(side.dataset.line));
  all("li", code).forEach((line) => line.classList.toggle("active", lines.includes(line)));
  lines.forEach((line) => line && reveal(line.parentNode, [line.firstChild]));
  return `step ${now + 1} of ${route.length}`;
}

function measure(read) {
  return sections.map((section) => {
    section.classList.add("measured");
    const result = read(section);
    section.classList.remove("measured");
    return result;
  });
}

// One size of text for all steps, that of the fullest, so that nothing jumps.
function fit() {
  all("ol", code).forEach((listing) => shrink(listing, listing));
  const sizes = measure((section) => (shrink(section, working), parseFloat(getComputedStyle(section).fontSize)));
  sections.forEach((section) => (section.style.fontSize = `${Math.min(...sizes)}px`));
}

window.onresize = () => {
  route[now].classList.remove("shown");
  fit();
  show(now);
};
fit();
// In a notebook, a short loop gives back the height that it does not need, if it is allowed to.
if (window.frameElement && innerWidth > 700) {
  const beside = code.classList.contains("pair") ? 0 : all("ol", code)[0].offsetHeight + 40;
  const spare = working.clientHeight - Math.max(beside, ...measure((section) => section.offsetHeight)) - 10;
  if (spare > 0) frameElement.style.height = `${innerHeight - spare}px`;
}
follow(sections, remembered()[1], atStep);
for (const line of all("li[id]", code)) {
  const steps = sections.flatMap((section, i) => (section.querySelector(`[data-line="${line.id}"]`) ? i : []));
  if (!steps.length) continue;
  line.classList.add("runs");
  line.onclick = () => go(steps.find((step) => step > now) ?? steps[0]);
}
