"""What every architecture, and every ablation of MASS, must do."""

import numpy as np
import pytest
import torch
from helpers import DEMO, SMALL, doc

import relex
from relex.models import mass, svm
from relex.models.bags import list_bags
from relex.models.members import load_member, read_member_info, save_member
from relex.models.network import pool
from relex.models.settings import ABLATIONS, make_settings
from relex.parsing.candidates import Candidates
from relex.task import infer_task
from relex.training.dataset import build_dataset
from relex.training.loop import fit_member
from relex.training.sampling import under_sample
from relex.training.split import hold_out

CPU = torch.device("cpu")
SETTINGS = {"mass": SMALL, "mass-baseline": SMALL, "cnn": {"epochs": 4}, "svm": {}}


@pytest.fixture(scope="module")
def corpus(parse):
    return [parse(*relex.read(DEMO / name)) for name in ("train.jsonl", "test.jsonl")]


@pytest.fixture(scope="module")
def dataset(corpus, vectors):
    def dataset(arch, values, train=corpus[0], dev=corpus[1]):
        task = infer_task([parsed.document for parsed in train])
        return build_dataset(train, dev, task, arch, make_settings(arch, values), vectors)

    return dataset


@pytest.mark.parametrize("arch", SETTINGS)
def test_it_learns_reloads_and_a_batch_equals_its_rows(dataset, arch, tmp_path):
    data = dataset(arch, SETTINGS[arch])
    fitted = fit_member(data, 0, CPU)
    assert fitted.dev_f1 > 0.6

    examples = data.train.examples
    together = examples.score(fitted.member).pairs
    alone = [
        examples.take(np.array([i])).score(fitted.member).pairs[0] for i in range(len(examples))
    ]
    np.testing.assert_allclose(alone, together, atol=1e-5)

    save_member(str(tmp_path), file="members/a.safetensors", **fitted._asdict())
    loaded = load_member(
        str(tmp_path), read_member_info(f"{tmp_path}/members/a.safetensors"), data.blank_member()
    )
    np.testing.assert_array_equal(examples.score(loaded).pairs, together)


@pytest.mark.parametrize(
    ("arch", "changes"),
    [("cnn", {}), ("mass", {}), *(("mass", each) for each in ABLATIONS.values())],
    ids=["cnn", "mass", *ABLATIONS],
)
def test_all_parameters_get_gradients(dataset, arch, changes):
    data = dataset(arch, changes)
    member = data.blank_member()
    logits = member(data.train.examples.features)
    sum(
        each.square().sum() for each in (logits.directed, logits.undirected) if each is not None
    ).backward()
    assert [
        name for name, p in member.named_parameters() if p.grad is None or not p.grad.any()
    ] == []
    if changes:
        shapes = [
            [p.shape for p in each.parameters()]
            for each in (member, dataset("mass", {}).blank_member())
        ]
        assert shapes[0] != shapes[1]


@pytest.mark.parametrize("changes", [{}, *ABLATIONS.values()], ids=["mass", *ABLATIONS])
def test_sharing_prefixes_gives_what_the_plain_forward_pass_does(dataset, changes):
    data = dataset("mass", changes)
    member, paths = data.blank_member().eval(), data.train.examples.features
    for parameter in member.parameters():
        torch.nn.init.normal_(parameter, std=0.1)
    with torch.inference_mode():
        shared = member(paths).directed
    assert (
        len(paths.readings[0].tags) < paths.lengths.sum() / 2
        and len(paths.lengths) >= mass._FEWEST_SHARING
    )
    torch.testing.assert_close(shared, member(paths).directed, atol=1e-5, rtol=0)


def test_a_seed_fixes_the_member(dataset):
    data = dataset("mass", SMALL | {"epochs": 1})
    first, again, other = (
        data.dev.examples.score(fit_member(data, seed, CPU).member).pairs for seed in (1, 1, 2)
    )
    assert (first == again).all() and (first != other).any()


def test_max_norm_holds_the_weights_down(dataset):
    def largest(limit):
        member = fit_member(dataset("mass", SMALL | {"max_norm": limit}), 0, CPU).member
        return max(p.flatten(1).norm(dim=1).max() for p in member.parameters() if p.dim() > 1)

    assert largest(0.5) < 0.75 * largest(100)


def test_training_stops_early_when_dev_gets_worse(dataset):
    data = dataset("mass", SMALL | {"epochs": 30, "patience": 1, "learning_rate": 0.0002})
    # With its two relation types swapped, the dev set gets worse as the model learns.
    data.dev.targets[:, [1, 3]] = data.dev.targets[:, [3, 1]]
    fitted = fit_member(data, 0, CPU)
    assert len(fitted.epochs) < 30
    assert fitted.dev_f1 == fitted.epochs[-2].dev_f1 > fitted.epochs[-1].dev_f1


def test_inverse_paths_double_the_examples_and_turn_their_labels(dataset, parse):
    parsed = parse(doc("<A>Fire</A> makes <A>smoke</A>.", "makes m1 m2"))
    plain, doubled = (
        dataset("mass", {"inverse_paths": on}, parsed, parsed).train for on in (False, True)
    )
    assert (plain.targets.argmax(1).tolist(), doubled.targets.argmax(1).tolist()) == ([1], [1, 2])
    forward, backward = doubled.examples.features.tokens.tolist()
    assert forward == backward[::-1]


def test_under_sampling_keeps_every_positive(dataset, parse):
    parsed = parse(doc(", ".join(f"<A>a{i}</A>" for i in range(30)), "r m1 m2", "r m3 m4"))
    split = dataset("cnn", {}, parsed, parsed).train
    negative = split.targets[under_sample(split, 0.25, np.random.default_rng(0)), 0]
    assert (~negative).sum() == 2 and 80 < negative.sum() < 140


def test_a_bag_adds_odds_but_a_huge_one_proves_no_more():
    def probability(paths):
        logits = torch.tensor([[0.0, 0.01]]).log().nan_to_num(neginf=0).repeat(paths, 1)
        return pool(logits, torch.zeros(paths, dtype=torch.long), 1).softmax(-1)[0, 1].item()

    assert probability(3) == pytest.approx(0.03 / 1.03)
    assert probability(1000) == pytest.approx(probability(16))


def test_svm_features_are_those_of_the_paper(parse):
    [parsed] = parse(
        doc(
            "So far our <A>parser</A> b1 b2 b3 b4 b5 b6 b7 b8 uses <A>rules</A> of one kind",
            "r m2 m1",
            pairs=(("m2", "m1"),),
            directed_pairs=True,
        )
    )
    [(pair, [candidate])] = list_bags(infer_task([parsed.document]), Candidates(parsed))
    view = svm.view(candidate, pair)
    assert [" ".join(words) for words in view.words] == [
        "far our",
        "parser",
        "b1 b2 b3 b4 b6 b7 b8 uses",
        "rules",
        "of one",
    ]
    assert {
        "reverse=True",
        "between[7].word=uses",
        "right[0].tag=NNS",
        "left[0].entity=A",
        "down[0]=dobj",
    } <= set(view.sparse)


def test_whole_documents_are_held_out_with_their_copies(corpus):
    train, dev = hold_out(corpus[0] * 2, [], 0.2)
    ids = [{parsed.document.id for parsed in part} for part in (train, dev)]
    assert ids[0].isdisjoint(ids[1]) and len(dev) == 2 * len(ids[1]) == pytest.approx(41, abs=2)
    assert hold_out(corpus[0], corpus[0][:3], 0.2) == (corpus[0][3:], corpus[0][:3])
