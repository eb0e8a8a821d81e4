"""A conversation, and a stand-in for the model that replies from a script."""

from sqg_data import Conversation, Passage, SourceTurn, Span
from sqg_data.relabel import relabel
from sqg_data.text import split_sentences
from sqg_models.repairing.calibration import Calibration
from sqg_models.repairing.deciding import Reviser
from sqg_models.repairing.replies import NOTHING, Reply

TEXT = (
    "Nina Patel kept three goats on the hill. The oldest, Biscuit, had learned to open the gate with his nose. "
    "One Tuesday he ate the tulips outside the post office. The postman was furious. He tied Biscuit to a bench."
)
# The chance of being right is the model's own probability.
TRUSTING = Calibration(least_need=0.5, rules_weights=(0, 0, 0, 0, 1, 0), rival_weights=(0, 0, 0, 0, 0, 1))


def dialogue(*turns, passage_id="p", split="train", text=TEXT):
    """A passage with the rules' decisions about (question, answer, evidence) turns."""
    source_turns = tuple(
        SourceTurn(number, question, answer, Span(text.index(evidence), text.index(evidence) + len(evidence)))
        for number, (question, answer, evidence) in enumerate(turns, 1)
    )
    passage = Passage(passage_id, "test", text, split_sentences(text), ())
    return passage, relabel(Conversation(passage_id, "test", text, source_turns), split)


def scripted(script):
    """Replies by the question that a prompt is about: one sure text, or probabilities by text. Otherwise "none"."""

    def replies(prompt):
        reply = next((reply for question, reply in script.items() if f"Question: {question} " in prompt), NOTHING)
        return [Reply(*pair) for pair in ({reply: 0.9} if isinstance(reply, str) else reply).items()]

    return Reviser("scripted", lambda prompts: list(map(replies, prompts)), TRUSTING)


def revised(script, passage, turns):
    turns, reviser = list(turns), scripted(script)
    reviser.look_again([(passage, turns)])
    reviser.rewrite([(passage, turns)])
    return turns


GOATS = ("Who kept goats?", "Nina Patel", "Nina Patel kept three goats")
GATE = ("Could Biscuit open the gate?", "Yes", "learned to open the gate")
NOSE = ("With what?", "his nose", "with his nose")
MOOD = ("How did the postman feel?", "angry", "The postman was furious. He tied Biscuit to a bench")  # not found
WHY = ("Why?", "he ate the tulips", "he ate the tulips")
