"""What every command that writes a note shares: other words, hints, and confirming a hint."""

import pytest

from support import LOG, WRITES

OLD = "The dentist appointment with Okafor is on Tuesday at nine"
NEW = "The dentist appointment with Okafor is on Friday at nine"


@pytest.mark.parametrize("write", WRITES, ids=" ".join)
def test_other_words_are_hidden_masked_and_forgotten_with_the_note(box, write):
    also = ["--also", "molar --> filling", "--also", "password=hunter22x"]
    assert box.json(*write, "Saw Okafor", *also, code=0)["resembles"] == []
    assert box.holding("molar,") and not box.holding("hunter22x")
    assert "molar" not in box.out("memory_search", "okafor") + box.out("init-auto")
    box.run("forget", "Okafor", "--apply")
    assert box.holding("molar") == []


def test_too_many_other_words_are_cut_and_the_note_is_kept(box):
    done = box.run("auto_log", "Saw Okafor", "--also", " ".join(f"word{n}" for n in range(999)))
    assert "--also" in done.stderr and "Saw Okafor" in box.read(LOG) and len(box.read(LOG)) < 600


@pytest.mark.parametrize("write", WRITES[:7], ids=" ".join)
def test_the_same_text_again_confirms_a_hint_and_shows_once(box, write):
    box.notes(OLD, "Teeth: the dentist is Okafor, on Tuesday at nine", day="2026-05-18")
    box.run(*write, NEW)
    places = ["--replaces", "memory/2026-05-18.md:3", "--replaces", "memory/2026-05-18.md:4"]
    assert len(box.json(*write, NEW, *places)["replaced"]) == 2
    (text,) = box.texts("dentist tuesday")
    assert text.endswith(NEW)
    has_own_section = write[0] == "checkpoint"  # beside that of what is due
    assert box.out("init-auto").count("dentist") == 1 + has_own_section
    for path in set(box.holding(NEW)) - {LOG, "memory/LATEST.md"}:
        assert box.read(path).count(NEW) == 1
    assert len(box.holding("# Decision")) == (write[0] == "decision")


def test_a_task_keeps_its_other_words_as_it_moves(box):
    box.run("task", "add", "Renew the lease", "--also", "tenancy")
    box.run("task", "wait", "lease")
    assert box.read("memory/CONTEXT.md").count("also:tenancy") == 1
    box.run("task", "done", "lease")
    assert "tenancy" not in box.read("memory/CONTEXT.md") and box.read(LOG).count("tenancy") == 3


def test_a_checkpoint_does_not_inherit_the_last_ones_words(box):
    box.run("checkpoint", "Row 412", "--also", "import")
    box.run("checkpoint", "Watering")
    latest = box.read("memory/checkpoints/latest.json")
    assert "Watering" in latest and "import" not in latest
