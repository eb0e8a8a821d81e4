"""What the judge is asked about each question."""

from annotation.ratings.rubrics import Aspect, Rubric

COUNTS = ("fluent", "answerable", "grounded", "coherent")
WORTHWHILE = "worthwhile"

RUBRIC = Rubric(
    name="asking",
    lowest=0,
    highest=1,
    passages=50,
    aspects=(
        Aspect(
            name="fluent",
            question="Is it correct, natural English?",
            guidance="1: it reads well; a short follow-up such as 'Why?' does. 0: it has a grammatical error, or its "
            "meaning must be guessed.",
        ),
        Aspect(
            name="answerable",
            question="Does the given answer answer it?",
            guidance="1: a reader of the passage would accept that answer as right. 0: it asks for something else, or "
            "gives the answer away, or is so vague that many other phrases would do as well.",
        ),
        Aspect(
            name="grounded",
            question="Is all that it says and assumes in the passage?",
            guidance="1: yes. 0: it makes something up, or gets a fact or a relation wrong.",
        ),
        Aspect(
            name="coherent",
            question="Is it clear where it stands in its series?",
            guidance="1: what it refers to is clear from the question itself or from the earlier turns of its series. "
            "0: it repeats an earlier turn, or leans on something never said, as with a pronoun for nothing. A first "
            "or only question has no earlier turn to lean on.",
        ),
        Aspect(
            name=WORTHWHILE,
            question="Whatever the question, is the answer a phrase that somebody might ask for?",
            guidance="1: it is a whole phrase that tells something. 0: it is junk: a fragment, an empty word, or a "
            "piece of markup or of a citation.",
        ),
    ),
)
