"""The CUDA tests, then the GPU's figures beside their peers', with no network. See docs/gpu.md.

python tests/benchmarks/gpu.py --pack KIT          where the corpora and the hub are
python tests/benchmarks/gpu.py KIT WORK [PART...]  where the card is
"""

import argparse
import atexit
import gzip
import json
import statistics
import subprocess
import sys
import time
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from measure import DATA, ROOT, f1, ours, race, run

sys.path.insert(0, str(ROOT))

TEXT, TOKENIZER = "news.conll.gz", "tokenizer.json"
TESTS = [ROOT / "tests" / name for name in ("test_crf.py", "test_gpu.py")]
NEEDED = "click conllu hypothesis msgspec onnxscript pytest torchcrf transformers xopen".split()
BASE_SHAPE = {
    "hidden_size": 768,
    "num_hidden_layers": 12,
    "num_attention_heads": 12,
    "intermediate_size": 3072,
}
TINY_SHAPE = dict(zip(BASE_SHAPE, (16, 1, 1, 16), strict=True))


def pack():
    from idtools.neural.pretrained import load_tokenizer
    from idtools.training.recipe import DEFAULT_ENCODER

    options.kit.mkdir(parents=True, exist_ok=True)
    text = run([sys.executable, ROOT / "examples/news_text.py", DATA]).stdout
    (options.kit / TEXT).write_bytes(gzip.compress(text.encode()))
    load_tokenizer(DEFAULT_ENCODER).save(str(options.kit / TOKENIZER), pretty=False)


def either(real, rehearsed):
    return rehearsed if options.rehearse else real


def show(name, figure, target=""):
    print(f"  {name:58} {either(f'{figure:>12}  {target}', 'not measured')}", flush=True)


@cache
def card():
    from idtools.neural.device import require_card

    return require_card()


@cache
def news():
    """Sentences as `token<TAB>tag` lines, labelled by the bundled model."""
    tagged = run(ours("tag", "-m", "ner", "--from", "conll", options.kit / TEXT)).stdout
    return tagged.strip().split("\n\n")


def write(name, sentences):
    """The file, and its number of words."""
    (options.work / name).write_text("\n\n".join(sentences) + "\n", "utf-8")
    return options.work / name, sum(sentence.count("\n") + 1 for sentence in sentences)


@cache
def encoder():
    """XLM-R base's shape and tokenizer, with random weights."""
    import torch
    import transformers

    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_file=str(options.kit / TOKENIZER))
    config = transformers.XLMRobertaConfig(
        vocab_size=len(tokenizer),
        max_position_embeddings=514,
        type_vocab_size=1,
        layer_norm_eps=1e-5,
        **either(BASE_SHAPE, TINY_SHAPE),
    )
    torch.manual_seed(0)
    model = transformers.AutoModel.from_config(config)
    model.embeddings.position_embeddings.weight.data *= 0.3  # frozen, they would drown the words
    for part in (model, tokenizer):
        part.save_pretrained(options.work / "encoder")
    return options.work / "encoder"


@cache
def model():
    """Trained on the card, on two fifths of the news, unless an earlier run left it."""
    folder = options.work / either("model", "toy-model")
    if not folder.exists():
        source, _ = write("train.conll", news()[1::5] + news()[2::5])
        settings = ["--epochs", either(3, 1), "--batch-size", 4096, "--learning-rate", 1e-4]
        given = ["--device", "cuda", "--encoder", encoder(), "--no-augment", "-v", "-o", folder]
        subprocess.run(list(map(str, ours("train", *given, *settings, source))), check=True)
    return folder


def tag(source, *more):
    return ours("tag", "-m", model(), "--device", "cuda", source, *more)


def tests():
    if subprocess.run([sys.executable, "-m", "pytest", "-q", *TESTS], cwd=ROOT).returncode:
        atexit.register(print, "TESTS FAILED: no figure above counts until they pass")
        return 1


def agreement():
    source, words = write("held-out.conll", news()[::50])
    tagged = run(tag(source)).stdout
    exact = run(ours("tag", "-m", model(), "--precision", "fp32", source)).stdout
    differing = sum(map(str.__ne__, tagged.split("\n"), exact.split("\n")))
    show(f"tags equal to fp32's, of {words:,}", f"{1 - differing / words:.3%}", "must 99.9%")
    show("F1 against the bundled model's tags", f"{f1(tagged):.1f}", "near 0, the above is void")


def tagging():
    source, words = write("news.conll", either(news(), news()[:3]))
    output, stats = options.work / "out", options.work / "stats.json"

    def rate(command):
        """Words a second from file to file, and the other seconds of the process."""
        runs = []
        for _ in range(either(3, 1)):
            whole = run([*command, "-o", output, "--stats", stats]).seconds
            runs.append((json.loads(stats.read_text())["inputs"][0]["seconds"], whole))
        seconds, whole = statistics.median_low(runs)
        return words / seconds, whole - seconds

    speed, loading = rate(tag(source))
    show(f"id-tag on {words:,} words, words/s", f"{speed:,.0f}", "must 1,200,000, goal 2,000,000")
    show("its start and loading, seconds", f"{loading:.2f}")
    peer = [sys.executable, Path(__file__).parent / "peers/fp16_peer.py"]
    theirs = words / float(run([*peer, model(), source, output, card().place]).stdout)
    show("the sorted fp16 loop, words/s", f"{theirs:,.0f}")
    show("ours over theirs", f"{speed / theirs:.1f}", "must 10")
    if not options.rehearse:
        show("with --confidence, words/s", f"{rate(tag(source, '--confidence'))[0]:,.0f}")
        for device in ("cpu", "cuda"):
            speed, _ = rate(ours("tag", "--device", device, source))
            show(f"the bundled model on {device}, words/s", f"{speed:,.0f}")


def startup():
    commands = {"id-tag": tag("-"), "torch": [sys.executable, "-c", "import torch"]}
    seconds = race(commands, either(5, 1), "Joko Widodo tiba di Bogor.\n")
    beyond = seconds["id-tag"] - seconds["torch"]
    show("one sentence, seconds beyond importing torch", f"{beyond:.2f}", "must 5, goal 2")


def viterbi():
    from gpu_crf import viterbi_seconds

    lengths = [sentence.count("\n") + 1 for sentence in news()[: either(8192, 2)]]
    for types in (3, 23):
        mine, theirs = viterbi_seconds(card(), lengths, types, either(3, 1))
        show(f"{2 * types + 1} tags, words/s", f"{sum(lengths) / mine:,.0f}")
        show("times pytorch-crf's", f"{theirs / mine:,.0f}", "must 100, goal 1,000")


def step():
    from gpu_crf import step_seconds

    from idtools.formats.reader import Reader
    from idtools.training.corpus import read_corpus
    from idtools.training.lessons import gold_lessons
    from idtools.training.recipe import recipe_for

    source = str(write("steps.conll", news()[:10_000])[0])
    gold = read_corpus([(source, Reader().tables(source))], None)
    for size in either((512, 4096), (32,)):
        recipe = recipe_for("transformer", encoder=str(encoder()), batch_size=size)
        lessons = gold_lessons(gold, None, recipe, ())
        mine, theirs = step_seconds(card(), recipe, lessons, either(40, 1), either(3, 1))
        show(f"a step of {size:,} subwords, ms", f"{1000 * mine:.1f}")
        show("pytorch-crf's over ours", f"{theirs / mine:.1f}", "must 2, goal 4")


PARTS = {part.__name__: part for part in (tests, agreement, tagging, startup, viterbi, step)}


def main():
    if missing := [name for name in NEEDED if not find_spec(name)]:
        sys.exit(f"cannot import {', '.join(missing)}: docs/gpu.md lists what this needs")
    import torch

    options.work.mkdir(parents=True, exist_ok=True)
    if options.rehearse:
        del PARTS["tests"]  # they run this
    elif not torch.cuda.is_available() or not card().is_card:
        sys.exit("there is no CUDA card: --rehearse tries this script without one")
    elif not card().has_kernels:
        sys.exit("Triton cannot compile for this card: docs/gpu.md lists what it needs")
    else:
        print(torch.cuda.get_device_name(), "with torch", torch.__version__)
    status = 0
    for name in options.parts or PARTS:
        print(f"{name}, at {time.strftime('%T')}", flush=True)
        status = PARTS[name]() or status
    sys.exit(status)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("kit", type=Path, help=f"a folder with {TEXT} and {TOKENIZER}")
    parser.add_argument("work", type=Path, nargs="?", help="a folder for inputs and models")
    parser.add_argument("parts", nargs="*", help=f"some of: {' '.join(PARTS)}")
    parser.add_argument("--pack", action="store_true", help="fill the kit")
    parser.add_argument(
        "--rehearse", action="store_true", help="at toy sizes, under TRITON_INTERPRET=1"
    )
    options = parser.parse_intermixed_args()
    if options.pack == bool(options.work) or not PARTS.keys() >= set(options.parts):
        parser.error("give --pack KIT, or KIT, WORK and known parts")
    pack() if options.pack else main()
