"""Three weeks of ordinary use."""


def test_each_question_gets_the_current_answer_first(box):
    def on(day, *commands):
        box.now = f"2026-06-{day:02} 09:00"
        briefing = box.out("init-auto")
        for command in commands:
            box.run(*command)
        return briefing

    def answer(question):
        result = box.search(question)
        assert result["status"] == "found"
        return result["hits"][0]["text"]

    on(
        1,
        ["fact", "add", "areas/people/sam", "Sam's address is 4 Mill Lane"],
        ["decision", "Reminders", "Send them by email"],
    )
    on(2, ["task", "add", "Renew the lease"], ["auto_log", "The locker code hint is Wrenfield"])
    on(
        4,
        ["task", "wait", "Renew the lease: blocked until the landlord signs"],
        ["checkpoint", "Chasing the landlord"],
    )
    assert "blocked" in answer("lease")
    briefing = on(
        13, ["fact", "add", "sam", "Sam's address is 9 Quay Street", "--replaces", "sam-001"]
    )
    assert "Checkpoint, 9 days ago" in briefing and "landlord signs" in briefing
    on(15, ["decision", "reminders", "Send them by text message"], ["task", "done", "lease"])
    on(18, ["forget", "Wrenfield", "--apply"])
    briefing = on(21)
    assert "9 Quay Street" in answer("what is Sam's address?") and "9 Quay Street" in answer(
        "Mill Lane"
    )
    assert "text message" in answer("how do we send reminders?") and "text message" in answer(
        "reminders by email"
    )
    assert answer("renew the lease").startswith("Task done")
    assert box.search("locker code")["status"] == "none" and box.holding("Wrenfield") == []
    assert "text message" in briefing and "email" not in briefing and "Pending" not in briefing
