import pytest
import spacy

from relex.documents import Document
from relex.entities import MentionSources
from relex.errors import RelexError


@pytest.mark.parametrize(
    ("model", "person"), [("en_core_web_md", "PERSON"), ("dslim/bert-base-NER", "PER")]
)
def test_a_real_model_finds_mentions_all_through_a_long_text(model, person):
    text = "Angela Merkel spoke. " + "the rain went on and " * 150 + "then Barack Obama spoke."
    [tagged] = MentionSources(ner=model, type_map=((person, "Person"),)).tag([Document("1", text)])
    assert [m.cut(text) for m in tagged.mentions if m.type == "Person"] == [
        "Angela Merkel",
        "Barack Obama",
    ]


def test_a_model_that_finds_no_entities_is_refused(tmp_path):
    spacy.blank("en").to_disk(tmp_path)
    with pytest.raises(RelexError, match="no NER component"):
        MentionSources(ner=str(tmp_path)).tag([Document("1", "a")])
