"""What the playground offers, and how it is built. None of this needs a browser."""

import json
import re
import subprocess
import sys

import pytest

from docs import build as site
from docs.playground import build
from minigrad.classroom.catalogue import EXERCISES

SHEETS = {sheet["id"]: sheet for sheet in build.sheets()}


def test_every_exercise_is_its_handout_less_the_task():
    for name, exercise in EXERCISES.items():
        assert exercise.text.endswith(SHEETS[name]["code"])
        assert exercise.code in SHEETS[name]["code"]
        assert "minigrad exercises" not in SHEETS[name]["code"]
        assert SHEETS[name]["notes"].count("<summary>") == len(exercise.hints)


def test_the_notes_link_to_pages_of_the_site(tmp_path):
    site.gather(tmp_path)
    pages = {
        f"../{x.relative_to(tmp_path).with_suffix('.html').as_posix()}" for x in tmp_path.rglob("*")
    }
    links = {x for sheet in SHEETS.values() for x in re.findall(r'href="([^"#]*)', sheet["notes"])}
    assert links and links <= pages


@pytest.mark.parametrize("has_npm", [True, False])
def test_the_site_offers_the_playground_only_if_it_builds_it(has_npm, monkeypatch, tmp_path):
    commands = []

    def call(command):
        commands.append(command)
        if "sphinx" in command:
            command[-2].rename(command[-1])
        return 0

    monkeypatch.setattr(site, "run_lessons", lambda folder: None)
    monkeypatch.setattr(subprocess, "call", call)
    monkeypatch.setattr(site.shutil, "which", lambda name: has_npm)
    monkeypatch.setattr(sys, "argv", ["build.py", str(tmp_path)])
    assert site.main() == 0
    assert (commands[-1][1] == build.HERE / "build.py") == has_npm
    for page in ("index.md", "playground.md"):
        assert ("playground/index.html" in (tmp_path / page).read_text("utf-8")) == has_npm


def test_what_is_fetched_is_pinned_by_its_hash_and_names_no_host():
    packages = json.loads((build.HERE / "package-lock.json").read_bytes())["packages"]
    assert all("integrity" in x and "resolved" not in x for name, x in packages.items() if name)
    wheels = re.findall(r"(?m)^\w.*", (build.HERE / "requirements.txt").read_text("utf-8"))
    assert wheels and all(re.fullmatch(r"\w+==\S+ --hash=\S+", line) for line in wheels)
