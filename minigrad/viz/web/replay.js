
// Each view is laid out once. A step only changes classes and the text of the gradients.
const { views, weights, colours } = JSON.parse(get("data").textContent);
const graph = get("graph");
const element = (name, properties) => Object.assign(document.createElement(name), properties);
let svg, moments, seed, usualHeight = 0;

// Show a view, at the first of its steps that is not before the section with this number.
function enter(number, from) {
  const { picture, tape, steps } = views[(view = number)];
  graph.innerHTML = picture;
  [svg, moments] = [graph.firstElementChild, steps];
  seed = moments.findIndex((moment) => sections[moment.section].dataset.phase === "backward");
  for (const kind of ["value", "grad"]) {
    all(`text[fill="${colours[kind]}"]`, svg).forEach((line) => line.classList.add(kind));
  }
  svg.insertAdjacentHTML("beforeend", `<marker id="back" viewBox="0 0 10 10" refX="3" refY="5" markerWidth="3.6"
    markerHeight="3.6" orient="auto"><path d="M10 0L0 5L10 10z" style="fill: var(--orange)"/></marker>`);
  for (const node of all(".node", svg)) {
    const id = node.id.split("_")[0];
    const inside = views[view].opens[id];
    node.classList.toggle("opens", inside !== undefined);
    node.onclick = () => (inside === undefined ? goToBox(id) : enter(inside, moments[now].section));
  }
  for (const [id, clock] of Object.entries(views[view].known).filter(([id]) => id.includes("_w"))) {
    get(id).onclick = (event) => {
      event.stopPropagation();
      go(moments.findIndex((moment) => moment.clock >= clock));
    };
  }
  get("tape").replaceChildren(...tape.map(([id, textContent]) => {
    const item = element("li", { onclick: () => goToBox(id) });
    item.dataset.box = id;
    item.append(element("button", { textContent }));
    return item;
  }));
  get("path").replaceChildren();
  for (let at = view; views.length > 1 && at !== null; at = views[at].parent) {
    const onclick = ((outer) => () => enter(outer, moments[now].section))(at);
    get("path").prepend(element("button", { textContent: views[at].name, onclick }));
  }
  const step = moments.findIndex((moment) => moment.section >= from);
  follow(moments.map((moment) => sections[moment.section]), step < 0 ? Infinity : step, atStep);
  fit();
}

// A box's own step in the pass that is showing. For a weight, each of its steps in turn.
function goToBox(id) {
  const where = (test) => moments.flatMap((moment, i) => (test(moment) ? i : []));
  const made = where((moment) => moment.active === id);
  const got = where((moment) => moment.receiver === id);
  const step = made.length ? made.find((i) => i >= seed === now >= seed) ?? made[0] : got.find((i) => i > now) ?? got[0];
  if (step !== undefined) go(step);
}

// The working gets the room of its tallest step, up to a limit, so that the page holds still.
function fit() {
  working.style.height = working.style.maxHeight = "";
  route[now].classList.remove("shown");
  const heights = route.map((section) => {
    section.classList.add("shown");
    section.style.fontSize = "";
    const height = working.offsetHeight;
    section.classList.remove("shown");
    return height;
  });
  usualHeight = Math.max(...heights) + 1;
  show(now);
}

// A step that is too full for that takes room from the graph, which gets the rest.
function share(section) {
  working.style.height = working.style.maxHeight = `${usualHeight}px`;
  shrink(section, working);
  const needed = Math.min(working.scrollHeight + 2, 0.6 * innerHeight);
  if (needed > usualHeight + 2) working.style.height = working.style.maxHeight = `${needed}px`;
  // Scroll rather than shrink the numbers past reading, but keep the tallest box whole.
  const { width, height } = svg.viewBox.baseVal;
  const [across, down] = [graph.offsetWidth - 2, graph.offsetHeight - 2];
  const whole = Math.min(across / width, down / height, parseFloat(getComputedStyle(graph).fontSize) / 11);
  const tallest = height * 0.7 < down - 20 ? height : Math.max(...all(".node", svg).map((node) => node.getBBox().height));
  svg.style.width = `${width * (whole >= 0.66 ? whole : Math.max(whole, Math.min(0.85, (down - 20) / tallest)))}px`;
}

function paint(canvas) {
  const [rows, pen] = [canvas.dataset.levels.split(" "), canvas.getContext("2d")];
  [canvas.width, canvas.height] = [rows[0].length, rows.length];
  rows.forEach((row, y) => [...row].forEach((level, x) => {
    pen.fillStyle = colours.palettes[canvas.dataset.kind][level];
    pen.fillRect(x, y, 1, 1);
  }));
}

function atStep(section) {
  const { active, receiver, clock } = moments[now];
  const { sums, known } = views[view];
  const past = moments.slice(0, now + 1);
  const read = new Set(past.slice(seed).filter((moment) => moment.receiver).map((moment) => moment.active));
  const toCome = new Set(moments.slice(now + 1, seed).map((moment) => moment.active));
  const waiting = (id) => toCome.has(id) && id !== active;
  all("canvas", section).forEach(paint);
  share(section);

  for (const node of all(".node", svg)) {
    const [id, sum] = [node.id.split("_")[0], sums[node.id]?.findLast(([at]) => at <= clock)];
    node.classList.toggle("waiting", waiting(id));
    node.classList.toggle("active", node.id === active);
    node.classList.toggle("receiver", id === receiver);
    all(".grad", node).forEach((line, i) => {
      line.classList.toggle("unknown", !sum);
      if (sum) line.textContent = sum[1][i].replaceAll(" ", "\u00a0");
    });
  }
  for (const id in known) get(id).classList.toggle("pending", clock < known[id]);
  for (const edge of all(".edge", svg)) {
    const [, from, to] = edge.getAttribute("class").match(/from-([^_ ]+)\S* to-(\w+)/);
    edge.classList.toggle("waiting", waiting(to));
    edge.classList.toggle("active", to === active && (now < seed || from === receiver));
  }
  for (const item of all("#tape li")) {
    const id = item.dataset.box;
    item.className = id === active ? "active" : waiting(id) ? "waiting" : read.has(id) ? "read" : "written";
  }
  reveal(graph, [...all(".node.active", svg), ...all(".node.receiver", svg)]);
  reveal(get("tape"), all("#tape .active"));

  const back = moments.flatMap((moment, i) => (moment.receiver ? i : []));
  return now < seed ? `forward ${now + 1} of ${seed}`
    : receiver ? `backward ${back.indexOf(now) + 1} of ${back.length}`
    : now === seed ? "backward: seed" : "done";
}

const chooser = get("weights");
chooser.hidden = !weights.length;
chooser.append(...weights.map(([name]) => element("option", { textContent: name })));
chooser.onchange = () => {
  enter(0, weights[chooser.selectedIndex - 1][1]);
  chooser.selectedIndex = 0;
};
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && view) enter(views[view].parent, moments[now].section);
});
window.onresize = fit;
const [oldView, oldStep] = remembered();
const start = views[oldView] ? oldView : 0;
enter(start, views[start].steps[oldStep]?.section ?? 0);
