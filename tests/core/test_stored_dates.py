import json


def test_a_fact_keeps_a_date_that_names_its_month(box):
    dates = {"Plays oboe": "March 3, 2026", "Tunes the oboe": "3 March 2026"}
    items = "life/areas/sam/items.json"
    box.write(items, [{"fact": fact, "timestamp": date} for fact, date in dates.items()])
    box.run("fact", "add", "areas/sam", "Drinks mate")
    assert [hit["date"] for hit in box.search("oboe")["hits"]] == ["2026-03-03"] * 2
    assert [fact["timestamp"] for fact in json.loads(box.read(items))[:2]] == [*dates.values()]
