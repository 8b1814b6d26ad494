import unicodedata

import numpy as np
import pytest

from minigrad import MinigradError, datasets

STORY = "The café's naïve cat sat on the mat.\nIt was “tired”, and slept all day.\n"
WORDS = "the café s naïve cat sat on the mat it was tired and slept all day"


def test_the_digits_have_the_class_counts_that_uci_publishes():
    images, labels = datasets.digits()
    assert np.bincount(labels).tolist()[:5] == [178, 182, 177, 183, 181]
    assert images.shape == (1797, 64) and (images.min(), images.max()) == (0, 1)


@pytest.mark.parametrize(
    "content",
    [
        STORY.encode(),
        STORY.encode("utf-8-sig"),
        STORY.replace("\n", "\r\n").encode("utf-16"),
        STORY.encode("cp1252"),
        unicodedata.normalize("NFD", STORY).encode(),
    ],
    ids=["plain", "byte-order mark", "UTF-16", "Windows-1252", "accents apart"],
)
def test_a_text_gives_the_same_words_however_it_was_saved(content, tmp_path):
    (tmp_path / "story.txt").write_bytes(content)
    assert " ".join(datasets.words(datasets.text(tmp_path / "story.txt"))) == WORDS


def test_a_text_over_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(datasets, "MOST_TEXT_BYTES", 10)
    (tmp_path / "story.txt").write_text(STORY, "utf-8")
    with pytest.raises(MinigradError, match="over the limit"):
        datasets.text(tmp_path / "story.txt")


def test_rare_words_share_the_last_id():
    ids, vocabulary = datasets.encode(list("aaabbcd"), most=3)
    assert (ids.tolist(), vocabulary) == ([0, 0, 0, 1, 1, 2, 2], ["a", "b", "<other>"])


@pytest.mark.parametrize("text", ["It was déjà vu.\n" * 4, "é", "Ã©", "β1 and 日本語", ""])
def test_valid_utf_8_is_never_taken_for_something_else(text, tmp_path):
    (tmp_path / "story.txt").write_bytes(text.encode())
    assert datasets.text(tmp_path / "story.txt") == text


@pytest.mark.parametrize("text", ["हिन्दी भाषा", "தமிழ் மொழி", "שָׁלוֹם עולם", "می\u200cروم خانه"])
def test_marks_and_joiners_stay_in_their_words(text):
    expected = unicodedata.normalize("NFKC", text).split()
    assert datasets.words(f"{text}, 12 ❤\ufe0f") == expected
