"""Decisions, checkpoints, quarters, topic notes and the mesh."""

import json
import unicodedata

import pytest

from support import LOG


@pytest.mark.parametrize("topic", ["CI/CD pipeline", "../x", "🎉🎉", "日" * 150])
def test_any_topic_gets_a_safe_name(box, topic):
    path = box.json("decision", topic, "go ahead", code=0)["path"]
    assert (box.root / path).resolve().parent == box.root / "memory/decisions"
    assert [hit["path"] for hit in box.search("ahead")["hits"]] == [path]
    assert box.json("mesh")["nodes"][0]["note"] == topic
    assert f"Decision: {topic} — go ahead" in box.read(LOG)


def test_two_records_in_one_minute_are_both_kept(box):
    for text in ("alpha", "beta"):
        box.run("decision", "topic", text)
        box.run("checkpoint", text)
    for text in ("alpha", "beta"):
        assert {"memory/decisions", "memory/checkpoints"} <= {
            p.rpartition("/")[0] for p in box.holding(text)
        }
    paths = [hit["path"] for hit in box.search("beta", "--layer", "checkpoint")["hits"]]
    assert paths == ["memory/checkpoints/latest.json"]


def test_a_checkpoint_outlasts_restarts(box):
    box.run("resume", code=1)
    box.run("checkpoint", "row 412 is next", "import")
    box.now = "2026-05-22 13:00"
    for _ in range(3):
        assert "Checkpoint, 2 days ago" in box.out("init-auto")
    assert "row 412 is next" in box.out("resume")


def test_a_damaged_latest_checkpoint_falls_back_and_is_kept(box):
    box.run("checkpoint", "safe")
    box.write("memory/checkpoints/latest.json", '{"context": "tor')
    assert box.json("resume")["context"] == "safe"
    box.run("checkpoint", "next")
    assert box.json("resume")["context"] == "next" and box.holding('"tor')


def test_quarters(box):
    for number, text in (("3", "slow start"), ("2", "rain"), ("3", "better now")):
        box.run("quarter", number, text)
    listed = [(each["quarter"], each["text"]) for each in box.json("quarters")["quarters"]]
    assert listed == [(3, "slow start"), (3, "better now"), (2, "rain")]
    assert box.texts("rain") == ["rain"]
    assert "1 to 4" in box.fault("quarter", "5", "text")


def test_topic_notes(box):
    box.run("remember", "café", "opens at nine\n\n# not a heading\n\n```\nopen fence")
    file = box.root / "memory/café.md"
    assert file.read_text().startswith("## Café (2026-05-20 12:00)\nopens at nine\n")
    file.rename(file.with_name(unicodedata.normalize("NFD", file.name)))
    box.run("remember", "Café", "closed on Mondays")
    assert len(list((box.root / "memory").glob("caf*"))) == 1
    assert box.texts("nine") == ["opens at nine"] and box.texts("closed") == ["closed on Mondays"]


@pytest.mark.parametrize("topic", ["LATEST", "context", "2026-05-20", "../MEMORY", "RAW_LOG"])
def test_a_topic_never_lands_on_a_reserved_name(box, topic):
    assert box.json("remember", topic, "text")["path"].startswith("memory/topic-")


def test_the_mesh_keeps_what_it_does_not_own(box):
    box.write(
        "memory/mesh.json",
        '{\n\t"mine": 1.50,\n\t"nodes": [\n\t\t{"id": "pump", "x": [1,2]}\n\t]\n}',
    )
    box.run("add-node", "pump", "device", "", "fills the pond")
    for _ in range(2):
        box.run("link", "frost", "triggers", "pump", "below two degrees")
    box.run("touch", "frost")
    text = box.read("memory/mesh.json")
    assert (
        '\t"mine": 1.50,\n' in text and '"x": [1,2]' in text and len(json.loads(text)["edges"]) == 1
    )
    edge = "frost triggers pump: below two degrees"
    assert box.search("pond")["hits"][0]["neighbours"] == [edge] and box.texts("degrees") == [edge]


def test_a_conflicted_mesh_is_never_overwritten_until_it_is_fixed(box):
    damaged = '{"nodes": [\n<<<<<<< HEAD\n{"id": "ours"}\n'
    damaged += '=======\n{"id": "theirs"}\n>>>>>>> b\n], "v": 2}'
    box.write("memory/mesh.json", damaged)
    box.notes("shared entry", day="2026-05-01")
    twin = "memory/2026-05-01.sync-conflict-20260502-ABC.md"
    box.write(twin, box.read("memory/2026-05-01.md") + "- **10:00** — extra entry\n")
    assert "conflict markers" in box.fault("touch", "node")
    assert "mesh.json" in box.run("decision", "topic", "body").stderr
    assert box.read("memory/mesh.json") == damaged
    result = box.search("entry")
    assert [hit["path"] for hit in result["hits"]] == [twin, "memory/2026-05-01.md"]
    assert result["skipped"][0]["path"] == "memory/mesh.json"
    report = box.out("memcheck", code=1)
    assert twin in report and "fail mesh" in report
    box.run("memcheck", "--fix")
    assert {node["id"] for node in box.json("mesh")["nodes"]} == {"ours", "theirs"}
    assert box.read("memory/mesh.json.original-20260520") == damaged
