import pytest
from nltk.tokenize import NLTKWordTokenizer, wordpunct_tokenize

from annotation.ratings.typography import levelled


def treebank(question):
    return NLTKWordTokenizer().tokenize(question, convert_parentheses=True)


@pytest.mark.parametrize("tokenise", [str.split, treebank, wordpunct_tokenize])
@pytest.mark.parametrize(
    "question",
    [
        "Who is the well-known author?",
        'When was "Jaws" made?',
        "Was 'Jaws' about the boys' mother?",
        "Who is the boys' mother?",
        "What did Tom's dog (a pug) eat [at home]?",
        "Why can't, won't or didn't they go?",
        "Who cannot pay $5,000.50, or 3%?",
        "Was it in the U.S. in 1999, at 10:30?",
        "Did Mr. O'Brien say he'd come and/or write?",
        'Who said: "I\'m off"?',
    ],
)
def test_a_tokenised_question_reads_as_the_plain_one(question, tokenise):
    assert levelled(" ".join(tokenise(question))) == question.lower()
