"""Word lists: the closed classes, stop words, and the common nouns for people."""


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


ARTICLES = word_set("a an the")
POSSESSIVES = word_set("my your his her its our their")
DEMONSTRATIVES = word_set("this that these those")
SUBJECT_PRONOUNS = word_set("i you he she it we they")
PRONOUNS = SUBJECT_PRONOUNS | POSSESSIVES | word_set("me him us them")
_THIRD_PERSON = {"he": "he him his", "she": "she her", "it": "it its", "they": "they them their"}
PRONOUN_OF = {form: pronoun for pronoun, forms in _THIRD_PERSON.items() for form in forms.split()}
SOMEONE = word_set("anyone anybody someone somebody")
SOMETHING = word_set("anything something")
SOMEWHERE = word_set("anywhere somewhere")
QUESTION_WORDS = word_set("what which who whom whose when where why how")

BE = word_set("am is are was were")
DO = word_set("do does did")
HAVE = word_set("has have had")
AUXILIARIES = BE | DO | HAVE | word_set("can could will would shall should may might must")

PREPOSITIONS = word_set("""
    about above across after against along among around as at before behind below beside between by during for from
    in inside into like near of off on onto outside over since than through to toward towards under until upon with
    within without
""")
CONJUNCTIONS = word_set("and or but so because if while though although whether")
FILLERS = word_set("and but so then well ok okay also now")  # may open a question without changing it

# Words that an answer can gain or lose and still say the same.
STOP_WORDS = (
    ARTICLES
    | PRONOUNS
    | DEMONSTRATIVES
    | AUXILIARIES
    | CONJUNCTIONS
    | word_set("""
        s be been being of to in on at by for from with as about into when who which there theyre hes shes
        very just only mostly usually really also some
    """)
)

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
