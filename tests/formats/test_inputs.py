import bz2
import gzip
import io
import lzma
import tarfile
import zipfile

import pytest
from backports import zstd
from helpers import read

from relex import limits
from relex.errors import RelexError, UsageError

LINES = "".join(
    f'{{"id": "{n}", "text": "Text number {n * 7919}."}}\n' for n in range(2000)
).encode()


def zipped(content):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("../../a.jsonl", content)
    return packed.getvalue()


def tarred(content):
    packed, member = io.BytesIO(), tarfile.TarInfo("./in/a.jsonl")
    member.size = len(content)
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


PACKERS = {
    "jsonl.gz": gzip.compress,
    "jsonl.bz2": bz2.compress,
    "jsonl.xz": lzma.compress,
    "jsonl.zst": zstd.compress,
    "zip": zipped,
    "tar.gz": tarred,
    "tgz": tarred,
}


@pytest.mark.parametrize("suffix", PACKERS)
def test_a_packed_file_reads_whole_or_fails_by_name(tmp_path, suffix):
    path, packed = tmp_path / f"a.{suffix}", PACKERS[suffix](LINES)
    assert len(read(path, packed)[0]) == 2000
    with pytest.raises(RelexError, match=rf"a\.{suffix} is truncated"):
        read(path, packed[: len(packed) // 2])


def test_an_archive_that_swells_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "ARCHIVE_FREE_BYTES", 1000)
    with pytest.raises(RelexError, match="unpacks to over 200 times"):
        read(tmp_path / "a.zip", zipped(b" " * 5_000_000))


@pytest.mark.parametrize(
    ("good", "bad", "fails"), [(0, 1, True), (1, 10, False), (1000, 11, True), (2000, 11, False)]
)
def test_a_file_fails_when_too_much_of_it_is_faulty(tmp_path, good, bad, fails):
    content = b"".join(LINES.splitlines(keepends=True)[:good]) + b"{oops\n" * bad
    if fails:
        with pytest.raises(RelexError, match=f"{bad} of its .* documents are faulty"):
            read(tmp_path / "a.jsonl", content)
    else:
        assert tuple(map(len, read(tmp_path / "a.jsonl", content))) == (good, bad)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", LINES.decode().encode("utf-16"), "not UTF-8"),
        ("a.txt", "1|t|café\n".encode("utf-16"), "not UTF-8"),
        ("a.txt", "1|t|café\n".encode("cp1252"), "not UTF-8"),
        ("a.dat", b"\n\n", "is empty"),
        ("a.jsonl", b"", "holds no jsonl documents"),
        ("a.dat", b"who knows", "Give --format"),
    ],
)
def test_an_unreadable_file_names_the_cause(tmp_path, name, content, message):
    with pytest.raises(RelexError, match=message):
        read(tmp_path / name, content)


def test_a_folder_counts_the_files_that_it_skips(tmp_path):
    (tmp_path / "[x]").mkdir()
    for name, content in {"a.jsonl": LINES, "README": b"notes", ".hidden.jsonl": LINES}.items():
        (tmp_path / "[x]" / name).write_bytes(content)
    documents, [reject] = read(tmp_path / "[x]")
    assert (len(documents), reject.kind) == (2000, "file")


def test_a_glob_reads_the_folders_that_it_matches(tmp_path):
    (tmp_path / "b").mkdir()
    for name in ("a.txt", "b/c.txt"):
        (tmp_path / name).write_text("Text.")
    assert [document.id for document in read(tmp_path / "*")[0]] == ["a", "b/c"]


def test_a_missing_input_is_a_bad_call(tmp_path):
    with pytest.raises(UsageError, match="no such file"):
        read(tmp_path / "*.jsonl")
