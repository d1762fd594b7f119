import functools
import hashlib
import http.server
import io
import json
import tarfile
import threading

import pytest
from helpers import DEMO, PARSER, causing, cli, rows
from stanza_model import train_stanza

import relex
from relex.cache import cached, fetch_package
from relex.errors import RelexError
from relex.parsing import find_parser, load_parser
from relex.parsing.paths import ancestors
from relex.parsing.spacy_parser import model_folder
from relex.parsing.trees import Sentence


@pytest.fixture(scope="session")
def stanza(tmp_path_factory, parse):
    parsed = parse(*relex.read(DEMO / "train.jsonl"))
    return f"stanza:{train_stanza(tmp_path_factory.mktemp('stanza'), parsed)}"


@pytest.fixture(params=["spacy", "stanza"])
def any_parser(request):
    return load_parser(
        find_parser(PARSER if request.param == "spacy" else request.getfixturevalue("stanza"))
    )


def test_a_sentence_is_one_tree_that_respects_cuts(any_parser):
    text = "Dopaminergic drugs failed. Then β-blockers\n\nhelped\0 a lot!"
    [tree] = any_parser.parse([Sentence(text, [8])])
    words = [text[start:end] for start, end in zip(tree.starts, tree.ends, strict=True)]
    assert "".join(words) == "".join(text.split())
    assert 8 in tree.ends
    assert len({ancestors(tree.heads, token)[-1] for token in range(len(words))}) == 1
    assert len(tree.tags) == len(tree.dependencies) == len(words)
    assert any_parser.parse([]) == []


def test_a_tree_does_not_depend_on_its_neighbours(any_parser):
    sentences = [Sentence(each.text, []) for each in relex.read(DEMO / "test.jsonl")]
    together = any_parser.parse(sentences)
    assert together == any_parser.parse(sentences[::-1])[::-1]
    assert together[3:4] == any_parser.parse(sentences[3:4])


def test_spacy_keeps_no_words(parser):
    before = len(parser._nlp.vocab.strings)
    parser.parse([Sentence(f"Compound X{n} caused rash.", []) for n in range(300)])
    assert len(parser._nlp.vocab.strings) < before + 30


def test_a_model_keeps_to_its_parser(stanza, fit, model, tmp_path):
    own = fit(DEMO / "train.jsonl", parser=stanza, vectors=PARSER)
    cli("extract", DEMO / "test.jsonl", "--model", own, "--out", tmp_path / "store")
    assert len(rows(tmp_path / "store")) > 10

    cli("parse", DEMO / "test.jsonl", "--out", tmp_path / "parsed", "--parser", stanza)
    for arguments in ([tmp_path / "parsed"], [DEMO / "test.jsonl", "--parser", stanza]):
        result = cli("extract", *arguments, "--model", model, "--out", tmp_path / "other", status=1)
        assert "stanza:tiny" in result.stderr and "en_core_web_md" in result.stderr


def test_a_missing_parser_is_an_error_and_not_another_parser(tmp_path, monkeypatch):
    monkeypatch.setenv("STANZA_RESOURCES_DIR", str(tmp_path))
    with pytest.raises(RelexError, match=r"stanza\.download"):
        find_parser("stanza:craft")
    with pytest.raises(RelexError, match=r"no config\.cfg"):
        find_parser(f"spacy:{tmp_path}")


def test_a_moved_spacy_model_is_the_same_parser(model):
    moved = f"spacy:{model_folder('en_core_web_md')}"
    assert find_parser(moved).identity == find_parser(PARSER).identity
    assert list(relex.load(model, parser=moved).extract([causing(1)]))


@pytest.fixture
def channel(tmp_path):
    """A conda channel on loopback with a sound package and one whose digest is wrong."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:bz2") as archive:
        archive.addfile(tarfile.TarInfo("model"))
    packages = {}
    (tmp_path / "noarch").mkdir()
    for name, content in (("sound", packed.getvalue()), ("altered", b"something else")):
        (tmp_path / f"noarch/{name}-1-0.tar.bz2").write_bytes(packed.getvalue())
        record = {"name": name, "version": "1", "build": "0", "build_number": 0, "depends": []}
        packages[f"{name}-1-0.tar.bz2"] = record | {"sha256": hashlib.sha256(content).hexdigest()}
    (tmp_path / "noarch/repodata.json").write_text(
        json.dumps({"info": {"subdir": "noarch"}, "packages": packages})
    )
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_download_is_verified_and_cached_once(channel, tmp_path, monkeypatch):
    monkeypatch.setenv("RELEX_CACHE", str(tmp_path / "cache"))
    folder = cached("sound", lambda to: fetch_package("sound", "1.*", to, channel))
    assert (folder / "model").is_file()
    assert cached("sound", lambda to: pytest.fail("fetched again")) == folder
    with pytest.raises(RelexError, match="SHA-256"):
        cached("altered", lambda to: fetch_package("altered", "1.*", to, channel))
    assert not (tmp_path / "cache/altered").exists()
