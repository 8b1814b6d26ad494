"use strict";
// The controls. A page calls `follow` with the sections to go through, and what to do at each.
const get = (id) => document.getElementById(id);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const [sections, working] = [all("section"), get("working")];
let [route, now, timer, view, onStep] = [[], 0, null, 0, null];

function follow(steps, step, handler) {
  [route, onStep] = [steps, handler];
  get("slider").max = route.length - 1;
  get("marks").replaceChildren(...route.flatMap(({ dataset }, i) => {
    if (!dataset.mark) return [];
    const mark = Object.assign(document.createElement("i"), { className: dataset.mark, onclick: () => go(i) });
    mark.style.left = `${(100 * i) / (route.length - 1)}%`;
    return mark;
  }));
  get("marked").hidden = !get("marks").children.length;
  go(step);
}

// The view and the step that were showing before a reload.
const remembered = () => (location.hash.match(/^#(\d+)\.(\d+)$/) ?? [0, 0, 0]).slice(1).map(Number);

function show(step) {
  now = Math.max(0, Math.min(route.length - 1, step));
  const section = route[now];
  all("section.shown").forEach((old) => old.classList.remove("shown"));
  section.classList.add("shown");
  document.body.className = section.dataset.phase;
  get("slider").value = now;
  get("previous").setAttribute("aria-disabled", now === 0);
  get("next").setAttribute("aria-disabled", now === route.length - 1);
  get("place").textContent = onStep(section);
  try {
    if (self === top) history.replaceState(null, "", `#${view}.${now}`);
  } catch {} // a sandbox may forbid it
}

// Make an element's text smaller until its pane need not scroll, but not too small to read.
function shrink(element, pane) {
  element.style.fontSize = "";
  const spills = () => pane.scrollHeight > pane.clientHeight + 1 || pane.scrollWidth > pane.clientWidth + 1;
  for (let size = parseFloat(getComputedStyle(element).fontSize); size > 12 && spills(); ) {
    element.style.fontSize = `${(size = Math.max(12, size - 1))}px`;
  }
}

function reveal(pane, items) {
  if (!items.length) return;
  const frame = pane.getBoundingClientRect();
  const places = items.map((item) => item.getBoundingClientRect());
  for (const [low, high, scroll] of [["left", "right", "scrollLeft"], ["top", "bottom", "scrollTop"]]) {
    let from = Math.min(...places.map((place) => place[low]));
    let to = Math.max(...places.map((place) => place[high]));
    if (to - from > frame[high] - frame[low]) [from, to] = [places[0][low], places[0][high]];
    if (from < frame[low] || to > frame[high]) pane[scroll] += (from + to - frame[low] - frame[high]) / 2;
  }
}

function go(step) {
  timer = clearInterval(timer);
  get("play").textContent = "Play";
  show(step);
}

function playOrPause() {
  if (timer) return go(now);
  show(now === route.length - 1 ? 0 : now + 1);
  get("play").textContent = "Pause";
  timer = setInterval(() => (now + 2 >= route.length ? go : show)(now + 1), 1600);
}

get("previous").onclick = () => go(now - 1);
get("next").onclick = () => go(now + 1);
get("play").onclick = playOrPause;
get("slider").oninput = (event) => go(Number(event.target.value));
// Space always plays, whichever button was clicked last. Enter presses a button.
document.onkeyup = (event) => void (event.key === " " && event.preventDefault());
document.onkeydown = (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  const [back, on] = [now - 1, now + 1];
  const step = { ArrowLeft: back, PageUp: back, ArrowRight: on, PageDown: on, Home: 0, End: Infinity }[event.key];
  if (step !== undefined) go(step);
  else if (event.key === " ") playOrPause();
  else return;
  event.preventDefault();
};
