import gzip
import shutil

import numpy as np
import pytest
from gensim.models import FastText
from gensim.models.fasttext import save_facebook_model
from helpers import DEMO, causing

import relex
from relex.errors import RelexError
from relex.models.vectors import Vectors, prepare_vectors
from relex.models.wordnet import supersenses


def cosine(one, other):
    return one @ other / np.linalg.norm(one) / np.linalg.norm(other)


@pytest.fixture(scope="module")
def fasttext():
    sentences = [each.text.lower().rstrip(".").split() for each in relex.read(DEMO / "train.jsonl")]
    return FastText(sentences, vector_size=16, min_count=1, bucket=500, workers=1, seed=0)


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("RELEX_CACHE", str(tmp_path / "cache"))


def test_spacy_vectors_cover_words_that_training_never_saw(vectors, parser):
    found = vectors.look_up(["giraffe", "GiRaFFe", "qqqzzzqq"])
    assert cosine(found[0], parser._nlp.vocab["giraffe"].vector) > 0.9999
    assert (found[0] == found[1]).all() and not found[2].any()


@pytest.mark.parametrize(
    "name", ["ft.bin", "ft.bin.gz", "ft.vec", "w2v.bin", "w2v.txt.gz", "glove.txt"]
)
def test_vector_files(fasttext, own_cache, tmp_path, name):
    path = tmp_path / name
    if name.startswith("ft.bin"):
        with (gzip.open if name.endswith("gz") else open)(path, "wb") as file:
            save_facebook_model(fasttext, file)
    else:
        fasttext.wv.save_word2vec_format(
            str(path), binary=".bin" in name, write_header="glove" not in name
        )
    known, unknown = Vectors(prepare_vectors(str(path))[1]).look_up(["caused", "causings"])
    assert cosine(known, fasttext.wv["caused"]) > 0.9999
    assert (
        cosine(unknown, fasttext.wv["causings"]) > 0.9999
        if name.startswith("ft.bin")
        else not unknown.any()
    )


@pytest.mark.parametrize(
    "content", [b"", b"hello there\n", b"5 3\na 1 2 3\n", b"0 3\n", b"1 2\na nan 1\n"]
)
def test_a_damaged_vector_file_is_named(own_cache, tmp_path, content):
    (tmp_path / "a.vec").write_bytes(content)
    with pytest.raises(RelexError, match=r"a\.vec cannot be read as word vectors"):
        prepare_vectors(str(tmp_path / "a.vec"))


def test_a_model_carries_its_own_vectors(fasttext, fit, tmp_path):
    fasttext.wv.save_word2vec_format(str(tmp_path / "a.vec"))
    model = shutil.move(
        fit(DEMO / "train.jsonl", vectors=str(tmp_path / "a.vec")), tmp_path / "moved"
    )
    (tmp_path / "a.vec").unlink()
    assert [found.type for found in relex.load(model).extract([causing(1)])] == ["causes"]


def test_supersenses_are_those_of_the_lemma():
    animal, body = 5, 8
    assert supersenses("Dogs", "NNS")[0] == supersenses("mice", "NNS")[0] == animal
    assert supersenses("arteries", "NNS")[0] == body
    assert supersenses("caused", "VBD") == supersenses("cause", "VB") != supersenses("cause", "NN")
    assert supersenses("of", "IN") == supersenses("qqq", "NN") == []
