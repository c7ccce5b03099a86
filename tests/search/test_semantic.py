import base64
import struct
import threading
import time
import zlib

import pytest

from fake_host import JsonlHost
from fake_server import Server
from membridge.core.walls import Caller
from membridge.core.workspace import Workspace
from membridge.features import recall
from membridge.search import meaning
from membridge.search.meaning import Cache
from support import LOG

TOPICS = (("link", "url"), ("cat", "kitten"), ("tap", "faucet"))
NOTES = ("invented external links", "the kitten is ill", "the tap drips")


def model(width=8, turn=0):
    """Texts of one topic share an axis. `turn` makes another model of the same width."""

    def vector(text):
        noise = [(zlib.crc32(f"{text}{n}{turn}".encode()) % 200 - 100) / 1000 for n in range(width)]
        for axis, words in enumerate(TOPICS):
            noise[(axis + turn) % width] += any(word in text.lower() for word in words)
        return noise

    return lambda texts: [vector(text) for text in texts]


@pytest.fixture
def server(box):
    server = Server(model())
    box.env |= {"EMBEDDING_URL": server.url, "EMBEDDING_MODEL": "m"}
    box.notes(*NOTES)
    yield server
    server.close()


def test_meaning_finds_a_paraphrase_but_never_says_found(box, server):
    result = box.search("bad URLs")
    assert (result["status"], result["hits"][0]["text"]) == ("weak", NOTES[0])
    assert result["hits"][0]["semantic"] and "found by meaning" in box.out(
        "memory_search", "bad URLs"
    )
    assert box.texts("bad URLs", "--until", "2026-01-01") == []


@pytest.mark.parametrize("shared", [0, 9])
def test_meaning_beats_a_chance_word_whatever_the_models_scale(box, server, shared):
    server.embed = lambda texts: [[*vector, shared] for vector in model()(texts)]
    box.notes(*NOTES, "bad weather", *(f"errand {n}" for n in range(40)))
    assert box.texts("bad URLs", env={"EMBEDDING_URL": ""}) == ["bad weather"]
    assert box.texts("bad URLs")[0] == NOTES[0]


def test_meaning_alone_never_outranks_an_answer(box, server):
    def embed(texts):  # blind to the word in the answer
        return model()(["rain" if "OPS" in text else text for text in texts])

    server.embed = embed
    box.notes(*NOTES, "OPS has a faucet")
    result = box.search("faucet", "--semantic")
    assert result["status"] == "found"
    assert [hit["text"] for hit in result["hits"][:2]] == ["OPS has a faucet", NOTES[2]]


def test_a_note_outweighs_a_turn_that_is_a_little_nearer(box, server):
    def vector(text):
        return [1, 0.3] if "kitten" in text else [1, 0] if text in ("cat", said) else [0, 1]

    said, server.embed = "Ana: Felix sneezed", lambda texts: list(map(vector, texts))
    box.turns(said)
    assert box.texts("cat")[:2] == [NOTES[1], said]


def test_a_reply_is_embedded_with_its_question_until_that_is_forgotten(box, server):
    turns = [
        "Ana: Hi. token=abcd1234efgh5678 ok? How is the kitten?",
        "Sam: Much better",
        "Ana: Ok",
    ]
    box.notes(*NOTES[::2])
    box.turns(*turns)
    assert "Sam: Much better" in box.texts("cat")[:2]
    assert {"token=[masked] ok? How is the kitten? Sam: Much better", "Ana: Ok"} <= {*server.sent()}
    box.run("forget", "kitten", "--apply")
    server.requests.clear()
    box.run("embed")
    assert "Sam: Much better" in server.sent() and "kitten" not in " ".join(server.sent())


@pytest.mark.parametrize(
    ("query", "sent"),
    [
        ("How is Sam's cat?", "How is cat?"),
        ("Who is Sam?", "Who is Sam?"),
        ("Sam and Samuel in Oslo", "and Samuel in Oslo"),
    ],
)
def test_speakers_are_left_to_the_keywords(box, server, query, sent):
    box.turns("Sam: hello", "Ana: hello", "Sam: the kitten is ill")
    box.search(query, "--semantic")
    assert server.sent()[0] == sent


def test_after_an_upgrade_only_the_notes_that_are_cut_differently_are_embedded(
    box, server, monkeypatch
):
    long = "the boiler hums at night " * 30 + "and rattles"
    box.notes(*NOTES, long)
    with monkeypatch.context() as older:
        older.setattr(meaning, "VERSION", 0)
        older.setattr(meaning, "_BYTES", 500)
        older.setenv("EMBEDDING_MODEL", "m")
        ws = Workspace(str(box.root))
        ws.settings["embedding"] = ws.settings["embedding"] | {"url": server.url}
        cache = Cache(ws)
        cache.connect([], time.monotonic() + 60)
        cache.update()
    assert cache.embedded == len(NOTES) + 2
    assert box.json("embed")["embedded"] == 1 and server.sent()[-1] == long
    assert box.texts("faucet")[0] == NOTES[2]


def test_logging_starting_and_good_searches_never_call_the_server(box, server):
    for command in (["auto_log", "text"], ["init-auto"], ["memory_search", "kitten"], ["memcheck"]):
        box.run(*command)
    assert "kitten" in box.texts("kitten")[0] and server.requests == []


def test_only_what_changed_is_embedded_and_no_text_is_cached(box, server):
    assert "0 of 3" in box.check("embeddings")["detail"]
    assert box.json("embed")["embedded"] == 3
    box.notes("password=hunter22 " + "long " * 500, *NOTES)
    (box.root / LOG).rename(box.root / "memory/2026-05-19.md")
    assert box.json("embed") == {"embedded": 3, "total": 6, "skipped": [], "notices": []}
    assert max(map(len, server.sent())) <= 1000 and "hunter22" not in " ".join(server.sent())
    assert box.holding("kitten") == ["memory/2026-05-19.md"]
    assert len([path for path in box.files() if "/vectors/" in path]) == 2
    assert box.check("embeddings")["status"] == "pass"


def test_corrections_and_forgetting_hold(box, server):
    box.run("embed")
    box.run("auto_log", "all mended", "--replaces", f"{LOG}:5")
    assert box.texts("faucet")[0] == "all mended"
    box.run("forget", "kitten", "--apply")
    assert not [path for path in box.files() if "/vectors/" in path and path.endswith("l")]
    assert NOTES[1] not in box.texts("cat")


def test_models_are_never_mixed(box, server):
    for name, server.embed in (
        ("a", model()),
        ("b", model(turn=1)),
        ("b", model(turn=2)),
        ("c", model(4)),
    ):
        box.env["EMBEDDING_MODEL"] = name
        assert box.texts("faucet")[0] == NOTES[2]
    server.close()
    done = box.run("memory_search", "kitten", "--semantic")
    assert NOTES[1] in done.stdout and "keywords only" in done.stderr


def test_a_killed_run_resumes(box, server):
    for day in range(1, 5):
        box.notes(*(f"note {day} {n}" for n in range(32)), day=f"2026-04-0{day}")
    process = box.start("embed")
    server.respond = lambda texts: process.kill() if len(server.requests) == 5 else None
    process.communicate()
    result = box.json("embed")
    assert result["total"] == 131 and 0 < result["embedded"] < 131


@pytest.mark.parametrize(
    "reply",
    [
        (200, b"<html>"),
        (200, {"data": []}),
        (200, [[0, 0], [0, 0]]),
        (200, b"[[NaN], [1]]"),
        (200, [[1], [1, 2]]),
        (200, [[[1.0]], [[1.0]]]),
        (401, {"error": {"message": "bad key"}}),
        (404, {"error": "model not found"}),
        (410, b"gone"),
        (429, {"error": {"code": "insufficient_quota"}}),
        (503, {"error": "queue full"}, ("Retry-After", "600")),
        (307, b"", ("Location", "/elsewhere")),
        (302, b"", ("Location", "/elsewhere")),
    ],
)
def test_a_bad_answer_leaves_keywords_and_one_notice(box, server, reply):
    server.respond = lambda texts: reply
    done = box.run("memory_search", "kitten", "--semantic")
    assert (
        NOTES[1] in done.stdout and done.stderr.count("\n") == 1 and "keywords only" in done.stderr
    )
    assert "embedding server" in box.fault("embed") and len(server.requests) == 2


def test_a_silent_server_is_given_up_on(box, server):
    release = threading.Event()
    server.respond = lambda texts: release.wait() and None
    assert "keywords only" in box.run("memory_search", "kitten", "--semantic").stderr
    release.set()


@pytest.mark.parametrize(
    "busy", [(429, {}, ("retry-after-ms", "10")), (503, {}), (429, {}, ("Retry-After", "0"))]
)
def test_a_busy_server_is_retried(box, server, busy):
    server.respond = lambda texts: busy if len(server.requests) == 2 else None
    assert box.json("embed")["embedded"] == 3


@pytest.mark.parametrize("status", [400, 413, 422, 500])
def test_one_bad_input_is_skipped_and_reported(box, server, status):
    server.respond = lambda texts: NOTES[1] in texts and (status, {"error": "input is too large"})
    result = box.json("embed")
    assert result["embedded"] == 2 and result["skipped"][0].startswith(f"{LOG}:4")


@pytest.mark.parametrize("is_ollama", [True, False])
def test_a_text_whose_vector_has_a_nan_is_skipped_and_named(box, server, is_ollama):
    def embed(texts):
        return [[float("nan")] * 8 if t == NOTES[1] else model()([t])[0] for t in texts]

    server.embed = embed
    if is_ollama:
        error = {"message": "failed to encode response: json: unsupported value: NaN"}
        server.respond = lambda texts: NOTES[1] in texts and (500, {"error": error})
    result = box.json("embed")
    assert result["embedded"] == 2 and result["skipped"][0].startswith(f"{LOG}:4")
    assert box.texts("faucet")[0] == NOTES[2]


def test_a_model_that_loads_slowly_is_waited_for_after_the_search_has_ended(box, server):
    answered = threading.Event()
    server.respond = lambda texts: answered.set()
    server.loaded.clear()
    assert "keywords only" in box.run("memory_search", "faucet", code=1).stderr
    time.sleep(0.2)  # for the server to see that the search has hung up
    server.loaded.set()
    assert answered.wait(30) and server.requests[-1]["texts"] == ["load"]


def test_base64_vectors_and_the_hugging_face_shape(box, server):
    def packed(texts):
        encoded = (base64.b64encode(struct.pack("8f", *v)).decode() for v in model()(texts))
        return 200, {"data": [{"embedding": each} for each in encoded]}

    box.env["EMBEDDING_URL"] += "/pipeline/feature-extraction"
    assert box.texts("faucet")[0] == NOTES[2]
    server.respond = packed
    assert box.texts("bad URLs")[0] == NOTES[0]


@pytest.mark.parametrize(
    ("name", "query", "note"),
    [
        ("nomic-embed-text", "search_query: ", "search_document: "),
        ("intfloat/e5-small-v2", "query: ", "passage: "),
        ("embeddinggemma", "task: search result | query: ", "title: none | text: "),
    ],
)
def test_prefixes(box, server, name, query, note):
    box.search("faucet", env={"EMBEDDING_MODEL": name})
    assert {query + "faucet", note + NOTES[0]} <= set(server.sent())


def test_keys_and_paths(box, server):
    box.run("embed", env={"OPENAI_API_KEY": "theirs"})
    box.run("embed", env={"EMBEDDING_API_KEY": "ours", "EMBEDDING_URL": server.url + "/v1/"})
    assert {request["path"] for request in server.requests} == {"/v1/embeddings"}
    assert [server.requests[n]["headers"]["Authorization"] for n in (0, -1)] == [
        None,
        "Bearer ours",
    ]


@pytest.mark.parametrize("ending", ["/api/embed", "/api/embeddings/"])
def test_ollamas_own_routes_lead_to_the_usual_one(box, server, ending):
    assert box.json("embed", env={"EMBEDDING_URL": server.url + ending})["embedded"] == 3
    assert {request["path"] for request in server.requests} == {"/v1/embeddings"}


def test_a_route_of_another_shape_is_answered_with_the_url_to_give(box, server):
    server.respond = lambda texts: (200, [{"index": 0, "embedding": [[0.5, 0.5]]}])
    assert "ends in /v1" in box.fault("embed", env={"EMBEDDING_URL": server.url + "/embeddings"})


def test_recall_uses_meaning_and_does_without_a_server_that_is_down(box, server):
    box.notes(*NOTES, *(f"errand {n}" for n in range(40)))
    box.run("embed")
    assert box.json("recall", "My cat won't eat")["hits"][0]["text"] == NOTES[1]
    assert box.out("recall", "thanks!", code=1) == "NONE\n"
    server.close()
    assert NOTES[1] in box.out("recall", "How is the kitten?")


def test_captured_turns_leave_the_machine_only_by_a_setting(box):
    box.write("memory-transcripts/2026-05-01.md", "- User: hello\n")

    def layers(url):  # builds the list of files, and sends nothing
        ws = Workspace(str(box.root))
        ws.settings["embedding"] = ws.settings["embedding"] | {"url": url}
        return [source.layer.name for source in Cache(ws).sources]

    assert layers("http://127.0.0.1:1") == ["transcript"] and layers("https://embed.example") == []
    box.settings(embedding={"transcripts": True})
    assert layers("https://embed.example") == ["transcript"]


def test_the_watcher_keeps_the_cache_current(box, server):
    seen = threading.Event()
    server.respond = lambda texts: seen.set() if "User: a new turn" in texts else None
    JsonlHost(box).say("user", "a new turn")
    watcher = box.start("capture", "--watch")
    try:
        assert seen.wait(60)
    finally:
        watcher.terminate()
        watcher.communicate()


def test_a_message_leaves_the_machine_only_by_that_setting(box, monkeypatch):
    sent = []
    monkeypatch.setattr(meaning, "nearest", lambda _, text, *rest: sent.append(text) or [])
    box.notes(*NOTES)
    for allowed in (False, True):
        box.settings(embedding={"url": "https://embed.example", "transcripts": allowed})
        assert recall.for_message(Workspace(str(box.root)), Caller(), "How is my kitten?").hits
        assert sent == ["How is my kitten?"] * allowed
