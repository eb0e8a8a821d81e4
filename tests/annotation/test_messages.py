"""What the commands tell a manager."""



from cli import sqg_data
from tests.annotation.simulation import fill, sheets_by_person, voting
from tests.helpers import run


def said(*arguments):
    return run(sqg_data, *arguments).stdout


def test_one_of_a_thing_is_singular(make_project):
    project = make_project(passages=1, turns=1, annotators=["a1"], votes=1)
    assert "Hand out work (1 task)" in said("project", "status", project)
    fill(sheets_by_person(project, "vote", via="csv")["a1"], voting())
    assert "(1 task is out)" in said("project", "status", project)
    assert said("project", "pull", project) == "Stored 1 new answer, and 0 changed ones.\n"
    assert "(1 batch)" in said("project", "status", project)
    assert "1 sampled item waits" in said("audit", project)
