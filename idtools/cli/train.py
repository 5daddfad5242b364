"""id-train"""

import os
import sys
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from math import isfinite
from pathlib import Path
from typing import Any

import click

from idtools.cli import options, usage
from idtools.cli.command import Filter, complain
from idtools.training.recipe import CLASSIC, DEFAULT_ENCODER, NO_AUGMENTATION, TAGGERS


def _fractions(
    ctx: click.Context, parameter: click.Parameter, values: Sequence[str]
) -> list[float]:
    share: click.ParamType[Any] = click.FloatRange(0, 1, min_open=True)
    items = options.comma_separated(ctx, parameter, values)
    if not all(map(isfinite, fractions := [share(item, parameter, ctx) for item in items])):
        raise click.BadParameter("nan is no share")
    return list(dict.fromkeys(fractions))


@click.command(
    "id-train",
    cls=Filter,
    examples=[
        ("Fine-tune XLM-R.", "id-train -o model --dev dev.conll < train.conll"),
        (
            "Distil it into a small, fast model.",
            "id-train -o small --arch compact --teacher model --unlabelled news.txt train.conll",
        ),
        (
            "With no labels in the language: learn what two teachers make of its text.",
            "id-train -o model --teacher english --teacher dutch --unlabelled news.txt </dev/null",
        ),
        (
            "A BiLSTM-CRF over word vectors and characters.",
            "id-train -o lstm --arch bilstm-crf --embed vectors=id.bin --embed char-cnn in.conll",
        ),
        ("Cross-validate a CRF.", "id-train -o runs --arch crf --folds 5 pos.conll"),
        (
            "Learn the second column, not the entities.",
            "id-train -o pos-model --tag-column 2 train.conll",
        ),
    ],
)
@click.option(
    "-o",
    "--output",
    required=True,
    metavar="DIR",
    type=click.Path(path_type=Path),
    help="The model folder. An earlier model there stays until the new one is whole.",
)
@click.option(
    "--arch",
    "architecture",
    type=options.choice(*TAGGERS),
    help="transformer, the default, is the most accurate, and compact the fastest. The others are "
    "the papers'; crf and maxent need no torch.",
)
@options.recipe
@click.option(
    "--template",
    metavar="FILE",
    help="The features of crf or maxent: a CRF++ template file, rich (the default) or window.",
)
@click.option(
    "--init",
    metavar="MODEL",
    help="Start from this tagger, of any language or task. Other labels get a fresh head. "
    "A few sentences for a bundled model correct only the names that it gets wrong.",
)
@click.option(
    "--encoder",
    metavar="NAME",
    help=f"A BERT-like model, by hub name or folder.  [default: {DEFAULT_ENCODER}]",
)
@click.option(
    "--dev",
    metavar="FILE",
    help="Chooses the best epoch. By default, a tenth of the training data.",
)
@click.option(
    "--teacher",
    "teachers",
    multiple=True,
    metavar="MODEL",
    help="Learn from this model's view of the --unlabelled text. Several are averaged. Labelled "
    "data is then optional: name no file, and leave stdin empty.",
)
@click.option(
    "--unlabelled",
    multiple=True,
    metavar="FILE",
    help="Text or columns for the teachers to label. May be repeated.",
)
@options.screening("Let this quick model label what it is sure of, and ask the teachers the rest.")
@click.option(
    "--vote",
    is_flag=True,
    default=None,
    help="Learn the teachers' majority, word by word, and not their mean probabilities.",
)
@click.option(
    "--min-confidence",
    type=click.FloatRange(0, 1),
    metavar="P",
    help="Leave out an unlabelled sentence if the teachers are less sure than this of any word.",
)
@click.option(
    "--head",
    type=options.choice("crf", "softmax"),
    help="By default crf; softmax for a student without --vote.",
)
@click.option(
    "--scheme",
    type=options.choice("bio", "bioes", "bilou"),
    help="The model's scheme. By default the data's if it is one of these, else bio.",
)
@click.option("--no-augment", is_flag=True, help="Leave case, punctuation and names as they are.")
@click.option(
    "--folds",
    type=click.IntRange(2),
    metavar="K",
    help="Cross-validate. With this, --seeds, --test or several fractions, DIR holds a model for "
    "each run, and their scores go to stdout.",
)
@click.option(
    "--seeds", type=click.IntRange(1), metavar="N", help="Train with N seeds, from --seed on."
)
@click.option(
    "--fraction",
    "fractions",
    multiple=True,
    metavar="F,...",
    callback=_fractions,
    help="Train on this share of the sentences. Several give a learning curve.",
)
@click.option("--test", metavar="FILE", help="Score each run on this file, not on dev.")
@options.training("Subwords in a batch for a transformer, else words.")
@options.tag_column("The column to learn. By default, the entities if there are any.")
@options.reading(*options.LABELLED, "text")
def main(
    files: Sequence[str],
    output: Path,
    recipe_name: str | None,
    settings: Sequence[str],
    embed: Sequence[str],
    dev: str | None,
    teachers: Sequence[str],
    unlabelled: Sequence[str],
    screen: str | None,
    screen_confidence: float | None,
    no_augment: bool,
    folds: int | None,
    seeds: int | None,
    fractions: Sequence[float],
    test: str | None,
    verbose: bool,
    device: str,
    threads: int | None,
    tag_column: str | None,
    format_name: str | None,
    encoding: str,
    token_column: str | None,
    **options_given: Any,
) -> None:
    """Train a tagger for entities or parts of speech, with any label set.

    Reads labelled CoNLL columns or CoNLL-U, and keeps the epoch that scores best on dev. If a run
    is killed, the same command goes on from its last checkpoint. All but crf and maxent need the
    neural extra.
    """
    may_lack_gold = bool(teachers) and list(files) == ["-"]
    if may_lack_gold and (os.isatty(0) or "-" in (dev, test, *unlabelled)):
        files = []
    usage.check_stdin(*files, dev, test, *unlabelled)
    usage.check_screening(screen, screen_confidence)
    usage.refuse(
        (screen and not teachers, "--screen needs --teacher"),
        (bool(teachers) != bool(unlabelled), "--teacher and --unlabelled go together"),
        (folds and test, "give --folds or --test, not both"),
        (folds and teachers, "--folds does not go with --teacher, who may have seen the folds"),
    )

    from idtools.cli.recipes import chosen_recipe
    from idtools.core.errors import listed
    from idtools.engine.chosen_types import ALL
    from idtools.engine.placement import Placement
    from idtools.engine.tagger import Tagger
    from idtools.formats.reader import Reader
    from idtools.formats.sink import open_output
    from idtools.formats.source import source_name
    from idtools.jobs.choice import Choice
    from idtools.jobs.experiments import Experiment, without
    from idtools.training.corpus import Corpus, NoSentences, read_corpus
    from idtools.training.train import Setting, train

    options_given |= NO_AUGMENTATION if no_augment else {}
    options_given |= {"fraction": fractions[0]} if fractions else {}
    recipe, earlier = chosen_recipe(recipe_name, settings, embed, options_given, bool(teachers))
    if recipe.init and folds:
        complain("if the --init model has seen these sentences, the folds' scores will be too high")
    is_experiment = folds or seeds or test or len(fractions) > 1
    if is_experiment and recipe.architecture in CLASSIC and not (folds or test or dev):
        raise click.UsageError("to be scored, crf and maxent need --dev, --test or --folds")
    is_random = recipe.augments or min(fractions or [recipe.fraction]) < 1
    if (seeds or 1) > 1 and recipe.architecture in CLASSIC and not is_random:
        raise click.UsageError("nothing in crf or maxent is random: --seeds needs --fraction")

    def read(*paths: str) -> Corpus:
        reader = Reader(format_name, encoding, token_column)
        return read_corpus([(source_name(path), reader.tables(path)) for path in paths], tag_column)

    def load_teacher(name: str) -> Tagger:
        """It teaches the types that it shows by default, unless the gold has others too."""
        choice = Choice((name,), screen, screen_confidence)
        has_others = gold and gold.classes_not_in(choice.shown_types())
        return replace(choice, types=(ALL,) if has_others else None).load(placement)

    gold = None
    with suppress(NoSentences) if may_lack_gold else nullcontext():
        gold = read(*files) if files else None
    if files and not gold and not os.path.samestat(os.fstat(0), os.stat(os.devnull)):
        complain(
            "stdin is empty, so it learns from the teachers alone: say < /dev/null if so meant"
        )
    if gold and earlier and recipe.corrections is None and not (teachers or is_experiment):
        from idtools.training.corrections import could_correct

        if could_correct(gold, earlier):
            if lacking := gold.classes_not_in(earlier.manifest.types):
                complain(
                    f"{recipe.init} has no {listed(lacking)}, so it will learn these few sentences "
                    "and forget much else: to correct it, use its own types (see id-convert --map)"
                )
            else:
                recipe, _ = chosen_recipe(
                    recipe_name, settings, embed, options_given, may_correct=True
                )
    dev_corpus = read(dev) if dev else None
    if not gold and (recipe.fraction < 1 or len(fractions) > 1 or (seeds and not (dev or test))):
        raise click.UsageError(
            "with no labelled data, --fraction has no use, and --seeds needs --dev"
        )
    placement = Placement(device, threads=threads)
    placement.card(is_heavy=False)  # a missing card is known before any work
    taggers = [load_teacher(name) for name in teachers]
    gold = gold or Corpus.empty(bool(taggers[0].scheme))
    text = (table for path in unlabelled for table in Reader(encoding=encoding).tables(path))
    setting = Setting(taggers, text, earlier, placement, verbose or sys.stderr.isatty(), complain)
    if not is_experiment:
        train(output, recipe, gold, dev_corpus, setting)
        return
    held_out = read(test) if test else None
    setting = replace(setting, unlabelled=[without(table, held_out) for table in text])
    runs = Experiment(output, recipe, setting, fractions or [recipe.fraction], folds, seeds or 1)
    with open_output("-") as write:
        for line in runs.table(gold, dev_corpus, held_out):
            write(line)
