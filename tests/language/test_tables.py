import pytest

# A note, a question in other forms of its words, a note with only its question words, small talk.
LANGUAGES = {
    "ru": (
        "Аренда гаража стоит 3000 в месяц.",
        "Сколько у нас стоит аренда гаража?",
        "Сколько у нас было гостей, неизвестно.",
        "Спасибо, отлично!",
    ),
    "de": (
        "Die Mieten für Garagen betragen 80 Euro.",
        "Wie viel beträgt die Miete für unsere Garage?",
        "Wie viel für unsere Gäste übrig ist, bleibt offen.",
        "Danke, super!",
    ),
    "es": (
        "El alquiler de los garajes cuesta 80 euros.",
        "¿Cuánto nos cuesta el alquiler del garaje?",
        "No se sabe cuánto nos queda del pastel.",
        "¡Gracias, perfecto!",
    ),
    "fr": (
        "La location des garages coûte 80 euros.",
        "Combien nous coûte la location du garage ?",
        "On ignore combien il nous reste du gâteau.",
        "Merci, parfait !",
    ),
    "pt": (
        "O aluguel das garagens custa 80 reais.",
        "Quanto custa o aluguel da nossa garagem?",
        "Ninguém sabe quanto sobrou da nossa torta.",
        "Obrigado, perfeito!",
    ),
    "zh": (
        "车库的租金每月三百元。",
        "我们车库的租金是多少？",
        "我们的蛋糕是多少人吃的。",
        "好的，谢谢",
    ),
    "ja": (
        "車庫の家賃は月八千円。",
        "車庫の家賃はいくらですか？",
        "ケーキはいくらですかと聞いた。",
        "ありがとう",
    ),
}


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_question_is_answered_and_recalled_with_no_setting(box, language):
    note, question, decoy, thanks = LANGUAGES[language]
    box.notes(note, decoy, f"{thanks} (Kim)")
    result = box.search(question)
    assert (result["status"], [hit["text"] for hit in result["hits"]]) == ("found", [note])
    assert [hit["text"] for hit in box.json("recall", question)["hits"]] == [note]
    assert box.out("recall", thanks, code=1) == "NONE\n"


@pytest.mark.parametrize(
    ("note", "query"),
    [("Zahnarzttermin", "Termin"), ("faturasını", "faturaları"), ("فاتورة", "الفاتورة")],
)
def test_compounds_endings_and_articles(box, note, query):
    box.notes(note, "something else")
    assert box.texts(query) == [note]


@pytest.mark.parametrize(
    "written",
    "13.03.2026|2026/03/13|3/13/2026|Friday 13 March|13. März|13 de marzo|13 марта|3月13日"
    "|gestern|ayer|hier|ontem|вчера|昨天|昨日".split("|"),
)
def test_a_day_in_a_flag_or_a_query(box, written):
    box.now = "2026-03-14 12:00"
    for day in (12, 13, 14):
        box.notes(f"errand{day}", day=f"2026-03-{day}")
    assert box.texts("--on", written) == box.texts(written) == ["errand13"]


def test_an_ambiguous_day_is_refused_in_a_flag_and_means_both_in_a_query(box):
    for day in ("03-04", "04-03", "04-04"):
        box.notes(f"errand {day}", day=f"2026-{day}")
    assert "ambiguous" in box.fault("memory_search", "--on", "3/4/2026")
    assert box.texts("3/4/2026") == ["errand 03-04", "errand 04-03"]


@pytest.mark.parametrize(
    "question",
    "what did I work on yesterday|summary of yesterday|Was habe ich gestern gemacht?"
    "|Что я делал вчера?|我昨天做了什么|昨日何をしましたか|¿Qué hice ayer?"
    "|Qu'est-ce que j'ai fait hier ?|O que eu fiz ontem?".split("|"),
)
def test_a_question_about_a_past_day_lists_it(box, question):
    box.notes("errand", day="2026-05-19")
    assert box.texts(question) == ["errand"]


@pytest.mark.parametrize(
    "question",
    "what's coming up?|明天有什么安排？|明天有什么事|Was steht morgen an?|明日は何がある？"
    "|Qu'est-ce que j'ai demain ?|¿Qué tengo mañana?|Что у меня завтра?".split("|"),
)
def test_a_question_about_what_is_on_brings_the_agenda(box, question):
    box.notes("Vet on 21 May", day="2026-05-01")
    assert box.texts(question) == ["Vet on 21 May"] and "Vet" in box.out("recall", question)
