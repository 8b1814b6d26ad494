"""Shared set-up. In CI every optional tool is installed, so a skipped test is a failure."""

import os

import pytest

import minigrad as mg

collect_ignore = ["solutions"]  # answers to exercises, which the grader runs

os.environ.setdefault("MPLBACKEND", "Agg")
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")


@pytest.fixture(autouse=True)
def _seeded():
    mg.manual_seed(0)


def _refuse_skip(report):
    if os.environ.get("MINIGRAD_NO_SKIPS") and report.skipped:
        report.outcome = "failed"
        report.longrepr = f"skipped, but MINIGRAD_NO_SKIPS is set: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _refuse_skip((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _refuse_skip((yield))
