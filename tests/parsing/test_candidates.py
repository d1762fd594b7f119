from itertools import pairwise

from helpers import doc
from hypothesis import given
from hypothesis import strategies as st

from relex.parsing.candidates import Candidates
from relex.parsing.paths import shortest_path


def candidates(parsed):
    return list(Candidates(parsed).of_types(None))


def test_path_runs_through_the_shared_verb(parse):
    [parsed] = parse(
        doc("<Chemical>Lithium</Chemical> often causes <Disease>severe tremor</Disease>.")
    )
    [candidate] = candidates(parsed)
    assert candidate.draw() == "Lithium <-nsubj- causes -dobj-> tremor"
    assert (candidate.path_directions, candidate.path_tags[1]) == (["up", "down"], "VBZ")


def test_nested_mentions_have_a_path(parse):
    [parsed] = parse(doc("Severe <A><B>lithium</B> <C>toxicity</C></A> occurred."))
    paths = sorted(candidate.path_words for candidate in candidates(parsed))
    assert paths == [["lithium", "toxicity"], ["lithium", "toxicity"], ["toxicity"]]


def test_only_sentences_with_a_wanted_pair_are_parsed(parse):
    document = doc("<A>One</A> is alone. <A>Two</A> met <A>three</A>. <A>Four</A> met <B>five</B>.")
    assert list(parse(document)[0].trees) == [1, 2]
    assert list(parse(document, type_pairs=[("A", "B")])[0].trees) == [2]


@given(st.data())
def test_a_path_follows_arcs_and_visits_no_token_twice(data):
    size = data.draw(st.integers(1, 12))
    heads = [-1, *(data.draw(st.integers(0, token - 1)) for token in range(1, size))]
    source, target = (data.draw(st.integers(0, size - 1)) for _ in range(2))
    path = shortest_path(heads, source, target)
    assert (path.tokens[0], path.tokens[-1]) == (source, target)
    assert len(set(path.tokens)) == len(path.tokens)
    for step, (here, there) in enumerate(pairwise(path.tokens)):
        assert heads[here] == there if step < path.ups else heads[there] == here
    assert path.inverse == shortest_path(heads, target, source)
