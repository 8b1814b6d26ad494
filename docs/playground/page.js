// The page: which code is open, what the buttons do, and what Python's messages show.
import { strToU8, zipSync } from "fflate";
import { sheets, sizes } from "./contents.json";
import { Editor } from "./editor.js";
import * as pane from "./pane.js";
import { download, Python } from "./python.js";
import { load, save } from "./saved.js";

const get = (id) => document.getElementById(id);
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
const textOf = ({ id, code }) => load(id) ?? code;
const ownerOf = ({ id, kind }) => (kind === "link" ? id : "the reader");
const output = get("output");
// A sheet is an example, an exercise or a link's snippet. `owner` is whose code Python has run.
let sheet, editor, python, owner, job, ready, scrolling;

function tell(words, progress) {
  get("status").textContent = words;
  get("progress").hidden = progress === undefined;
  get("progress").value = progress ?? 0;
}

const files = download(sizes, (loaded, total) => {
  tell(loaded < total ? `Downloading Python, ${Math.round(total / 1e6)} MB…` : "Starting Python…", (0.7 * loaded) / total);
});
files.catch(({ message }) => tell(`Python did not load (${message}). This page needs a web server. Reload to try again.`));

function restart() {
  python?.end();
  if (ready) tell("Starting Python again…", 0.7);
  [python, owner, ready] = [new Python(files, hear), null, false];
  finish();
}

function finish() {
  job = null;
  get("stop").setAttribute("aria-disabled", true);
  pane.draw();
}

// A job that is still waiting for Python to start can simply be dropped.
const cancel = () => (job && ready ? restart() : finish());

function stop() {
  if (job) show("note", "Stopped.");
  cancel();
}

function begin(action) {
  if (job) cancel();
  // An earlier stage's code goes with a later one's. No other saved work ever goes to Python.
  const needed = [...sheets.filter(({ id }) => sheet.after?.includes(id)), sheet];
  job = { action, file: sheet.file, files: Object.fromEntries(needed.map((x) => [x.file, textOf(x)])) };
  owner = ownerOf(sheet);
  output.replaceChildren();
  editor.unmark();
  pane.forget();
  get("stop").setAttribute("aria-disabled", false);
  if (ready) work();
}

function work() {
  tell(job ? "Running…" : "Ready.");
  if (job) python.work(job);
}

function hear(kind, text, about) {
  if (kind === "crashed") {
    show("error", ready ? `Python had to restart. ${text}` : `Python could not start in this browser. ${text}`, Number.parseInt(about));
    if (ready) restart();
    else tell("");
  } else if (kind === "starting") tell(text, 0.85);
  else if (kind === "ready" && !ready) {
    ready = true;
    work();
  } else if (!job) return;
  else if (kind === "picture") pane.add(about, text);
  else if (kind === "done") {
    if (!output.firstChild) show("note", sheet.kind === "exercise" ? "It ran, and printed nothing. Press Check to test it." : "It ran, and printed nothing.");
    tell("Done.");
    finish();
  } else {
    if (job.action === "check") {
      save(`right ${sheet.id}`, kind === "right" ? job.files[job.file] : null);
      list();
    }
    show(kind, text, Number.parseInt(about));
  }
}

function show(kind, text, line) {
  const last = output.lastElementChild;
  if (kind === "printed" && last?.dataset.kind === kind) last.firstChild.appendData(text);
  else {
    const block = output.appendChild(make("pre"));
    block.dataset.kind = kind;
    if (line > 0) {
      block.append(make("button", { textContent: `Line ${line}`, onclick: () => editor.goTo(line) }));
      editor.mark(line, kind === "warning" ? kind : "error", text);
    }
    block.append(new Text(text));
  }
  // Follow what is printed, but stop where the first problem starts.
  scrolling ??= requestAnimationFrame(() => {
    const problem = output.querySelector("[data-kind=error]") ?? output.querySelector("[data-kind=warning], [data-kind=feedback]");
    [output.scrollTop, scrolling] = [problem ? problem.offsetTop - 48 : output.scrollHeight, null];
  });
}

/** Fill the menu. An exercise has a tick while its code is the code that passed. */
function list() {
  const groups = new Map();
  for (const one of sheet.kind === "link" ? [sheet, ...sheets] : sheets) {
    if (!groups.has(one.group)) groups.set(one.group, make("optgroup", { label: one.group }));
    const sign = load(`right ${one.id}`) === textOf(one) ? "✓ " : load(one.id) === null ? "" : "✎ ";
    groups.get(one.group).append(new Option(sign + one.title, one.id, false, one === sheet));
  }
  get("menu").replaceChildren(...groups.values());
}

function open() {
  const id = location.hash.slice(1);
  const code = new URLSearchParams(id).get("code")?.replace(/\r\n?/g, "\n");
  sheet = sheets.find((one) => one.id === id) ?? sheets[0];
  if (code !== undefined) {
    const notes = get("about-links").innerHTML;
    sheet = { id, code, notes, kind: "link", file: "main.py", title: "Code from a link", group: "Shared with you" };
  }
  // A link's code can leave anything behind in Python, so it shares an interpreter with nothing.
  if (!python || (owner && owner !== ownerOf(sheet))) restart();
  cancel();
  editor?.view.destroy();
  const keys = { "Mod-Enter": () => begin(sheet.kind === "exercise" ? "check" : "run"), "Mod-.": stop };
  editor = new Editor(get("editor"), textOf(sheet), keys, (text) => {
    if (text !== textOf(sheet)) save(sheet.id, text === sheet.code ? null : text);
    list();
  });
  document.body.className = sheet.kind;
  output.replaceChildren();
  pane.open(sheet.kind === "exercise" ? "Task" : "About", sheet.notes);
  list();
  if (sheet.kind === "example" && load(sheet.id) === null) begin("run");
}

get("run").onclick = () => begin("run");
get("check").onclick = () => begin("check");
get("stop").onclick = stop;
get("menu").onchange = ({ target }) => (location.hash = target.value);
get("reset").onclick = () => {
  if (editor.text !== sheet.code && confirm("Throw away your changes to this code?")) editor.text = sheet.code;
};
get("share").onclick = () => {
  get("address").value = new URL(`#${new URLSearchParams({ code: editor.text })}`, location);
  get("sharing").showModal();
  get("address").select();
};
get("copy").onclick = () => {
  get("address").select();
  tell(document.execCommand("copy") ? "The link is copied." : "The link was not copied."); // this needs no HTTPS
};
get("download").onclick = () => {
  const started = sheets.filter((one) => one.kind === "exercise" && load(one.id) !== null);
  if (!started.length) return alert("The zip holds your answers to the exercises, and you have none yet. Choose one from the menu.");
  const needed = sheets.filter((one) => started.some((x) => x === one || x.after.includes(one.id)));
  const zip = zipSync(Object.fromEntries(needed.map((one) => [one.file, strToU8(textOf(one))])));
  make("a", { href: URL.createObjectURL(new Blob([zip])), download: "minigrad-answers.zip" }).click();
};
addEventListener("hashchange", open);
// Follow what another tab saves, or the next key pressed here would overwrite it.
addEventListener("storage", () => (editor.text === textOf(sheet) ? list() : (editor.text = textOf(sheet))));
open();
