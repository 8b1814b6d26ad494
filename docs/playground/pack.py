"""Pack the wheels into one zip, and add bytecode for what a run imports, for a quick start.

Bytecode belongs to one version of Python, so this runs in Pyodide, from bundle.js.
"""

import sys
import zipfile
from importlib import import_module
from pathlib import Path
from py_compile import PycInvalidationMode, compile

BUILD, PACKAGES = Path("/build"), Path("/packages")
UNCHECKED = {"doraise": True, "invalidation_mode": PycInvalidationMode.UNCHECKED_HASH}

for wheel in BUILD.glob("wheels/*.whl"):
    with zipfile.ZipFile(wheel) as archive:
        unused = ("/tests/", "/f2py/", "/include/", ".pyi", ".a.", "/tutorials/")
        used = [name for name in archive.namelist() if not any(x in name + "." for x in unused)]
        archive.extractall(PACKAGES, used)
(BUILD / "runner.py").copy_into(PACKAGES)
(PACKAGES / "pydoc_data").mkdir()  # the text of `datasets.text()`, which Pyodide leaves out
(BUILD / "topics.py").copy_into(PACKAGES / "pydoc_data")

sys.path.append(str(PACKAGES))
for name in ("runner", "graphviz", "numpy.random", "minigrad.torch", "minigrad.tensorflow"):
    import_module(name)
imported = {Path(getattr(module, "__file__", None) or "") for module in list(sys.modules.values())}

for file in {*PACKAGES.glob("minigrad/**/*.py"), *imported.intersection(PACKAGES.rglob("*.py"))}:
    compile(file, **UNCHECKED)
with zipfile.ZipFile(BUILD / "out/packages.zip", "w", zipfile.ZIP_DEFLATED) as archive:
    for file in sorted(filter(Path.is_file, PACKAGES.rglob("*"))):
        archive.write(file, file.relative_to(PACKAGES))

(library,) = Path("/lib").glob("python*.zip")
with zipfile.ZipFile(BUILD / "out/python_stdlib.zip", "a", zipfile.ZIP_DEFLATED) as archive:
    for name in archive.namelist():
        if library / name in imported:
            source = archive.extract(name, "/tmp")
            archive.write(compile(source, dfile=str(library / name), **UNCHECKED), f"{name}c")
