from fake_host import job

MADE = "2026-05-01 09:00"


def test_stale_dates_are_flagged_and_jobs_are_searched(box, host):
    host.jobs(
        job("parcel", "The parcel came yesterday", MADE),
        job("digest", "Summarise yesterday's mail", MADE),
        job("form", "Hand in the form tomorrow", MADE, kind="at", at="2026-06-10T09:00:00Z"),
        job("water", "Water the fern", MADE),
        job("own", "Host's fern", MADE) | {"declarationKey": "memory-core:dreaming"},
        job("other", "Another agent's fern", MADE) | {"agentId": "work"},
    )
    jobs = {each["id"]: each for each in box.json("automations")["jobs"]}
    assert [name for name in jobs if not jobs[name]["stale"]] == ["water"]
    assert jobs["parcel"]["suggestion"] == "The parcel came on 2026-04-30"
    assert "afresh on each run?" in box.out("automations", "mail")
    both = box.out("automations", "form")
    assert "on 2026-05-02" in both and "on 2026-06-11" in both and "parcel" not in both
    assert [(h["layer"], h["path"]) for h in box.search("fern")["hits"]] == [
        ("automation", "automation/water")
    ]


def test_fix_goes_through_the_hosts_command(box, host):
    host.jobs(
        job("a", "It came yesterday", MADE),
        job("b", "Go tomorrow", MADE, kind="at", at="2026-06-10T09:00:00Z"),
    )
    box.env["PATH"] = str(box.root / "bin")
    assert "not on PATH" in box.fault("automations", "--fix", "a")
    box.write("bin/openclaw", '#!/bin/sh\nprintf "%s|" "$@" > "$HOME/called"\n').chmod(0o700)
    assert "two readings" in box.fault("automations", "--fix", "b")
    box.run("automations", "--fix", "a")
    assert (box.home / "called").read_text() == "cron|edit|a|--message|It came on 2026-04-30|"
