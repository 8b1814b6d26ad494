// Python and Graphviz, in a worker that has no network. The page hands it every file that it needs.
import { instance } from "@viz-js/viz";
import { loadPyodide } from "pyodide";
import createPyodideModule from "pyodide/pyodide.asm.mjs";

const TOO_DEEP = "Calls or objects were nested more deeply than the browser allows. Does a function call itself without end?";

export async function start(files, port) {
  const send = (kind, text = "", about = 0) => port.postMessage({ kind, text, about });
  self.fetch = async (url) => new Response(files[String(url).split("/").pop()], { headers: { "Content-Type": "application/wasm" } });
  let dump = ""; // a crash leaves Python's stack here, innermost call first
  const stdout = (line) => dump.length < 100_000 && (dump += `${line}\n`);
  const [python, viz] = await Promise.all([
    loadPyodide({ createPyodideModule, stdout, stderr: stdout, indexURL: "file:///", lockFileContents: await files["pyodide-lock.json"].text() }),
    instance(),
  ]);
  send("starting", "Loading NumPy and minigrad…");
  python.unpackArchive(await files["packages.zip"].arrayBuffer(), "zip", { extractDir: "/packages" });
  python.runPython("import sys; sys.path.append('/packages')");
  const runner = python.pyimport("runner");
  runner.start((dot, engine) => viz.renderString(dot, { format: "svg", engine }));
  port.onmessage = ({ data }) => {
    try {
      dump = "";
      runner.work(JSON.stringify(data), send);
      send("done");
    } catch (error) {
      const words = /call stack|too much recursion/.test(error) ? TOO_DEEP : String(error).slice(-500);
      send("crashed", words, Number.parseInt(dump.split(`File "${data.file}", line `)[1]));
    }
  };
  send("ready");
}
