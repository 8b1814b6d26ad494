import { indentWithTab } from "@codemirror/commands";
import { python } from "@codemirror/lang-python";
import { indentUnit } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { keymap } from "@codemirror/view";
import { basicSetup, EditorView } from "codemirror";

/** An editor with an undo history of its own. `keys` maps a key's name to what it does. */
export class Editor {
  #marks = [];

  constructor(parent, doc, keys, onChange) {
    const bound = Object.entries(keys).map(([key, act]) => ({ key, run: () => (act(), true) }));
    const extensions = [
      keymap.of([...bound, indentWithTab]),
      basicSetup,
      python(),
      indentUnit.of("    "),
      EditorView.contentAttributes.of({ "aria-label": "Python code", "aria-describedby": "keys" }),
      EditorView.updateListener.of((update) => update.docChanged && onChange(this.text)),
    ];
    this.view = new EditorView({ parent, doc, extensions });
  }

  get text() {
    return this.view.state.doc.toString();
  }

  set text(insert) {
    this.view.dispatch({ changes: { from: 0, to: this.view.state.doc.length, insert } });
  }

  #line(number) {
    const { from, to, text } = this.view.state.doc.line(Math.min(number, this.view.state.doc.lines));
    return { from: to - Math.min(to - from, text.trimStart().length), to };
  }

  mark(number, severity, message) {
    this.#marks.push({ ...this.#line(number), severity, message });
    this.view.dispatch(setDiagnostics(this.view.state, this.#marks.filter(({ to }) => to <= this.view.state.doc.length)));
  }

  unmark() {
    this.view.dispatch(setDiagnostics(this.view.state, (this.#marks = [])));
  }

  goTo(number) {
    this.view.dispatch({ selection: { anchor: this.#line(number).from }, scrollIntoView: true });
    this.view.focus();
  }
}
