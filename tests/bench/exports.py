"""Time an import of a large ChatGPT export, and its peak memory.

    python3 tests/bench/exports.py SAMPLE [MEGABYTES]

SAMPLE is one real conversation. Copies of it, with their own ids and times, fill a zip.
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

COMMAND = [sys.executable, str(Path(__file__).resolve().parents[2] / "scripts/mem-bridge")]


def fill(file, sample, size):
    written = number = 0
    while written < size:
        sample["conversation_id"] = f"copy-{number}"
        for node in sample["mapping"].values():
            if node["message"] and node["message"]["create_time"]:
                node["message"]["create_time"] -= 4 * 3600
        written += file.write((b"," if number else b"[") + json.dumps(sample).encode())
        number += 1
    file.write(b"]")
    return number


def main(sample, megabytes="500"):
    with tempfile.TemporaryDirectory() as home:
        archive = zipfile.ZipFile(f"{home}/export.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1)
        with archive, archive.open("conversations.json", "w", force_zip64=True) as file:
            copies = fill(file, json.loads(Path(sample).read_bytes()), int(megabytes) * 10**6)
        print(f"{megabytes} MB of JSON, {copies:,} conversations")
        env = {"HOME": home, "OPENCLAW_WORKSPACE": f"{home}/memory"}
        for run in ("first", "again"):
            start = time.monotonic()
            subprocess.run(
                [*COMMAND, "capture", "--from", "export.zip"], env=env, cwd=home, check=True
            )
            peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
            print(f"{run}: {time.monotonic() - start:.0f} s, peak {peak:.0f} MB")
        print(f"stored: {sum(p.stat().st_size for p in Path(home).rglob('*.md')) / 1e6:.0f} MB")


if __name__ == "__main__":
    main(*sys.argv[1:])
