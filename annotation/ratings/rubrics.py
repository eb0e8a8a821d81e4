"""What raters are asked. The aspects and scales are the papers'; the guidance is ours, as neither paper gives any."""

from pydantic import BaseModel, ConfigDict


class Aspect(BaseModel):
    """A quality of one question. `guidance` says what the scores mean."""

    model_config = ConfigDict(frozen=True)

    name: str
    question: str
    guidance: str


class Rubric(BaseModel):
    """Aspects on one scale of whole numbers, where higher is better. The paper rated this many `passages`."""

    model_config = ConfigDict(frozen=True)

    name: str
    lowest: int
    highest: int
    aspects: tuple[Aspect, ...]
    passages: int

    @property
    def scores(self) -> range:
        return range(self.lowest, self.highest + 1)

    @property
    def instructions(self) -> list[str]:
        return [
            "Read each passage, and then each series of questions in order. Every question was written for the answer "
            "beside it. The series come in a new random order for each passage.",
            f"Score every question on every aspect, from {self.lowest} (worst) to {self.highest} (best). Judge each "
            "aspect by itself. Ignore capitals. Work alone, and do not try to guess who wrote a series.",
            *(f"{aspect.name.title()}. {aspect.question} {aspect.guidance}" for aspect in self.aspects),
        ]


CHAI_WAN = Rubric(
    name="chai-wan",
    lowest=1,
    highest=3,
    passages=20,
    aspects=(
        Aspect(
            name="fluency",
            question="Is it correct, natural English?",
            guidance="3: it reads well; a short follow-up such as 'why?' does. 2: it has a slip, but is clear. "
            "1: it is broken, or hard to understand.",
        ),
        Aspect(
            name="coherence",
            question="Does it follow on from the earlier questions?",
            guidance="3: it is a natural next question, or a natural first one. 2: it is abrupt, or spells out what "
            "was just said. 1: it repeats or contradicts an earlier one, or leans on something never asked.",
        ),
        Aspect(
            name="coreference",
            question="Does it use the right pronouns?",
            guidance="3: each pronoun is right and clear, or none is needed. 2: one is ambiguous, or a name is "
            "repeated where a pronoun belongs. 1: one is wrong, or stands for nothing.",
        ),
        Aspect(
            name="answerability",
            question="Does it ask for the given answer?",
            guidance="3: that is the answer you would give. 2: that answer fits in part, or others fit as well. "
            "1: it asks for something else.",
        ),
        Aspect(
            name="relevance",
            question="Is it grounded in the passage?",
            guidance="3: all that it says and assumes is in the passage. 2: it is vague, or has a detail wrong. "
            "1: it is about something that is not there.",
        ),
    ),
)

FEI = Rubric(
    name="fei",
    lowest=0,
    highest=5,
    passages=100,
    aspects=(
        Aspect(
            name="fluency",
            question="Is it correct, natural English?",
            guidance="5: flawless. 4: correct, but awkward. 3: one error. 2: several errors, but clear. "
            "1: its meaning must be guessed. 0: it is no question.",
        ),
        Aspect(
            name="relevancy",
            question="Is it about the passage?",
            guidance="5: all of it comes from the passage. 4: it does, but is vague. 3: a detail is wrong or made up. "
            "2: its main point is. 1: it only shares words with the passage. 0: it is unrelated.",
        ),
        Aspect(
            name="answerability",
            question="Does the given answer answer it?",
            guidance="5: exactly. 4: with a little too much or too little. 3: others fit as well. 2: only in part. "
            "1: it is only the right kind of thing. 0: not at all.",
        ),
    ),
)

RUBRICS = {rubric.name: rubric for rubric in (CHAI_WAN, FEI)}
