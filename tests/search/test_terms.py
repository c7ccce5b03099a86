import unicodedata

import pytest

NOTES = [
    "周五把Redis缓存迁到新机房",
    "พรุ่งนี้ประชุมที่เชียงใหม่",
    "회의는 부산에서 열린다",
    "नई किताब खरीदी",
    unicodedata.normalize("NFD", "Büro in der Hauptstraße"),
    "Łódź",
    "ガス",
    "カス",
    "ПОДПИСАЛ договор с Алёной",
    "Τα ΚΛΕΙΔΙΆ της αποθήκης",
    "Bought tickets for the children",
    "The start was delayed",
    "Renamed getUserProfile",
    "Upgraded to PostgreSQL",
    "我的猫喜欢吃鱼",
    "ＡＢＣ corp",
    "ทำงานวันเสาร์",
    "اشتريت الكتاب",
]
QUERIES = {
    0: ["缓存", "redis", "Redis迁到机房", "房"],
    1: ["ประชุม"],
    2: ["부산", "부산은"],
    3: ["किताब"],
    4: ["buro hauptstrasse", "BÜRO"],
    5: ["lodz"],
    6: ["ガス", "ｶﾞｽ"],
    8: ["подписал", "договора", "алена", "догвоор"],
    9: ["κλειδια", "αποθηκη"],
    10: ["buying", "child", "ticket", "tickest"],
    12: ["profile", "getuserprofile", "userProfile"],
    13: ["postgres"],
    14: ["猫吃什么"],
    15: ["abc"],
    16: ["ทำงาน"],
    17: ["كتاب"],
}


@pytest.mark.parametrize(("note", "query"), [(n, q) for n, each in QUERIES.items() for q in each])
def test_each_query_finds_its_own_note_only(box, note, query):
    box.notes(*NOTES)
    assert box.texts(query) == [NOTES[note]]


def test_a_word_matches_at_word_starts_only(box):
    box.notes(*NOTES, "1234 items")
    assert box.texts("art") == box.texts("12") == box.texts("говор") == []
    assert box.texts("1234") == ["1234 items"]


def test_the_typed_accent_ranks_first(box):
    box.notes("bán nhà", "bàn gỗ")
    assert box.texts("bán") == ["bán nhà", "bàn gỗ"] and box.texts("bàn")[0] == "bàn gỗ"


@pytest.mark.parametrize(
    "query", ["@acme/ui", "4.12.0", "ERR_TLS_ALERT", "src/net/dial.ts", "net/dial.ts", "tls"]
)
def test_identifiers_whole_and_by_part(box, query):
    box.notes(
        "@acme/ui 4.12.0 throws ERR_TLS_ALERT in src/net/dial.ts", "4 tests, 12 skipped, 0 failed"
    )
    assert box.texts(query)[0].startswith("@acme")


def test_punctuation_is_not_syntax(box):
    box.notes("Port it to C++", "Vitamin C", "call a(b) twice", 'a 5" nail')
    for query, start in (("C++", "Port"), ("a(b", "call"), ('"', "a 5")):
        assert box.texts(query)[0].startswith(start)


def test_ticket_numbers(box):
    box.notes("OPS-7731 is open", "OPS-7732 is open")
    assert (
        box.texts("7731") == ["OPS-7731 is open"] and box.texts("ops-7731")[0] == "OPS-7731 is open"
    )


def test_a_quoted_phrase_must_be_there(box):
    box.notes("paint the Blue, door", "the door is blue", "blue doors")
    assert box.texts('"blue door"') == ["paint the Blue, door"] and box.texts('"door blue"') == []


def test_a_typo_is_corrected_only_when_the_word_is_nowhere(box):
    box.notes("thyroid tablet", "flood warning", "welding mask")
    box.notes("wedding dress", day="2026-01-01")
    assert "'thyriod' is nowhere; showing 'thyroid'" in box.out("memory_search", "thyriod")
    assert box.texts("blood") == box.texts("wedding", "--today") == []


@pytest.mark.parametrize("query", ["SIAC_GEE", "SIAC\\_GEE"])
@pytest.mark.parametrize("written", ["SIAC_GEE", "SIAC\\_GEE"])
def test_an_underscore_may_be_escaped(box, query, written):
    box.turns(f"Agent: Use the {written} tool.")
    result = box.search(query)
    assert (result["status"], result["unmatched"]) == ("found", [])


@pytest.mark.parametrize("query", ["party", "parties"])
def test_a_stem_that_is_no_word_matches_no_other_word(box, query):
    box.notes("Partially done", "A multipart upload", "Two parties", "The afterparty", "Party hats")
    assert sorted(box.texts(query)) == ["Party hats", "The afterparty", "Two parties"]


def test_a_month_that_is_also_a_function_word_is_found_in_a_note(box):
    box.notes("The lease was signed in May 2023", day="2026-01-10")
    box.notes("The lease was signed in a hurry")
    assert box.texts("May 2023") == ["The lease was signed in May 2023"]
    assert box.texts("lease May 2023")[0] == "The lease was signed in May 2023"


def test_a_short_name_is_not_the_start_of_an_ordinary_word(box):
    box.notes("The same phone number works for the garage", "Daniel has a van", "A dance class")
    result = box.search("What is Sam's phone number?")
    assert (result["status"], result["unmatched"]) == ("weak", ["Sam"])
    assert box.texts("who is Dan") == box.texts("Dan") == ["Daniel has a van"]
