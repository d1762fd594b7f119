import os
import secrets
import socket
import subprocess
import urllib.request

os.environ |= {"OMP_NUM_THREADS": "1", "AWS_EC2_METADATA_DISABLED": "true"}
os.environ.pop("RAY_ADDRESS", None)

import pytest
import torch
from helpers import DEMO, PARSER, SMALL, wait_for
from hypothesis import settings

from relex.cache import cached, fetch_package
from relex.models.settings import make_settings
from relex.models.vectors import Vectors, prepare_vectors
from relex.parsing import find_parser, load_parser
from relex.parsing.candidates import parse_documents
from relex_pipelines.ensemble import Ensemble, prepare
from relex_pipelines.options import TrainOptions

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=100, database=None
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def parser():
    return load_parser(find_parser(PARSER))


@pytest.fixture(scope="session")
def parse(parser):
    return lambda *documents, type_pairs=None: parse_documents(documents, parser, type_pairs)


@pytest.fixture(scope="session")
def vectors():
    return Vectors(prepare_vectors(PARSER)[1])


@pytest.fixture(scope="session")
def fit(tmp_path_factory):
    """Train in this process, to spare Ray's start-up where Ray is not what is tested."""

    def fit(corpus, **values):
        out = tmp_path_factory.mktemp("model")
        defaults = {"parser": PARSER, "workers": 1, "members": 1, "set": SMALL}
        options = TrainOptions.build({"inputs": str(corpus), "out": str(out), **defaults, **values})
        chosen = make_settings(options.arch, options.set)
        data, table = prepare(options, chosen, str(tmp_path_factory.mktemp("cache")))
        ensemble = Ensemble(data, options.arch, chosen, table, 0, options.members, options.out)
        for job in ensemble.jobs:
            job.run(torch.device("cpu"), lambda share: None)
        ensemble.save(options.vote)
        return out

    return fit


@pytest.fixture(scope="session")
def model(fit):
    """Three small MASS members that tell `causes` from `treats`."""
    return fit(DEMO / "train.jsonl", members=3)


@pytest.fixture(scope="session")
def minio(tmp_path_factory):
    """A real MinIO on loopback, and the environment that points boto3 at it."""
    folder = cached("minio-2025", lambda to: fetch_package("minio-server", "2025.*", to))
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    secret, data = secrets.token_hex(16), tmp_path_factory.mktemp("minio")
    quiet = {"MINIO_UPDATE": "off", "MINIO_BROWSER": "off", "MINIO_CALLHOME_ENABLE": "off"}
    server = subprocess.Popen(
        [folder / "bin/minio", "server", data / "data", "--address", address, "--quiet"],
        env={"HOME": str(data), "MINIO_ROOT_USER": "relex", "MINIO_ROOT_PASSWORD": secret, **quiet},
    )

    def ready():
        try:
            return urllib.request.urlopen(f"http://{address}/minio/health/cluster").status == 200
        except OSError:
            return False

    with pytest.MonkeyPatch.context() as patch:
        for name in [
            name
            for name in os.environ
            if name.startswith(("AWS_PROFILE", "AWS_ENDPOINT", "AWS_SESSION"))
        ]:
            patch.delenv(name)
        patch.setenv("AWS_ENDPOINT_URL", f"http://{address}")
        patch.setenv("AWS_ACCESS_KEY_ID", "relex")
        patch.setenv("AWS_SECRET_ACCESS_KEY", secret)
        patch.setenv("AWS_DEFAULT_REGION", "us-east-1")
        try:
            wait_for(ready, 60)
            yield
        finally:
            server.kill()
            server.wait()


@pytest.fixture
def bucket(minio):
    import boto3

    name = f"test-{secrets.token_hex(4)}"
    boto3.client("s3").create_bucket(Bucket=name)
    return f"s3://{name}"
