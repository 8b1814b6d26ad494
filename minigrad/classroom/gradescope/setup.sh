#!/usr/bin/env bash
# Gradescope's Ubuntu 22.04 has Python 3.10, which is too old, so uv fetches the teacher's version.
set -euo pipefail
cd "$(dirname "$0")"
python3 -m pip --version || (apt-get update && apt-get install -y python3-pip)
python3 -m pip install --target .uv uv
.uv/bin/uv venv --python {PYTHON} .venv
.uv/bin/uv pip install --python .venv numpy=={NUMPY} psutil matplotlib tqdm graphviz
