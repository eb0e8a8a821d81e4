"""Verb inflection."""

import re

from sqg_data.english.lexicon import word_set

_PRINCIPAL_PARTS = """
    arise/arose/arisen awake/awoke/awoken become/became begin/began/begun bend/bent bite/bit/bitten bleed/bled
    blow/blew/blown break/broke/broken bring/brought build/built buy/bought catch/caught choose/chose/chosen come/came
    creep/crept deal/dealt dig/dug draw/drew/drawn drink/drank/drunk drive/drove/driven eat/ate/eaten fall/fell/fallen
    feed/fed feel/felt fight/fought find/found flee/fled fly/flew/flown forbid/forbade/forbidden forget/forgot/forgotten
    forgive/forgave/forgiven freeze/froze/frozen get/got/gotten give/gave/given go/went/gone grow/grew/grown hang/hung
    hear/heard hide/hid/hidden hold/held keep/kept kneel/knelt know/knew/known lay/laid lead/led leave/left lend/lent
    light/lit lose/lost make/made mean/meant meet/met overhear/overheard pay/paid ride/rode/ridden ring/rang/rung
    rise/rose/risen run/ran say/said see/saw/seen seek/sought sell/sold send/sent shake/shook/shaken shine/shone
    shoot/shot sing/sang/sung sink/sank/sunk sit/sat sleep/slept slide/slid speak/spoke/spoken spend/spent spin/spun
    stand/stood steal/stole/stolen stick/stuck sting/stung strike/struck swear/swore/sworn sweep/swept swim/swam/swum
    swing/swung take/took/taken teach/taught tear/tore/torn tell/told think/thought throw/threw/thrown
    understand/understood wake/woke/woken wear/wore/worn weep/wept win/won withdraw/withdrew/withdrawn
    write/wrote/written have/had do/did/done beat/beat/beaten bet/bet cost/cost cut/cut hit/hit hurt/hurt let/let
    put/put quit/quit read/read set/set shut/shut split/split spread/spread upset/upset
"""
_IRREGULAR = [parts.split("/") for parts in _PRINCIPAL_PARTS.split()]
_PAST = {base: past for base, past, *_ in _IRREGULAR}
BASE_FORMS = {form: base for base, *forms in _IRREGULAR for form in forms}

COMMON_VERBS = frozenset(_PAST) | word_set("""
    accept accompany accuse add admit agree allow announce answer appear approach approve argue arrest arrive ask
    assist attack attend believe belong blame call care carry cause change chase check claim climb comment complain
    confess contact continue cook create cry dance decide defend deny describe die disagree disappear discover dislike
    doubt drop drown end enjoy enter escape exist expect explain fail fear finish follow graduate greet happen hate
    help hire include influence interrupt invite join jump kill laugh learn like listen live look love marry mention
    miss move need notice object occur offer open oppose own pass pick plan play prefer protect protest reach realize
    receive recognize refuse remain remember replace reply report rescue respond return save scare seem serve share
    show smile start stay stop succeed suffer suggest support survive suspect talk travel try turn use visit wait walk
    want warn watch witness work worry yell
""")
_DOUBLES_LAST_LETTER = word_set("admit drop occur plan prefer stop")
_UNCERTAIN_ENDING = re.compile(r"(?:[^aeiou][aeiou][^aeiouwxy]|ed|ing|[^s]s|ly)$")  # or not a bare verb at all
_CONSONANT_Y = re.compile(r"(?<=[^aeiou])y$")


def conjugate(verb: str, auxiliary: str) -> str:
    """The third person singular, in the tense of "do", "does" or "did". Beyond `COMMON_VERBS`, this is a guess."""
    return _past(verb) if auxiliary == "did" else _third_person(verb)


def is_regular(verb: str) -> bool:
    """Whether the past tense follows from the spelling. "kidnap" doubles its last letter; "visit" does not."""
    return verb.isalpha() and verb not in BASE_FORMS and not _UNCERTAIN_ENDING.search(verb)


def _past(verb: str) -> str:
    if verb in _PAST:
        return _PAST[verb]
    if verb in _DOUBLES_LAST_LETTER:
        return f"{verb}{verb[-1]}ed"
    return _CONSONANT_Y.sub("i", verb).removesuffix("e") + "ed"


def _third_person(verb: str) -> str:
    if verb == "have":
        return "has"
    stem = _CONSONANT_Y.sub("i", verb)
    return stem + ("es" if stem.endswith(("i", "o", "s", "sh", "ch", "x")) else "s")
