"""Find payment cards with their codes, and identity numbers that are labelled as such."""

import re
from collections.abc import Iterator

_NEAR = 80  # How many characters from a card its label and codes may stand.
# The lookahead lets a card be found that starts inside a rejected number, as it does after a year.
_CARD = r"""(?ax) (?<![\w+-]) (?<!\d\.) (?=[2-6]) (?= (?P<number>
    \d{13,19} | \d{4}(?P<gap>[\xa0.–-]|\ -\ |\ {1,2}) (?: \d{6}(?P=gap)\d{4,5} | \d{4}(?P=gap)\d{4}(?P=gap)\d{4} ) )
    (?!\w|[.-]\d{4}) )"""
_ISSUED = r"""(?x) (?: 4\d{3} | 5[0-8]\d\d | 222[1-9] | 22[3-9]\d | 2[3-6]\d\d | 27[01]\d | 2720 | 220[0-4]
        | 352[89] | 35[3-8]\d | 6[02457]\d\d ) \d{12}
    | (?:4\d|6[27])\d{17} | 3[47]\d{13} | 3(?:0[0-5]|[68]\d)\d{11}"""
_FILLER = (
    r"""(?:[\s"'*:=#_(-]|['’]s|(?:,\ )?\b(?:is|was|it['’]?s)\b|number|num|n[or]\b\.?|n[º°]|code|date|id\b){0,12}"""
)
_OTHER_LABEL = """order|imei|iccid|tracking|parcel|shipment|package|invoice|receipt|serial|ticket|case|booking|ref\\.?
    |reference|confirmation|transaction|member(?:ship)?|loyalty|policy|voucher|barcode|sku|phone|timestamp|iban
    |(?<!card.)id"""
_LABELLED_OTHERWISE = rf"""(?ix) (?: (?<![a-z])(?:{_OTHER_LABEL})s?(?:\ card)?{_FILLER}
    | \b(?!\w*(?:card|cc|pan|pay|num))\w+= | ://[^\s=]+ ) \Z"""
_LABELLED_AFTER = rf"(?ix) \ (?:is|was)\ (?:my|the|our)\ (?:{_OTHER_LABEL})\b"
_EXPIRY = r"(?:0?[1-9]|1[0-2])\ ?[/|.-]\ ?(?:20)?\d\d"
_CODES_NEAR_CARD = rf"""(?aix)
      \b(?:exp[a-z]*\.?|(?:valid|good)\ (?:thru|through|until|till|to))(?:\ on)?{_FILLER}
        (?P<expiry>{_EXPIRY}|\d{{4}}|[a-z]{{3,9}}\ 20\d\d)(?![\w/-])
    | \b(?:cid|csc|cvn|(?<!zip\ )(?<!post\ )(?<!postal\ )(?<!error\ )code|on\ the\ back|pin){_FILLER}
        (?P<code>\d{{3,4}})\b"""
_CODES_AFTER_CARD = rf"""(?ax) [\s,;|/]{{1,3}} (?: ({_EXPIRY}) (?!/\d\d\b|/20\d\d|\d) [\s,;|/]{{0,3}} )?
    ( \d{{3,4}}\b (?![.,/]\d) (?(1)|(?!\ \w)) )?"""
_SECURITY_CODE = rf"(?aix) (?<![a-z])(?:cv[vc]2?|card\ (?:security|verification)\ code){_FILLER}(\d{{3,4}})\b"

# Abbreviations that are also words count only in capitals.
_IDENTITY_NUMBER = rf"""(?aix) (?<![a-z])
    (?: ssn | ss(?=\ ?\#) | social[ _]security | my\ social | passport | (?:national|social)[ _]insurance
      | nino | itin | aadhaa?r
      | (?:tax(?:payer)?|national|personal|government|state)[ _-]?(?:id|identity|identification|file|number)
      | (?:id|identity)\ card | driv(?:er['’]?s?|ing)[ _]licen[cs]e | (?:ni|nhs|medicare)\ (?:number|no)
      | steuer-?(?:id|nummer) | reisepass | pasaporte | passeport | codice\ fiscale | cpf | dni | bsn | pesel | curp
      | (?-i:SIN|EIN|TIN|NIN?|NI[EF]|PAN|UTR|TFN|NRIC) )
    (?: {_FILLER} (?:for|on)(?:\ [a-z]{{1,16}}){{1,3}} (?=:|\ is\ |\ \d{{3}}-\d\d-) | \ (?:ist|es|est)
      | {_FILLER} ,(?=\ [\w-]{{7,20}},) )? {_FILLER}
    ( (?:[a-z]{{2}}\ (?=\d\d\ \d\d\ |\d{{6}}\ ?[a-d]\b))? [a-z]{{0,6}}\d[a-z\d]{{0,19}}+
      (?:[ ./-]\d{{1,10}}+[a-z]?\b){{0,6}} (?-i:[ -][A-D]\b(?!\ [a-z]{{4}})|-[A-Z]\b)? )"""
_DATE = r"(?:19|20)\d\d[ ./-](?:\d\d?[./-]\d\d?\b|(?:19|20)\d\d$)|\d\d?[./-]\d\d?[./-](?:19|20)\d\d\b"


def _is_card(number: str) -> bool:
    """Whether the issuer's prefix, the length and the Luhn check digit all fit."""
    digits = re.sub(r"\D", "", number)
    total = sum(sum(divmod(int(digit) * (1 + place % 2), 10)) for place, digit in enumerate(reversed(digits)))
    return total % 10 == 0 and re.fullmatch(_ISSUED, digits) is not None


def _cards(text: str) -> Iterator[tuple[int, int]]:
    done = 0
    for match in re.finditer(_CARD, text):
        start, end = match.span("number")
        if start < done:
            continue
        last_group = re.match(r"[ -]\d{3}\b", text[end : end + 5])
        if last_group and _is_card(match["number"] + last_group[0]):
            end += 4
        before = text[max(done, start - _NEAR) : start]
        continues_a_number = match["gap"] and re.search(r"\b(?!20)(?:[A-Z]{2}|\d\d)\d\d \Z", before)
        if continues_a_number or not _is_card(text[start:end]):
            continue
        if not re.search(_LABELLED_OTHERWISE, before) and not re.compile(_LABELLED_AFTER).match(text, end):
            yield start, end
            done = end


def personal_number_spans(text: str) -> Iterator[tuple[int, int]]:
    """Where the text holds a card, a card's expiry or code, or an identity number."""
    if not re.search(r"\d\d", text):
        return
    for start, end in _cards(text):
        yield start, end
        if bare := re.compile(_CODES_AFTER_CARD).match(text, end):
            yield from (bare.span(group) for group in (1, 2) if bare[group])
        for code in re.compile(_CODES_NEAR_CARD).finditer(text, max(0, start - _NEAR), end + _NEAR):
            yield code.span("expiry" if code["expiry"] else "code")
    for match in re.finditer(_SECURITY_CODE, text):
        yield match.span(1)
    for match in re.finditer(_IDENTITY_NUMBER, text):
        digits, letters = sum(map(str.isdigit, match[1])), sum(map(str.isalpha, match[1]))
        if (digits >= 7 or (digits >= 4 and digits + letters >= 8)) and not re.match(_DATE, match[1]):
            yield match.span(1)
