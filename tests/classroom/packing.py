"""Folders, zips and notebooks, as students and course sites make them."""

import csv
import io
import json
import zipfile
from pathlib import Path


def folder(path, files):
    for name, data in files.items():
        Path(path, name).parent.mkdir(parents=True, exist_ok=True)
        Path(path, name).write_bytes(data.encode() if isinstance(data, str) else data)
    return Path(path)


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as packed:
        for name, data in files.items():
            packed.writestr(name, data)
    return buffer.getvalue()


def archive(path, files):
    folder(Path(path).parent, {f"{Path(path).name}.zip": zipped(files)})
    return Path(f"{path}.zip")


def notebook(*cells):
    """A cell that starts with ## is text."""
    kinds = ["markdown" if cell.startswith("##") else "code" for cell in cells]
    listed = [{"cell_type": k, "source": c.splitlines(True)} for k, c in zip(kinds, cells)]
    return json.dumps({"cells": listed})


def marks(path="marks.csv"):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return {row.pop("student"): row for row in csv.DictReader(file)}
