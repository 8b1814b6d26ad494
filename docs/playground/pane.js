// The tabs beside the code: the notes, and then each picture.
const [tabs, notes, stage] = ["tabs", "notes", "stage"].map((id) => document.getElementById(id));
// The page's policy lets only minigrad's own scripts run in a picture. This one allows no request.
const START = `<!doctype html><meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:">`;
// A graph is fitted to the pane, and a click enlarges it. `width` is its own, in points.
const fitted = (width) => `<style>
  label { display: flex; box-sizing: border-box; min-height: 100vh; padding: 12px; cursor: zoom-in }
  body { margin: 0 } input { position: fixed; opacity: 0 } svg { margin: auto; flex: none }
  :not(:checked) + label svg { width: min(100%, ${2 * width}px) !important; height: calc(100vh - 24px) !important }
  :checked + label { cursor: zoom-out } :checked + label svg { width: max(100%, ${2 * width}px) !important; max-width: none !important; height: auto }
  label::after { content: "Click to zoom"; position: fixed; top: 8px; right: 12px; color: #566170; font: 12px sans-serif }
  :focus-visible + label { outline: 3px solid #0072b2; outline-offset: -3px }
</style><input id="zoom" type="checkbox" aria-label="Zoom in"><label for="zoom">`;
let [heading, pictures, chosen, shown] = ["", new Map(), null, undefined];

/** Start again, with only notes. Their `html` is the build's own. */
export function open(title, html) {
  [heading, pictures, chosen, notes.innerHTML] = [title, new Map(), null, html];
  notes.scrollTop = 0;
  draw();
}

/** The old pictures stay in view until the next `draw`, so that a rerun does not flicker. */
export const forget = () => pictures.clear();

export function add(name, markup) {
  pictures.set(name, markup);
  if (!chosen || chosen === name) draw();
}

export function draw() {
  const names = [heading, ...[...pictures.keys()].filter((name) => name !== heading)];
  const current = names.includes(chosen) ? chosen : names.includes("Yours") ? "Yours" : (names[1] ?? heading);
  const hadFocus = tabs.contains(document.activeElement);
  tabs.replaceChildren(...names.map((name, i) => {
    const choose = (place) => void ((chosen = names.at(place % names.length)), draw());
    const tab = Object.assign(document.createElement("button"), { textContent: name, tabIndex: name === current ? 0 : -1 });
    tab.setAttribute("role", "tab");
    tab.setAttribute("aria-selected", name === current);
    tab.onclick = () => choose(i);
    tab.onkeydown = ({ key }) => void (key === "ArrowRight" ? choose(i + 1) : key === "ArrowLeft" && choose(i - 1));
    return tab;
  }));
  if (hadFocus) tabs.querySelector("[tabindex='0']").focus();

  const markup = current === heading ? undefined : pictures.get(current);
  [notes.hidden, stage.hidden] = [markup !== undefined, markup === undefined];
  if (markup === shown) return;
  if ((shown = markup) === undefined) return stage.replaceChildren();
  const frame = Object.assign(document.createElement("iframe"), { title: current });
  frame.sandbox = "allow-scripts";
  const width = /^<(\?xml|svg)/.test(markup) && markup.slice(0, 1000).match(/viewBox="\S+ \S+ ([\d.]+)/)?.[1];
  frame.srcdoc = START + (width ? fitted(width) : "") + markup;
  stage.replaceChildren(frame);
}
