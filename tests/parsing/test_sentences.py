from itertools import pairwise

import pytest
from helpers import doc
from hypothesis import given
from hypothesis import strategies as st

from relex.documents import Document, Mention
from relex.pairs import sentence_of
from relex.parsing.sentences import split_sentences


@pytest.mark.parametrize(
    "marked",
    [
        "It rose.| It fell!| Why?| 12 rats died.",
        "Doses (e.g. 5 mg i.v. Daily) vs. Placebo, cf. Fig. 2, as Smith et al. (2001) saw.",
        "It was given i.v.| The rats slept.",
        "E. coli and J. Smith lack vitamin K.| We saw it.",
        "Levels fell.| mRNA rose.| p53 did not.",
        'He said "stop."| Then\nit ended\n|\nA new paragraph',
        "We used <Chemical>St. John. Wort</Chemical> daily.",
    ],
)
def test_sentences_end_where_marked(marked):
    document = doc(marked.replace("|", ""))
    expected = [doc(part).text.strip() for part in marked.split("|")]
    assert [document.text[start:end] for start, end in split_sentences(document)] == expected


def test_a_title_ends_a_sentence_and_given_sentences_win():
    assert split_sentences(doc("A case it rose", breaks=(6,))) == [(0, 6), (7, 14)]
    assert split_sentences(doc("One. Two.", sentences=((0, 9),))) == [(0, 9)]


@given(st.text("Aa. \n?", min_size=1, max_size=40), st.data())
def test_sentences_cover_the_text_and_cut_no_mention(text, data):
    start = data.draw(st.integers(0, len(text) - 1))
    mention = Mention("m", "T", start, data.draw(st.integers(start + 1, len(text))))
    sentences = split_sentences(Document("1", text, (mention,)))
    assert "".join("".join(text[a:b] for a, b in sentences).split()) == "".join(text.split())
    assert all(before[1] <= after[0] for before, after in pairwise(sentences))
    if words := mention.cut(text).rstrip():
        first, last = sentences[sentence_of(mention, sentences)]
        assert first <= start and start + len(words) <= last
