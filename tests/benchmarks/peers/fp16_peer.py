"""The best hand-written loop: transformers' own model in fp16, over sentences sorted by length.

python fp16_peer.py MODEL INPUT OUTPUT DEVICE

It prints its seconds from file to file, without loading. It takes each word's best tag, so it is
spared the CRF.
"""

import json
import sys
import time
from pathlib import Path

import torch
from safetensors.torch import load_file
from transformers import AutoConfig, AutoModelForTokenClassification, PreTrainedTokenizerFast

BATCH = 1024


def load(folder, device):
    manifest = json.loads((folder / "manifest.json").read_text())
    config = AutoConfig.for_model(**manifest["network"]["config"])
    model = AutoModelForTokenClassification.from_config(config)
    weights = load_file(folder / "weights.safetensors")
    del weights["crf.transitions"]
    model.load_state_dict({name.removeprefix("model."): own for name, own in weights.items()})
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_file=str(folder / "tokenizer.json"),
        pad_token="<pad>",
        model_max_length=config.max_position_embeddings - 2,
    )
    return model.to(device, torch.float16).eval(), tokenizer, manifest["labels"]


@torch.inference_mode()
def tag(model, tokenizer, labels, sentences):
    tags = [None] * len(sentences)
    # Letters foretell subwords better than words do, and cost no second pass of the tokenizer.
    sizes = [len(" ".join(sentence)) for sentence in sentences]
    order = sorted(range(len(sentences)), key=sizes.__getitem__)
    for start in range(0, len(order), BATCH):
        chosen = order[start : start + BATCH]
        batch = tokenizer(
            [sentences[place] for place in chosen],
            is_split_into_words=True,
            padding=True,
            truncation=True,
        )
        inputs = [torch.tensor(batch[name]) for name in ("input_ids", "attention_mask")]
        best = model(*(own.to(model.device) for own in inputs)).logits.argmax(2).tolist()
        for row, place in enumerate(chosen):
            firsts = dict(zip(batch.word_ids(row)[::-1], best[row][::-1], strict=True))
            tags[place] = [labels[firsts.get(word, 0)] for word in range(len(sentences[place]))]
    return tags


def main(folder, source, output, device):
    torch.backends.cuda.enable_cudnn_sdp(False)  # it would make a plan for every new length
    loaded = load(Path(folder), device)
    tag(*loaded, [["Jakarta"] * 20] * 8)
    start = time.perf_counter()
    rows = [part.split("\n") for part in Path(source).read_text("utf-8").strip().split("\n\n")]
    tags = tag(*loaded, [[row.partition("\t")[0] for row in own] for own in rows])
    with open(output, "w", encoding="utf-8") as file:
        for own, found in zip(rows, tags, strict=True):
            file.write("".join(map("{}\t{}\n".format, own, found)) + "\n")
    print(time.perf_counter() - start)


if __name__ == "__main__":
    main(*sys.argv[1:])
