"""Many writers and many kills. The tests run a little of this, and tests/bench a lot."""

import json
import random
import re
import time
from concurrent.futures import ThreadPoolExecutor

# For each writing command: its arguments around a token, and the files that must then hold it.
WRITES = {
    "auto_log": (lambda token: [token], r"memory/\d{4}-"),
    "add-node": (lambda token: [token, "thing"], r"memory/mesh\.json"),
    "fact": (lambda token: ["add", "areas/people/sam", token], r"life/.*items\.json"),
    "checkpoint": (lambda token: [token], r"memory/checkpoints/\d"),
    "decision": (lambda token: ["topic", token, "--keep"], r"memory/decisions/\d"),
    "remember": (lambda token: ["topic", token], r"memory/topic\.md"),
    "task": (lambda token: ["add", token], r"memory/CONTEXT\.md"),
    "quarter": (lambda token: ["2", token], r"memory/quarters/\d"),
    "link": (lambda token: ["a", "precedes", token], r"memory/mesh\.json"),
}


def write(box, name, token, **options):
    return box.run(name, *WRITES[name][0](token), **options)


def concurrent(box, names, writers, each):
    """Return the (command, token) of every write. All of them must succeed."""

    def writer(w):
        done = [(name, f"w{w}n{n}x") for n, name in enumerate(names * each)]
        for name, token in done:
            write(box, name, token)
        return done

    with ThreadPoolExecutor(writers) as pool:
        return [pair for done in pool.map(writer, range(writers)) for pair in done]


def killed(box, names, kills, seed):
    """Kill writers at random moments until `kills` have died. Return what got through."""
    rng, done, number = random.Random(seed), [], 0
    start = time.monotonic()
    write(box, names[0], "warmup")
    usual = time.monotonic() - start
    while kills:
        number += 1
        name, token = rng.choice(names), f"k{number}x"
        process = box.start(name, *WRITES[name][0](token))
        time.sleep(usual * rng.uniform(0.5, 1.3))
        process.kill()
        process.communicate()
        if process.returncode == 0:
            done.append((name, token))
        assert process.returncode in (0, -9)
        kills -= process.returncode == -9
        usual *= 0.97 if process.returncode == 0 else 1.01  # stay near the end, where it writes
    return done


def lost(box, done):
    """Return the acknowledged writes that are missing. Every JSON file must parse."""
    files = box.files()
    for path, data in files.items():
        if path.endswith(".json"):
            json.loads(data)
    words = {}
    for name, (_, home) in WRITES.items():
        text = b" ".join(data for path, data in files.items() if re.match(home, path))
        words[name] = set(re.findall(r"\w+", text.decode(errors="replace")))
    return [(name, token) for name, token in done if token not in words[name]]
