"""Running the commands as users do, and small invented corpora and encoders."""

import json
import random
import re
import subprocess
import sys
import time
from pathlib import Path
from unittest import mock

from hypothesis import strategies as st

ROOT = Path(__file__).parent.parent

NAMES = {
    "PER": ["Sari", "Budi Santoso", "Dewi Lestari", "Agus", "Rina Wati Putri"],
    "LOC": ["Bogor", "Medan", "Jawa Barat", "Surabaya"],
    "ORG": ["Bank Contoh", "KPK", "Partai Maju Bersama"],
}
PATTERNS = [
    "PER tiba/VERB di/ADP LOC ./PUNCT",
    "ORG membuka/VERB kantor/NOUN di/ADP LOC ./PUNCT",
    "harga/NOUN beras/NOUN naik/VERB ,/PUNCT kata/VERB PER ./PUNCT",
    "PER dan/CCONJ PER bekerja/VERB untuk/ADP ORG ./PUNCT",
    "hujan/NOUN dan/CCONJ angin/NOUN datang/VERB ./PUNCT",
]


# Any Unicode, mixed with the pieces that the tokenizer's rules look for.
SCRAPS = st.lists(
    st.text(st.characters(), max_size=3)
    | st.sampled_from(
        "Joko Widodo|Joko| di |Bogor|Jawa|Barat|KPK|Dr|S.H|Tbk|Direktur |1|B|ya|Pada|.|. |,| | |\n"
        '|\r\n|"|\u201c|\u201d|(|)|!| - |@|contoh.com|Baca juga:|&amp;|&nbsp;|&eacute;|<b>|</p>'
        "|-|nya|yang|/2023|<a b=|>|\u00a0|\u0301|\u00ad|\U0001f600|\ufe0f|\ud83d |\0".split("|")
    ),
    max_size=25,
).map("".join)


def as_jsonl(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def from_jsonl(text):
    return [json.loads(line) for line in text.split("\n")[:-1]]


def command(name, *arguments):
    return [sys.executable, str(ROOT / "bin" / f"id-{name}"), *map(str, arguments)]


def run(name, *arguments, stdin="", status=0, complaints=1, **options):
    """Run a command. Whatever its status, it must show no traceback, and on success say nothing."""
    data = stdin.encode() if isinstance(stdin, str) else stdin
    done = subprocess.run(command(name, *arguments), input=data, capture_output=True, **options)
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    if status == 1:
        assert done.stderr.startswith(f"id-{name}: ")
        assert done.stderr.count("\n") == complaints
    return done


def failure(name, *arguments, **options):
    """The one line that a command gives for bad data."""
    return run(name, *arguments, status=1, **options).stderr.strip()


def lines(text):
    """Test input on one line: ` / ` is a line break."""
    return "".join(line.strip(" ") + "\n" for line in re.split(" /(?= )", text))


def invented_corpus(size, seed):
    """Sentences of (token, POS, NER)."""
    draw = random.Random(seed)
    sentences = []
    for _ in range(size):
        sentence = []
        for slot in draw.choice(PATTERNS).split():
            if slot in NAMES:
                for place, word in enumerate(draw.choice(NAMES[slot]).split()):
                    sentence.append((word, "PROPN", ("I-" if place else "B-") + slot))
            else:
                sentence.append((*slot.split("/"), "O"))
        sentences.append(sentence)
    return sentences


def write_dumps(folder, files, records):
    folder.mkdir(exist_ok=True)
    for seed in range(files):
        texts = [" ".join(row[0] for row in rows) for rows in invented_corpus(200, seed)]
        articles = (" ".join(texts[at % 190 : at % 190 + 4]) for at in range(records))
        (folder / f"{seed}.jsonl").write_text(as_jsonl({"content": text} for text in articles))


def tree(folder):
    """Every file under it, hidden ones too, with its bytes."""
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def wait_for(condition):
    deadline = time.time() + 120
    while not condition():
        assert time.time() < deadline, "it never happened"
        time.sleep(0.002)


def as_conll(sentences):
    return "".join("".join(" ".join(row) + "\n" for row in rows) + "\n" for rows in sentences)


def assert_same_without_vnni(model):
    import idtools
    from idtools.core.block import Block

    block = Block.of([[row[0] for row in rows] for rows in invented_corpus(50, 9)])
    native = next(idtools.load(model).emissions([block]))[1]
    with mock.patch("idtools.engine.runtime._has_vnni", return_value=False):
        assert (next(idtools.load(model).emissions([block]))[1] == native).all()


def _vocabulary():
    words = sorted({row[0] for sentence in invented_corpus(200, 0) for row in sentence})
    return [word for word in words if len(word) > 1], [chr(code) for code in range(33, 127)]


def _unigram_tokenizer():
    """As in XLM-R, the special tokens are pieces of the vocabulary too."""
    from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers, processors

    words, letters = _vocabulary()
    specials = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    pieces = [(piece, 0.0) for piece in specials] + [("\u2581" + word, -1.0) for word in words]
    pieces += [(piece, -5.0) for piece in ["\u2581", *letters]]
    tokenizer = Tokenizer(models.Unigram(pieces, unk_id=3))
    tokenizer.normalizer = normalizers.Replace(Regex("[\u00ad\u200b]"), "")
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()]
    )
    tokenizer.post_processor = processors.TemplateProcessing(
        "<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 2)]
    )
    tokenizer.add_special_tokens(specials)
    return tokenizer


def tiny_encoder(folder, kind, labels=None, **shape):
    """A random encoder in Hugging Face's format; with labels, under a classifier.

    All but XLM-R come as IndoBERT does: a bare vocab.txt, which means an uncased tokenizer.
    """
    import torch
    import transformers

    folder.mkdir(exist_ok=True)
    if kind == "xlm-roberta":
        tokenizer = _unigram_tokenizer()
        size = tokenizer.get_vocab_size()
        wrapped = transformers.PreTrainedTokenizerFast(
            tokenizer_object=tokenizer, unk_token="<unk>"
        )
        wrapped.save_pretrained(folder)
    else:
        words, letters = _vocabulary()
        pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted({w.lower() for w in words})]
        pieces += letters + ["##" + letter for letter in letters]
        size = len(pieces)
        (folder / "vocab.txt").write_text("\n".join(pieces) + "\n")
    config = transformers.AutoConfig.for_model(
        kind,
        vocab_size=size,
        hidden_size=32,
        embedding_size=16,
        intermediate_size=64,
        num_hidden_layers=2,
        num_attention_heads=2,
        max_position_embeddings=66,
        initializer_range=0.1,
        **({"id2label": dict(enumerate(labels))} if labels else {}),
    )
    config.update(shape)
    torch.manual_seed(0)
    maker = transformers.AutoModelForTokenClassification if labels else transformers.AutoModel
    model = maker.from_config(config)
    # Embeddings stay frozen, so random positions must not drown the words.
    model.base_model.embeddings.position_embeddings.weight.data *= 0.1
    model.save_pretrained(folder)
    return folder


def tagged(*sentences):
    """Columns from `Sari/B-PER pergi`: a word without a tag has O."""
    rows = [[[*word.split("/"), "O"][:2] for word in own.split()] for own in sentences]
    return "".join("".join("\t".join(row) + "\n" for row in own) + "\n" for own in rows)


def untagged(columns):
    """The reverse, from the first and last columns, without the comments."""
    sentences = []
    for group in columns.split("\n\n"):
        rows = [line.split() for line in group.split("\n") if line and not line.startswith("# ")]
        sentences += [" ".join(f"{row[0]}/{row[-1]}".removesuffix("/O") for row in rows)] * bool(
            rows
        )
    return sentences


def saved(path, text):
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    return path
