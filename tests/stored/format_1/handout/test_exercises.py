"""Run `pytest` in this folder to check every exercise. There is nothing to edit here."""

from pathlib import Path

import pytest

from minigrad.classroom import check_folder, names_in

FOLDER = Path(__file__).parent


@pytest.mark.parametrize("name", names_in(FOLDER))
def test_exercise(name):
    (result,) = check_folder(FOLDER, name)
    if not result:
        pytest.fail(str(result), pytrace=False)
