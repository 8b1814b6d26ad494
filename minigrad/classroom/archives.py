"""The files in a folder or a zip, as one flat list.

No zip is ever unpacked on disk, so a path inside one cannot lead anywhere.
"""

import io
import os
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

MB = 2**20
LARGEST_ZIP = 500 * MB
MOST_ENTRIES = 100_000
UNREADABLE = (OSError, EOFError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error)
_CLUTTER = {"__macosx", "__pycache__", "venv", "site-packages", "node_modules"}


class Entry(NamedTuple):
    """A file. A folder with nothing in it is listed too, with a path that ends in a slash."""

    path: str
    size: int
    open: Callable[[], IO[bytes]]

    def read(self, most: int) -> bytes:
        if self.size > most:
            raise ValueError(f"it is larger than {most // MB} MB")
        with self.open() as file:
            return file.read(self.size)  # and no more, if a zip lied about the size


def _is_clutter(name: str) -> bool:
    return name.startswith(".") or name.lower() in _CLUTTER


def in_folder(folder: Path, nested: bool = True) -> Iterator[Entry]:
    for parent, folders, names in os.walk(folder, followlinks=True):
        here = Path(parent)
        inside = "".join(f"{part}/" for part in here.relative_to(folder).parts)
        kept = [name for name in sorted(folders) if nested and not _is_clutter(name)]
        # A link at the top is the teacher's. Further in, it could lead to someone else's work.
        shut = [n for n in kept if inside and os.path.islink(here / n)]
        shut += [n for n in kept if not os.access(here / n, os.R_OK | os.X_OK)]
        folders[:] = [name for name in kept if name not in shut]
        names = [name for name in sorted(names) if not _is_clutter(name)] + shut
        for name in names or [""] * bool(inside and not folders):
            path = unicodedata.normalize("NFC", inside + name)  # macOS stores é as e and ´
            yield Entry(path, (here / name).lstat().st_size, partial(_open_file, here / name))


def _open_file(path: Path) -> IO[bytes]:
    if path.is_symlink() or not path.is_file():
        raise ValueError("it is a link or a device, not a file")
    return path.open("rb")


def in_zip(source: Path | Entry, prefix: str = "") -> Iterator[Entry]:
    if isinstance(source, Entry):
        data = source.read(LARGEST_ZIP)
        if data.count(b"PK\1\2") > MOST_ENTRIES:  # before zipfile makes an object for each
            raise ValueError(f"it holds more than {MOST_ENTRIES:,} files")
    archive = zipfile.ZipFile(source if isinstance(source, Path) else io.BytesIO(data))

    def open_member(member: zipfile.ZipInfo) -> IO[bytes]:
        if member.flag_bits & 1:
            raise ValueError("it needs a password")
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # Python cannot stop the other methods part way, so one file could fill the memory.
            raise ValueError("it is not compressed in the usual way (Deflate)")
        return archive.open(member)

    for member in archive.infolist():
        path = member.filename
        if not member.flag_bits & 0x800:  # macOS writes UTF-8, and leaves out the flag that says so
            with suppress(UnicodeError):
                path = path.encode("cp437").decode()
        path = unicodedata.normalize("NFC", path).replace("\\", "/").removeprefix("./").lstrip("/")
        if path and not any(_is_clutter(part) for part in path.split("/") if part != ".."):
            yield Entry(prefix + path, member.file_size, partial(open_member, member))
