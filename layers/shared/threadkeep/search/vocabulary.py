"""Word lists, in folded form."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Never searched for. Other languages' function words are frequent in their own scopes, and so weigh little.
STOP_WORDS = _words("""
    a about all also am an and any are as at be been being both but by can could d did do does doing each for from had
    has have having he her here hers him his how i if in into is it its just ll m me might my myself no not of off on or
    our ours out over re s she should so some such t than that the their theirs them then there these they this those to
    too up ve very was we were what when where which who whom why will with would you your yours
""")

OTHER_LANGUAGES = _words("""
    al como con cual cuando del donde el en es esta la las los para por que quien se su un una
    au avec ce dans de des du est et je le les nous ou pas pour quand quel quelle qui quoi sont sur une vous
    auf das dem den der die ein eine fur ich im ist mit nicht sind und von wann wer wie wir wo zu
    che com da della di em il nao non os per qual um uma
    в где и как кто мы на не по с что это я
""")

# What stands between the members of a list.
JOINING_WORDS = _words(", & + / and or nor vs versus y e o et ou und oder en och og и или")

# Searched for, but sharing one of these does not make a note relevant.
EVERYDAY_WORDS = OTHER_LANGUAGES | _words("""
    after again always another anyone anything ask back bad because before best better big call come day different done
    down end even ever every everyone explain find first get give go good great help hour idea keep kind know last let
    like little long look lot make many maybe mean minute month more most much must name need never new next now number
    old once one only other own people person please put really right same say second see show small someone something
    start still sure take tell thing think three through time today tomorrow tonight try two under until us use want way
    week well while without work write year yes yesterday
    ago chat discuss happen mention past remember remind talk
    ah eg er ha hi hm ie mr ms nd oh ok pm rd st th ty ur vs ya yo
""")

# These tell a memory's kind, not its matter: "allergic to penicillin" is no mention of "allergic to peanuts".
WORDS_OF_ANY_FACT = _words("""
    age allergic allergies allergy avoid avoids based born called currently daily diagnosed dislike dislikes drink
    drinks drive drives eat eats enjoy enjoys favorite favourite hate hates intolerant job live lived lives living love
    loves moved named often own owns plan plans play plays prefer prefers speak speaks studies study suffer suffers
    usually weigh weighs weekly
""")

# Forms that a suffix stemmer cannot relate: people ask "what did I buy" about "I bought".
_FORMS = """
    become became, begin began begun, break broke broken, bring brought, build built, buy bought, catch caught,
    child children, choose chose chosen, come came, draw drew drawn, drink drank, drive drove driven, eat ate eaten,
    fall fell fallen, feel felt, find found, fly flew flown, forget forgot forgotten, get got gotten, give gave given,
    go went gone goes, grow grew grown, hear heard, hold held, keep kept, know knew known, lose lost, make made,
    meet met, pay paid, ride rode ridden, run ran, say said, see saw seen, sell sold, send sent, sing sang sung,
    sleep slept, speak spoke spoken, spend spent, steal stole stolen, swim swam, take took taken, teach taught,
    tell told, think thought, throw threw thrown, wake woke, wear wore worn, win won, write wrote written,
    mom mum mother, dad father, favorite favourite fave fav, photo pic pics picture pictures, color colour colours
"""
IRREGULAR = {form: base for base, *forms in map(str.split, _FORMS.split(",")) for form in forms}

MONTHS = (
    "january", "february", "march", "april", "may", "june",
    "july", "august", "september", "october", "november", "december",
)  # fmt: skip
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
