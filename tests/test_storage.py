from pathlib import Path

import pytest

from relex import storage
from relex.errors import RelexError


@pytest.fixture(params=["local", "s3"])
def root(request, tmp_path):
    return str(tmp_path) if request.param == "local" else request.getfixturevalue("bucket")


def test_files_are_listed_globbed_and_deleted(root):
    for name in ("a/1.txt", "a/b/2.txt", "ab/3.txt"):
        storage.write(f"{root}/{name}", b"abc")
    assert storage.files(f"{root}/a") == {f"{root}/a/1.txt": 3, f"{root}/a/b/2.txt": 3}
    assert storage.at(root).glob(f"{root}/a/*.txt") == [f"{root}/a/1.txt"]
    assert len(storage.at(root).glob(f"{root}/**/*.txt")) == 3
    storage.delete_folder(f"{root}/a")
    assert list(storage.files(root)) == [f"{root}/ab/3.txt"]
    assert storage.read_if_present(f"{root}/a/1.txt") is None


def test_a_failed_write_leaves_nothing(root):
    with pytest.raises(ZeroDivisionError), storage.writing(f"{root}/a") as draft:
        Path(draft).write_text("half")
        raise ZeroDivisionError
    assert storage.files(root) == {}


def test_a_swap_needs_the_content_that_was_found(root):
    path, swap = f"{root}/latest.json", storage.at(root).swap
    assert not swap(path, b"one", b"two")
    assert swap(path, None, b"one")
    assert not swap(path, None, b"two")
    assert not swap(path, b"zero", b"two")
    assert swap(path, b"one", b"three")
    assert storage.read(path) == b"three"


def test_a_missing_bucket_is_named(minio):
    with pytest.raises(RelexError, match=r"s3://no-such-bucket/a.*NoSuchBucket"):
        storage.write("s3://no-such-bucket/a", b"")
