"""Made-up gold about crates, and simulated people who answer it on sheets."""

import annotation
from tests.annotation.simulation import fill, write_rows

SECRET = "Explained only after practice."


def crate_rows(passages, turns=5):
    """Like the shelves of the simulated projects: turn 2 is answered "yes", and is to be deleted."""
    for number in range(passages):
        things = [f"tool{number}x{turn}" for turn in range(1, turns + 1)]
        text = f"Crate {number} came by sea. " + " ".join(
            f"One box in it holds {thing} under some old straw." for thing in things
        )
        for turn, thing in enumerate(things, 1):
            truth = (
                {"answer": "yes", "vote": "delete", "span": ""}
                if turn == 2
                else {"answer": thing, "vote": "keep", "span": thing}
            )
            yield {"passage": text, "question": f"What is c{number}.{turn}?", **truth, "explanation": SECRET}


def add_crates(project, passages=8):
    write_rows(table := project.with_name("gold.csv"), list(crate_rows(passages)))
    return annotation.add_gold(project, table)


def is_gold(row):
    return row["question"].startswith("What is c")


def careful(row):
    if "vote" in row:
        return {"vote": "delete" if row["answer"] == "yes" else "keep"}
    return {"span": "ok" if f"[{row['answer']}]" in row["text"] else row["answer"]}


def thoughtless(row):
    return {"vote": "keep"} if "vote" in row else {"span": "ok"}


def answer(handouts, **ways):
    for handout in handouts:
        fill(handout.place, ways.get(handout.person, careful))


def take_both_rounds(project, names, options=None, **ways):
    result = annotation.qualify(project, names, **{"turns": 4, "via": "csv"} | (options or {}))
    while result.handouts:
        answer(result.handouts, **ways)
        result = annotation.qualify(project)
    return {trial.annotator: trial for trial in result.trials}
