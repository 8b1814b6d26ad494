// The part of the build that needs Node.js. build.py runs it in a scratch copy of this folder.
import { copyFileSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { buildSync } from "esbuild";
import { loadPyodide } from "pyodide";

const bundled = { bundle: true, minify: true, outdir: "out", logLevel: "error" };
buildSync({ ...bundled, entryPoints: ["worker.js"], format: "esm", external: ["node:*", "ws"] });
for (const name of ["pyodide.asm.wasm", "pyodide-lock.json", "python_stdlib.zip"]) {
  copyFileSync(`node_modules/pyodide/${name}`, `out/${name}`);
}

const python = await loadPyodide();
python.mountNodeFS("/build", process.cwd());
python.runPython(readFileSync("pack.py", "utf8"));

const fetched = ["worker.js", "pyodide.asm.wasm", "pyodide-lock.json", "python_stdlib.zip", "packages.zip"];
const sizes = Object.fromEntries(fetched.map((name) => [name, statSync(`out/${name}`).size]));
writeFileSync("contents.json", JSON.stringify({ sheets: JSON.parse(readFileSync("sheets.json")), sizes }));
buildSync({ ...bundled, entryPoints: ["page.js"] });
