"""Workspaces that MeshMorize or a person wrote."""

import json

import pytest

from support import copy_tree

PAGE = """# 🆕 Today — May 01, 2026

> Boilerplate wombat

---

## Active projects

(wombat placeholder)

## 🔁 Session Resumed

**Context:** wombat

---
## 📦 Session Wrap — 19:00 UTC

## 09:00 — general
> wombat copy
---

- Borrow the ladder
"""


@pytest.mark.parametrize("name", ["meshmorize", "handwritten"])
def test_reference_queries(box, shared, name):
    copy_tree(shared / "workspaces" / name, box.root)
    for case in json.loads(box.read("queries.json")):
        hits = box.search(case["query"])["hits"][:3]
        assert any(
            h["path"] == case["expect_path"] and case["expect_text"] in h["text"] for h in hits
        ), case


def test_meshmorize_files_open_whole_without_their_generated_text(box):
    log = "\n## 07:45 — startup\n> wombat began\n\n## 09:00 — general\n> Bank call:\nfee is low\n"
    box.write(
        "memory/2026-05-01.md", log + "\n## 10:00 — decision\n> Decision: Van — Hire the lar...\n"
    )
    record = "# Decision: Van\n\n**Date:** May 01, 2026\n\n---\n\n"
    record += "Hire the large van.\n\n---\n\n## Context\n(wombat)\n"
    box.write("memory/decisions/2026-05-01-van.md", record)
    box.write("memory/fresh/today.md", PAGE)
    box.write("memory/RAW_LOG.txt", "wombat\n")
    box.write(
        "memory/quarters/2026-05-01.md", "## 🌅 Q2\n\n**Logged at:** 11:30 UTC\n\n> Sorted trays\n"
    )
    box.write("memory/checkpoints/2026-05-01_1900.json", {"context": "Labelling trays"})
    restart = {"context": "Woke at 07:45 UTC — wombat", "active_node": "memory-system"}
    box.write("memory/checkpoints/latest.json", restart)
    assert box.texts("wombat") == []
    assert box.texts("fee") == ["Bank call:\nfee is low"]
    assert box.texts("van") == ["Van — Hire the large van."]
    assert box.search("sorted")["hits"][0]["time"] == "11:30"
    assert "Labelling trays" in box.out("init-auto")
    assert box.read("memory/2026-05-01.md").endswith("lar...\n\n- Borrow the ladder\n")
    assert "Hire the large" in box.out("decision", "van", "Borrow one")
