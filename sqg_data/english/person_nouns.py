"""The common nouns for people."""

from sqg_data.english.lexicon import word_set

MEN = word_set("man boy father dad son brother husband uncle grandfather grandpa king prince boyfriend mr mr. sir")
WOMEN = word_set("""
    woman girl mother mom daughter sister wife aunt grandmother grandma queen princess girlfriend lady mrs mrs. miss
""")
PEOPLE = word_set("""
    person friend child kid baby teacher doctor author writer narrator student sibling cousin neighbor boss owner
    driver officer judge leader president victim suspect partner lawyer player member companion speaker parent
    family team group witness visitor guest relative passenger enemy ally soldier worker actor singer candidate
""")


def are_people(plural: str) -> bool:
    return plural in ("people", "children", "men", "women", "police") or is_person(plural[:-1])


def is_person(noun: str) -> bool:
    return noun in MEN or noun in WOMEN or noun in PEOPLE
