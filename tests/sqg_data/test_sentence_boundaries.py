import json

from nltk.tokenize.punkt import PunktParameters, PunktSentenceTokenizer

from sqg_data.sentence_boundaries import ABBREVIATIONS, sentence_ends


def test_sentences_end_where_punkt_ends_them(shared):
    parameters = PunktParameters()
    parameters.abbrev_types = set(ABBREVIATIONS)
    punkt = PunktSentenceTokenizer(parameters)
    stories = [record["story"] for record in json.loads((shared / "data/coqa/test.json").read_bytes())["data"]]
    paragraphs = [line.strip() for story in stories for line in story.splitlines() if line.strip()]
    assert len(paragraphs) > 500
    for paragraph in paragraphs:
        expected = {end for _, end in punkt.span_tokenize(paragraph)}
        assert {*sentence_ends(paragraph), len(paragraph)} == expected, paragraph
