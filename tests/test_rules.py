import pytest
from helpers import doc

from relex.errors import RelexError, UsageError
from relex.findings import Argument, Verdict
from relex.pairs import entities
from relex.parsing.sentences import split_sentences
from relex.parsing.trees import ParsedDocument
from relex.rules import RuleSet
from relex.task import Task


def task(level, **types):
    return Task(
        level=level,
        types={name.replace("_", "-"): {"arguments": [pair]} for name, pair in types.items()},
    )


TASKS = {
    "ddi": task("mention", effect=("D", "D")),
    "cdr": task("concept", CID=("C", "D")),
    "scienceie": task("mention", Synonym_of=("K", "K"), Hyponym_of=("K", "K")),
}


def revise(name, tagged, *predictions, hierarchy=None):
    document = doc(tagged)
    sides = {
        m.id: Argument(entities(document, m, TASKS[name].level)[0], m) for m in document.mentions
    }
    verdicts = [
        Verdict(kind, sides[head], sides[tail], 0.9, 3)
        for kind, head, tail in map(str.split, predictions)
    ]
    parsed = ParsedDocument(document, split_sentences(document), {})
    revised = RuleSet(name, hierarchy).build(TASKS[name])(parsed, verdicts)
    return {
        (v.head.mention.cut(document.text), v.type, v.tail.mention.cut(document.text), v.rule)
        for v in revised
    }


@pytest.mark.parametrize(
    ("tagged", "kept"),
    [
        ("<D>Aspirin</D> potentiates <D>aspirin</D>", False),
        ("<D>Coumadin</D> (<D>warfarin</D>)", False),
        ("<D>NSAIDs</D>, such as <D>aspirin</D>", False),
        ("<D>digoxin</D>, and <D>aspirin</D>", False),
        ("<D>digoxin</D> or <D>aspirin</D>", False),
        ("Avoid taking <D>digoxin</D> and <D>aspirin</D> together", True),
        ("<D>Aspirin</D> potentiates <D>warfarin</D>", True),
    ],
)
def test_ddi_drops_drugs_that_stand_side_by_side(tagged, kept):
    assert bool(revise("ddi", tagged, "effect m1 m2")) == kept


def test_ddi_sees_a_coordination_across_its_other_members():
    assert not revise("ddi", "<D>a</D>, <D>b (x)</D> and <D>c</D>", "effect m1 m3")


BODY = '<C id="x:2">B</C> and <C id="x:3">c</C> and <C id="x:3">c</C> gave <D id="x:8">harm</D> and <D id="x:9">rash</D>.'


def test_cdr_falls_back_on_the_title_or_else_the_most_frequent_chemical():
    titled = f'On <C id="x:1">a</C>. {BODY}'
    assert revise("cdr", titled) == {
        ("a", "CID", name, "cdr:title-chemical") for name in ("harm", "rash")
    }
    assert revise("cdr", f"A case. {BODY}") == {
        ("c", "CID", name, "cdr:frequent-chemical") for name in ("harm", "rash")
    }
    assert revise("cdr", titled, "CID m2 m5") == {("B", "CID", "harm", None)}


@pytest.mark.parametrize(
    "content",
    [
        "x:9\tx:5\nx:5\tx:8\nx:8\tx:8\n",
        "\ufeffChild,Parent\r\nx:9,x:5\r\n\r\nx:5,x:8\r\n",
        "x:9;x:5\nx:5;x:8\n",
        '# Notes, a lot\n# DiseaseName\tDiseaseID\tParentIDs\n#\n"Rash, red\tx:9\tx:4|x:5\nSkin\tx:5\tx:8\n',
    ],
)
def test_cdr_prefers_the_more_specific_disease_of_a_chemical(tmp_path, content):
    (tmp_path / "tree").write_text(content)
    found = revise(
        "cdr", BODY, "CID m1 m4", "CID m1 m5", "CID m2 m4", hierarchy=str(tmp_path / "tree")
    )
    assert found == {("B", "CID", "rash", None), ("c", "CID", "harm", None)}


def test_rules_refuse_what_they_cannot_use(tmp_path):
    (tmp_path / "tree").write_text("just words\n")
    with pytest.raises(RelexError, match="holds no hierarchy"):
        revise("cdr", BODY, hierarchy=str(tmp_path / "tree"))
    for name in ("cdr", "scienceie"):
        with pytest.raises(UsageError, match="need a model of"):
            RuleSet(name).build(TASKS["ddi"])


@pytest.mark.parametrize(
    ("tagged", "predictions", "expected"),
    [
        (
            "<K>density functional theory</K> (<K>DFT</K>)",
            [],
            {("density functional theory", "Synonym-of", "DFT", "abbreviation")},
        ),
        (
            "<K>salt</K>, also called <K>halite</K>",
            [],
            {("salt", "Synonym-of", "halite", "also-called")},
        ),
        (
            "<K>metals</K> such as <K>iron</K> and <K>tin</K>",
            ["Hyponym-of m1 m2"],
            {
                ("iron", "Hyponym-of", "metals", "such-as"),
                ("tin", "Hyponym-of", "metals", "list-mate"),
            },
        ),
        (
            "<K>iron</K> and other <K>metals</K>",
            [],
            {("iron", "Hyponym-of", "metals", "and-other")},
        ),
        ("<K>iron</K>/<K>tin</K>", ["Synonym-of m1 m2"], set()),
        ("(<K>iron</K>) <K>tin</K>", ["Synonym-of m1 m2"], set()),
    ],
)
def test_scienceie(tagged, predictions, expected):
    found = revise("scienceie", tagged, *predictions)
    assert found == {(*relation, f"scienceie:{rule}") for *relation, rule in expected}
