"""`minigrad demo`: train real models in both styles, report what happened, and draw it."""

import argparse
from pathlib import Path

from tqdm import tqdm

from minigrad import datasets
from minigrad.demo import accumulation, compiling, digits, embeddings, pictures


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--text", metavar="FILE", help="learn word embeddings from this text file")
    folder = "the folder for the pictures (default: %(default)s)"
    parser.add_argument("--out", metavar="DIR", type=Path, default="minigrad-demo", help=folder)


def run(arguments: argparse.Namespace) -> int:
    # Whatever can be refused is refused before the training starts.
    source = arguments.text or "Python's help topics"
    corpus = embeddings.Corpus(datasets.text(arguments.text), source)
    arguments.out.mkdir(parents=True, exist_ok=True)

    total = 2 * digits.STEPS + embeddings.STEPS
    with tqdm(total=total, desc="Training", unit=" steps", leave=False) as progress:
        classifier = digits.train(progress.update)
        words, word_losses = embeddings.train(corpus, progress.update)
    sections = [classifier.report(), accumulation.report(), words, compiling.report()]
    for number, section in enumerate(sections, 1):
        print(f"{number}. {section}\n")

    print(f"Pictures are in {arguments.out.resolve()}")
    for name, caption in pictures.save(arguments.out, classifier, word_losses).items():
        print(f"   {name:<12} {caption}")
    return 0
