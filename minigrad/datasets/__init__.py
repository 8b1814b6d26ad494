"""Real data that needs no download: handwritten digits, and English text."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from minigrad.errors import ArgumentError

MOST_TEXT_BYTES = 50_000_000


def digits() -> tuple[NDArray[Any], NDArray[Any]]:
    """1,797 handwritten digits: 64 pixels each, from 0 to 1, and their labels.

    The data is the test part of "Optical Recognition of Handwritten Digits", by E. Alpaydin and
    C. Kaynak (1998), UCI Machine Learning Repository. See `CREDIT.md` beside this file.

    >>> images, labels = digits()
    >>> images.shape, labels[:5]
    ((1797, 64), array([0, 1, 2, 3, 4]))
    """
    table = np.loadtxt(Path(__file__).with_name("digits.csv.gz"), np.int64, delimiter=",")
    return table[:, :-1] / 16, table[:, -1]


def text(path: str | PathLike[str] | None = None) -> str:
    """The text of a file of up to 50 MB, or by default Python's own help topics.

    The file is read as its byte-order mark says, or else as UTF-8, or else as Windows-1252.
    The help topics come with Python, so they differ a little from one version to the next.
    """
    if path is None:
        from pydoc_data.topics import topics

        return "\n".join(topics.values())
    from bs4.dammit import UnicodeDammit  # slow to load, and only a file needs it

    with open(path, "rb") as file:
        content = file.read(MOST_TEXT_BYTES + 1)
    if len(content) > MOST_TEXT_BYTES:
        raise ArgumentError(f"{path} is over the limit of {MOST_TEXT_BYTES // 10**6} MB.")
    decoded = UnicodeDammit(content, user_encodings=["utf-8", "cp1252"]).unicode_markup
    if decoded is None or "\0" in decoded:
        raise ArgumentError(f"{path} is not plain text. Save it as a UTF-8 .txt file.")
    return decoded


def words(source: str) -> list[str]:
    """The words of a text, in lower case.

    >>> words("The tape, the tape!")
    ['the', 'tape', 'the', 'tape']
    """
    source = unicodedata.normalize("NFKC", source).lower()
    # To `re`, the vowel signs of Hindi and the joiners of Persian are not part of a word.
    marks = "".join([x for x in set(source) if unicodedata.category(x).startswith("M")])
    return re.findall(rf"[^\W\d_](?:[^\W\d_]|[{marks}\u200c\u200d])*", source)


def encode(tokens: Sequence[str], most: int | None = None) -> tuple[NDArray[Any], list[str]]:
    """An id for each token, and the vocabulary, commonest first.

    With `most`, the vocabulary is cut to that size, and its last entry, "<other>", stands for
    every rarer token.

    >>> encode(["a", "b", "a"])
    (array([0, 1, 0]), ['a', 'b'])
    """
    vocabulary = [token for token, _ in Counter(tokens).most_common()]
    if most is not None and len(vocabulary) > most:
        vocabulary[most - 1 :] = ["<other>"]
    place = {token: i for i, token in enumerate(vocabulary)}
    return np.array([place.get(token, len(place) - 1) for token in tokens], np.int64), vocabulary
