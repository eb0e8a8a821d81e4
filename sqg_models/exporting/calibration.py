"""Typical prompts with their questions, from which int8 quantisation learns the ranges of a model's activations."""

from sqg_data.records import Passage, Turn
from sqg_data.text import sentence_at, split_sentences
from sqg_models.models.pretrained.prompts import PromptSettings, prompts

_TEXTS = {
    "Mira Okafor keeps bees behind a barn in Dorset. In 2019 she sold 340 jars of honey, at $6 each. "
    '"I never wear gloves," she told her brother Sam, who was afraid because a swarm had once chased his dog.': {
        "bees": "What does Mira keep?",
        "behind a barn": "Where?",
        "340": "How many jars did she sell?",
        "her brother Sam": "Who did she talk to?",
        "because a swarm had once chased his dog": "Why was he afraid?",
    },
    "A barometer (from the Greek for weight) is an instrument that measures air pressure. The first, built in the "
    "17th century, held a column of mercury about 76 cm high; modern ones use a sealed metal cell, which is safer.": {
        "air pressure": "What does a barometer measure?",
        "the 17th century": "When was the first barometer built?",
        "about 76 cm": "How high was its column?",
        "a sealed metal cell": "What is used in place of mercury today?",
    },
}


def calibration_samples(settings: PromptSettings) -> list[tuple[str, str]]:
    """The same in either style of question, so that one int8 model serves both."""
    samples: list[tuple[str, str]] = []
    for text, questions in _TEXTS.items():
        sentences = split_sentences(text)
        turns = []
        for number, (answer, question) in enumerate(questions.items(), 1):
            start = text.index(answer)
            turns.append(Turn(number, question, answer, start, start + len(answer), sentence_at(sentences, start)))
        passage = Passage("", "", text, sentences, tuple(turns))
        for standalone in (False, True):
            styled = settings.model_copy(update={"standalone": standalone})
            samples += zip(prompts(passage, styled), questions.values(), strict=True)
    return samples
