import os
import signal
from pathlib import Path

import pytest
import torch
from support import ROOT, as_conll, invented_corpus, run, tiny_encoder

# A shell's background job ignores Ctrl-C, and so would the commands that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

# Triton reads this as it is imported.
if not torch.cuda.is_available():
    os.environ["TRITON_INTERPRET"] = "1"


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """No test reads the user's cache, or reaches the hub."""
    os.environ["IDTOOLS_CACHE"] = str(tmp_path_factory.mktemp("cache"))
    os.environ["HF_HUB_OFFLINE"] = "1"


@pytest.fixture(scope="session")
def card():
    """The GPU, or without one the CPU under Triton's interpreter."""
    pytest.importorskip("triton", reason="Triton is not installed: it is for Linux only")
    from idtools.neural.device import require_card

    return require_card()


@pytest.fixture(scope="session")
def data():
    folder = Path(os.environ.get("IDTOOLS_DATA", ROOT.parent / "shared/data"))
    if not folder.is_dir():
        pytest.skip("the corpora are absent: point IDTOOLS_DATA at them")
    return folder


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    """A folder with train.conll and dev.conll, whose columns are token, POS and NER."""
    folder = tmp_path_factory.mktemp("corpus")
    (folder / "train.conll").write_text(as_conll(invented_corpus(200, seed=1)))
    (folder / "dev.conll").write_text(as_conll(invented_corpus(40, seed=2)))
    return folder


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    return tiny_encoder(tmp_path_factory.mktemp("encoder"), "xlm-roberta")


@pytest.fixture(scope="session")
def fasttext_file(tmp_path_factory, corpus):
    path = tmp_path_factory.mktemp("vectors") / "id.bin"
    assert run("pretrain", "vectors", "--width", 8, "-o", path, corpus / "train.conll").stderr == ""
    return path


def _trained(folder, corpus, *options):
    run("train", "-o", folder, "--dev", corpus / "dev.conll", *options, corpus / "train.conll")
    return folder


@pytest.fixture(scope="session")
def transformer_model(tmp_path_factory, corpus, encoder):
    options = ["--encoder", encoder, "--epochs", 20, "--learning-rate", 5e-3, "--batch-size", 128]
    return _trained(tmp_path_factory.mktemp("transformer"), corpus, *options)


@pytest.fixture(scope="session")
def compact_model(tmp_path_factory, corpus):
    options = ["--arch", "compact", "--epochs", 8, "--batch-size", 128]
    return _trained(tmp_path_factory.mktemp("compact"), corpus, *options)


@pytest.fixture(params=["compact_model", "transformer_model"])
def model(request):
    return request.getfixturevalue(request.param)
