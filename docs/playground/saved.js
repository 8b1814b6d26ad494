// Saved work. It is in localStorage, which no worker and no sandboxed frame can open.
const PREFIX = `minigrad ${new URL(".", location).pathname} `;
const unsaved = new Map(); // what the browser would not store is still there until a reload

export function load(name) {
  try {
    return unsaved.has(name) ? unsaved.get(name) : localStorage.getItem(PREFIX + name);
  } catch {
    return null;
  }
}

/** Store a text, or forget it if it is null. */
export function save(name, text) {
  try {
    if (text === null) localStorage.removeItem(PREFIX + name);
    else localStorage.setItem(PREFIX + name, text);
    unsaved.delete(name);
  } catch {
    unsaved.set(name, text);
  }
  document.getElementById("unsaved").hidden = !unsaved.size;
}

addEventListener("beforeunload", (event) => void (unsaved.size && event.preventDefault()));
