"""Search by meaning: a life and paraphrases with a real model, and the cost of 36,500 vectors."""

import argparse
import json
import random
import tempfile
from pathlib import Path

import common
import quality
from fake_server import Server
from membridge.language.words import stems


def life():
    import minilm

    quality.show_life(minilm.serve())


def paraphrases(conversations):
    import minilm

    env = minilm.serve()
    for name, pairs in json.loads(Path(__file__).with_name("paraphrases.json").read_text()).items():
        print(name)
        find_pairs(conversations, pairs, env)


def find_pairs(conversations, pairs, model):
    assert not [pair for pair in pairs if set(stems(pair[0])) & set(stems(pair[1]))]
    rng = random.Random(3)
    said = [turn[2].partition(": ")[2] for turns, _ in conversations for turn in turns]
    notes = rng.sample(said, 1000 - len(pairs)) + [note for note, _ in pairs]
    rng.shuffle(notes)
    with tempfile.TemporaryDirectory() as folder:
        box = common.new_box(folder)
        common.write_logs(box, common.spread(notes, 10))
        for name, env in (("keywords", {}), ("with the model", model)):
            box.env |= env
            if env:
                box.run("embed")
            missed = [
                query
                for note, query in pairs
                if note not in box.texts("--limit", "5", "--semantic", query)
            ]
            print(f"  {name}: {len(pairs) - len(missed)} of {len(pairs)} in the top 5")
        print("  missed:", missed)


def cost(conversations):
    def embed(texts):
        return [[byte - 128 for byte in random.Random(text).randbytes(768)] for text in texts]

    with tempfile.TemporaryDirectory() as folder:
        box = common.new_box(folder)
        common.write_logs(box, common.spread(common.spliced(conversations, 36_500), 100))
        env = {"EMBEDDING_URL": Server(embed).url}
        process = box.start("embed", env=env)
        print(process.communicate()[0].decode().strip())
        questions = [text for _, asked in conversations for text, _ in asked][::100]
        actions = {
            "keywords": lambda text: box.search(text),
            "semantic": lambda text: box.search("--semantic", text, env=env),
        }
        times = common.compare(actions, questions)
        box.env |= env
        added = times["semantic"] / times["keywords"] - 1
        print(f"keywords {times['keywords']:.0f} ms; --semantic adds {added:.1f} times that")
        print(
            f"peak memory {common.peak_megabytes(box, 'search', '--semantic', questions[0]):.0f} MB"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["life", "paraphrases", "cost"])
    parser.add_argument("locomo", nargs="?", help="needed by all but life")
    args = parser.parse_args()
    if args.part == "life":
        life()
    elif args.locomo:
        {"paraphrases": paraphrases, "cost": cost}[args.part](common.locomo(args.locomo))
    else:
        parser.error(f"{args.part} needs the LoCoMo file")
