from support import LOG

VET = ["Pickle’s vet is Dr Amin at Riverside", "--also", "dog pet animal surgery veterinary"]
FOOD = ["The dog Pickle eats salmon kibble", "--also", "pet animal food diet"]
NEW = ["The dog Pickle’s vet is now Dr Lind", "--also", "pet animal surgery veterinary"]


def test_a_correction_is_not_told_of_notes_less_like_it_than_the_one_that_it_replaces(box):
    box.run("auto_log", *VET)
    box.run("auto_log", *FOOD)
    assert box.json("auto_log", *NEW, "--replaces", f"{LOG}:3")["resembles"] == []


def test_it_is_told_of_a_paraphrase(box):
    box.run("auto_log", *VET)
    box.run("auto_log", "Dr Amin is the vet who sees Pickle", *VET[1:])
    (hint,) = box.json("auto_log", *NEW, "--replaces", f"{LOG}:3")["resembles"]
    assert hint["line"] == 5
