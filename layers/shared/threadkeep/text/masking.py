"""Find secrets in a text and mask them.

A secret is known by its shape (a vendor's prefix, a private key) or by what introduces it ("password is", "token=").
Words such as "pass", "pin" and "key" mostly mean something else, so they need a qualifier or a long random value.
Every pattern starts at a literal and scans a bounded or possessive run, which keeps the time linear.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from threadkeep.text import secret_values
from threadkeep.text.personal_numbers import personal_number_spans

MASK = "[secret removed]"
_MAX_PASSES = 5

_VENDOR_TOKEN = r"""(?ax) (?<![A-Za-z0-9]) (?P<value>
      (?: sk- | [sr]k_(?:live_|test_)? | whsec_ | gh[pousr]_ | github_pat_ | gl(?:pat|dt|rt|ptt)- | glsa_ | xox[a-z][-.]
        | xapp- | AIza | ya29\. | GOCSPX- | npm_ | pypi- | hf_ | r8_ | gsk_ | xai- | pplx- | tvly- | pcsk_ | nvapi-
        | SG\. | shp(?:at|ca|pa|ss)_ | do[opr]_v1_ | dckr_pat_ | sbp_ | sb_secret_ | hv[sb]\. | dp\.(?:pt|st|ct)\.
        | lin_api_ | ntn_ | figd_ | PMAK- | ATATT | sq0(?:atp|csp)- | sntry[su]_ | tskey- | pscale_(?:tkn|pw)_
        | xkeysib- | lsv2_ | NRAK- | AGE-SECRET-KEY- )
      [\w.-]{15,2000}[\w-]={0,2}
    | (?:dapi|key-)[0-9a-f]{32}\b
    | [0-9a-f]{32}-us\d{1,2}\b
    | re_[A-Za-z0-9]{8}_?[A-Za-z0-9]{16,}+
    | secret_[A-Za-z0-9]{40,}+
    | EAA[A-Za-z0-9]{60,}+
    | (?<![_-]) (?: eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]{8,}+ | [MNO][\w-]{22,27}\.[\w-]{6}\.[\w-]{27,}+ )  # JWT, Discord
)"""
_AWS_KEY_ID = r"(?a)(?<![A-Za-z0-9])(?P<value>A[KS]IA[A-Z2-7]{16})\b"
_TELEGRAM_TOKEN = r"(?a)(?<!\d)(?P<value>\d{6,12}:AA[\w-]{30,}+)"
_PRIVATE_KEY = r"""(?x) (?P<value> -----BEGIN\ [A-Z0-9 ]{0,24}PRIVATE\ KEY(?:\ BLOCK)?-----
    (?: (?:[^-]|-(?!----))*+ -----END\ [A-Z0-9 ]{1,48}-----
      | (?: (?:\s|\\n)*+ [A-Za-z0-9+/=]{16,}+ )++ ))"""
_PUTTY_KEY = r"Private-Lines: \d{1,3}\s(?P<value>(?:\s?\s?[A-Za-z0-9+/=]{16,}+)++)"
_URL_PASSWORD = r"://[^\s:/]{0,128}+:(?P<value>[^\s/]{1,256})@[\w\[]"
_URL_TOKEN = r"(?a)://(?P<value>[\w-]{32,256})@"
_WEB_TOKEN = r"""(?aix) (?: (?:session|sessionid|sessid|\bsid|[?&](?:sig|key|x-(?:amz|goog)-signature))=
    | hooks\.slack\.com/(?:services|workflows|triggers)/ | discord(?:app)?\.com/api/webhooks/ )
    (?P<value>[\w%+/=.-]{16,}+)"""
_PASSWORD_FIRST = r"""(?ix) (?<!\S)(?P<value>\S{6,64}+) \ (?:is|as)\ (?:my|the|our|your)(?:\ \w{1,24})?\ password\b
    (?!\ (?!for|to|and|now|on)\w)"""
# Nothing says outright that the value is a password, so only one that can be nothing else counts.
_PASSWORD_LATER = r"""(?ix) (?:
        \bpassword(?:\ that)?\ (?:i|you|he|she|we|they)(?:['’][a-z]{1,2})?(?:\ [a-z'’]{1,24}){1,5}?\ (?:is|was)[ ]
      | \b(?:log|sign)\ ?in\ (?:as\ |(?:with|using)\ (?-i:(?![A-Z]\w*\ )))\S{1,64}\ (?:and|/)[ ]  # Not 'with Google'.
      | \b(?:creds|credentials|login)(?:\ is|\ are|:)\ [^\s/:]{1,64}\ ?[/:](?!/)\ ?
      | \b(?:user(?:name)?|login)\ ?[:=]\ ?\S{1,64}[\s/]{1,8}pass\ ?[:=]\ ?
      | (?:pass|secret)(?:\ is\ |\ ?[:=]\ ?)(?=\S{0,64}?[!@$%^&*])(?=\S{0,64}?(?-i:[a-z]))(?=\S{0,64}?(?-i:[A-Z]))
      | name:\ ["']?\w{0,48}(?:pass(?:word)?|secret|token)["']?\s{1,24}value:[ ]
      | \bhtpasswd\ -\w{0,4}b\w{0,4}(?:\ \S{1,128}){2}\  | ConvertTo-SecureString(?:\ -String)?\  )
    ["']?(?P<value>[^\s"']{6,64}(?<![.,]))"""
_BACKUP_CODES = r"""(?aix) \b(?:backup|recovery)\ codes?(?:\ (?:is|are):?|:)
    \ (?P<value>\d{4,10}(?:(?:[ -]|,\ )\d{4,10}){0,24}+)(?![\w-])"""
_AUTHORIZATION = r"""(?aix) \b (?: bearer | authorization["']?:\ ?["']?(?:basic|token|bot) )
    \ (?P<value>[\w.~+/-]{8,}+={0,2})"""
_OPTIONS = r"(?:\ -(?![pPw])[\w-]{1,40}+(?:[\ =](?!-)\S{1,128}+)?+){0,8}+"
_ARGUMENTS = rf"{_OPTIONS}(?:\ [^\s&|;-]\S{{0,128}}+)?+{_OPTIONS}"
_COMMAND_LINE = rf"""(?x) (?: \bcurl\ [^\n]{{0,200}}?(?:-u|--user)\ ["']?[^\s:]{{1,64}}:
    | (?:(?<!/)|(?<=bin/))\bmysql\w{{0,5}}\ [^\n|&;]{{0,200}}?(?<=\ )-p
    | \bsshpass\ -p\ ? | \bredis-cli\ [^\n]{{0,200}}?(?<=\ )-a\ (?=\S)
    | \b(?: (?:docker|podman|buildah|skopeo|nerdctl|oras|registry|az|oc|cf)\ login | mongo(?:sh|dump|restore)? )
      {_ARGUMENTS}\ -p[\ =]?(?!-)
    | \b(?:sqlcmd|zip|unzip){_ARGUMENTS}\ -P\ ?(?!-) | \bldap[a-z]{{3,6}}{_ARGUMENTS}\ -w\ ?(?!-) )
    ["']? (?P<value> (?<=")[^"\n]{{3,256}}+(?=") | (?<=')[^'\n]{{3,256}}+(?=') | [^\s"'`]{{3,256}}+ )"""
_PIPED_PASSWORD = r"""\becho (?:-n )?["']?(?P<value>[^\s"'|]{3,256}+)["']? ?\|[^\n]{1,200}?--password-stdin"""
_SQL_PASSWORD = r"(?i)\b(?:identified by|(?:with|encrypted|login) password) '(?P<value>[^'\n]{1,256})'"
_PHRASE = r"""(?ix) \b(?:(?P<seed>seed|recovery|mnemonic)\ (?:phrase|words)(?:\ is|\ are)?:?|passphrase(?:\ is:?|:))
    \s{1,3}["“]? (?P<value>[a-z]{3,12}(?(seed)(?:,?\ [a-z]{3,8}\b){11,23}|(?:\ [a-z]{3,12}\b){2,11}))"""

# A value is quoted, or runs to the next space or separator.
_BARE_CHARACTER = r"""(?:(?!&\w{1,32}=|[,;]\w{1,32}[=\ ])[^\s"`])"""
# Chinese, Japanese and Korean put no space after a value, so there it ends where their script starts again.
_CJK = r"[\u3000-\u30ff\u3400-\u9fff\uac00-\ud7af\uff00-\uffef]"
_LATIN_CHARACTER = rf"(?:(?!{_CJK}){_BARE_CHARACTER})"
_JUDGED = 100  # A longer value is judged by its start, and then masked to its end.
_VALUE = rf"""(?: (?P<quote>["'`“‘「]) (?P<quoted>[^\n]{{1,{_JUDGED}}}?) (?:(?P=quote)|[”’」])
    | ["'`“‘「]? (?P<bare> {_LATIN_CHARACTER}{{1,{_JUDGED}}}+
        | (?={_CJK}{{1,8}}[A-Za-z0-9]{{4}}) (?<=[:：=\s]) {_BARE_CHARACTER}{{1,{_JUDGED}}}+ ) )"""
_CJK_VERB = r"\ ?(?:(?:就|还|還)?是|(?:改|设置?|設置?)?(?:为|為|成)了?|[はがを는은])[:：、]?\ ?"
_FOREIGN_VERB = "ist|lautet|war|es|era|est|était|c['’]est|é|è|это"
_FOREIGN_PREPOSITION = "für|vom|del?|du|d[oa]|pour|para|voor|van|от|для"
_LINK = rf"""(?: (?P<sign> ["'*`\]]{{0,3}} [ \t]{{0,8}} (?::=|=>|->|=(?!=)|[:：](?!:))
        (?:\*\*(?=\ ))? [ \t]{{0,8}} | > )
    | (?P<cjk_verb> {_CJK_VERB} )
    | (?P<verb> (?:\ (?:for|to|of|on|at|in|{_FOREIGN_PREPOSITION})(?:\ [^\s:=]{{1,48}}){{1,5}}?)?
        (?: (?:\ (?:is|was|will\ be|(?P<foreign_verb>{_FOREIGN_VERB}))|['’]s)
            (?:\ (?:now|still|just|actually))?(?:\ (?:set|changed)\ to)?:?
          | (?:\ has\ been)?\ (?:changed|reset|set)\ to | : | \ [-–—=] ) \s{{1,4}} )
    | (?P<space>\ (?:to\ )?|\r?\n|(?<={_CJK})) )"""
_END_OF_CLAUSE = r"""(?x) \ ?(?:$|[\r\n"'`)}。，、！]) | [.,;:?](?!\w) | です | だ | 입니다 | 이에요 | 예요
    | \ (?:[-–—(]|(?:and|but|if|so|for|now|by|btw)\b)"""
_FOREIGN_NAMES = (
    "passwort|kennwort|contraseña|mot de passe|senha|wachtwoord|пароль|密码|密碼|口令|パスワード|暗証番号|비밀번호"
)
_PASSWORD_NAMES = f"password|passwd|passphrase|passcode|{_FOREIGN_NAMES}"
_CJK_KEY_NAMES = "密钥|密鑰|令牌|トークン|キー|토큰"
_ACCOUNTS = r"\w{0,8}mail|wi-?fi|admin|root|login|account|user|db|database|smtp|ftp|ssh|vpn|redis|mysql|pg|auth"
_PASSWORD = rf"""(?ix) (?: {_PASSWORD_NAMES.replace(" ", "[ ]")}
    | (?<![a-z])(?:pwd|pw|(?:{_ACCOUNTS})[ _.-]?pass) | (?-i:_PASS) )"""
_KEY = rf"""(?ix) (?: {_CJK_KEY_NAMES} | token | secret | credentials? | (?<![a-z])(?:key|auth)
    | (?:api|access|secret|private|account|signing|encryption|master|license|auth|app|client)key )"""
# Unqualified, three digits are more often a weight and six a postal code.
_PIN = rf"""(?aix) \b(?: (?P<owner>card|bank(?:ing)?|atm|debit|credit|visa|sim|i?phone|account|login|security)\ pin
        | my\ pin | (?-i:PIN) ) (?:\ (?:code|number)|码|コード)?
    (?:\ (?:for|to|of|on)(?:\ [^\s.,:=]{{1,24}}){{1,4}}?)?
    (?:\ (?:is|{_FOREIGN_VERB}):?|\ ?[:：=]|{_CJK_VERB})\ ?(?P<value>(?(owner)\d{{4,8}}|\d{{4}}))\b"""

_Span = tuple[int, int]


class _Rule(NamedTuple):
    hints: tuple[str, ...]  # The pattern runs only on a text that holds one of these, in lower case.
    pattern: str
    locate: Callable[[re.Match[str]], _Span | None]


def _value_if(is_secret: Callable[[str], bool]) -> Callable[[re.Match[str]], _Span | None]:
    return lambda match: match.span("value") if is_secret(match["value"]) else None


def _named_value(match: re.Match[str]) -> tuple[str, _Span]:
    """The value after a name, without its quotes or the punctuation of the sentence around it."""
    if match["quoted"]:
        return match["quoted"], match.span("quoted")
    bare = match["bare"]
    value = (bare.partition("</")[0] if match["sign"] == ">" else bare).rstrip(".,;:?)]}'")
    return value, (match.start("bare"), match.start("bare") + len(value))


def _locate_key(match: re.Match[str]) -> _Span | None:
    value, span = _named_value(match)
    before = match.string[max(0, match.start() - 32) : match.start()]
    if match["space"] is not None and not secret_values.is_random(value):
        return None
    name = before + match.string[match.start() : match.end("name")]
    return span if secret_values.is_key(value, name) else None


def _locate_password(match: re.Match[str]) -> _Span | None:
    value, span = _named_value(match)
    before = match.string[max(0, match.start() - 32) : match.start()]
    if secret_values.is_placeholder(value) or re.search(r"(?i)\bhashed[ _]?$", before):
        return None
    if match["space"] is not None and not re.search(r"--[\w-]*$", before):
        return span if secret_values.is_unmistakable_password(value) else None
    if match["quoted"]:
        return None if secret_values.is_label_text(value) else span
    if secret_values.is_source_code(value):
        return None
    is_assigned = match["space"] or match["sign"] == "="
    if secret_values.has_digit_or_symbol(value) or (is_assigned and secret_values.is_word_password(value)):
        return span
    # Only English adjectives are known here, so in another language a plain word needs a colon or a capital.
    is_foreign = match["foreign_verb"] or (match["verb"] and re.fullmatch(_FOREIGN_NAMES, match["name"].lower()))
    if (is_foreign and not value.istitle()) or re.search(_CJK, value) or not secret_values.is_word_password(value):
        return None
    return span if _compiled(_END_OF_CLAUSE).match(match.string, span[1]) else None


def _named(name: str) -> str:
    # The lookahead lets a name inside a rejected value be tried in its turn.
    flags, _, body = name.partition(" ")
    return f"{flags}(?P<name>{body})(?={_LINK}{_VALUE})"


_RULES = (
    _Rule(("-----begin",), _PRIVATE_KEY, _value_if(secret_values.has_key_material)),
    _Rule(("private-lines",), _PUTTY_KEY, _value_if(bool)),
    _Rule(("",), _VENDOR_TOKEN, _value_if(secret_values.is_random)),
    _Rule(("akia", "asia"), _AWS_KEY_ID, _value_if(secret_values.is_literal)),
    _Rule((":aa",), _TELEGRAM_TOKEN, _value_if(bool)),
    _Rule(("://",), _URL_PASSWORD, _value_if(secret_values.is_literal)),
    _Rule(("://",), _URL_TOKEN, _value_if(secret_values.is_random)),
    _Rule(("=", "hooks"), _WEB_TOKEN, _value_if(secret_values.is_opaque)),
    _Rule(("password",), _PASSWORD_FIRST, _value_if(secret_values.is_unmistakable_password)),
    _Rule(
        ("pass", "secret", "cred", "login", "in with", "in as", "in using", "value:", "securestring"),
        _PASSWORD_LATER,
        _value_if(secret_values.is_unmistakable_password),
    ),
    _Rule((" code",), _BACKUP_CODES, _value_if(bool)),
    _Rule(("bearer", "authorization"), _AUTHORIZATION, _value_if(secret_values.is_credential)),
    _Rule((" -",), _COMMAND_LINE, _value_if(secret_values.is_argument)),
    _Rule(("--password-stdin",), _PIPED_PASSWORD, _value_if(secret_values.is_literal)),
    _Rule(("identified by", "password '"), _SQL_PASSWORD, _value_if(secret_values.is_literal)),
    _Rule(("seed ", "recovery ", "mnemonic ", "passphrase"), _PHRASE, _value_if(secret_values.is_word_list)),
    _Rule(("pin",), _PIN, _value_if(bool)),
    _Rule(("pass", "pw", *_PASSWORD_NAMES.split("|")), _named(_PASSWORD), _locate_password),
    _Rule(("key", "token", "secret", "credential", "auth", *_CJK_KEY_NAMES.split("|")), _named(_KEY), _locate_key),
)

_compiled = cache(re.compile)


def _spans(text: str) -> Iterator[_Span]:
    yield from personal_number_spans(text)
    lowered = text.lower()
    for rule in _RULES:
        if not any(hint in lowered for hint in rule.hints):
            continue
        done = 0
        for match in _compiled(rule.pattern).finditer(text):
            if match.start() >= done and (span := rule.locate(match)):
                start, done = span
                if len(match.groupdict().get("bare") or "") == _JUDGED:
                    rest = _compiled(rf"(?:(?!'){_LATIN_CHARACTER})*+").match(text, done)
                    done = rest.end() if rest else done
                yield start, done


def _mask_once(text: str) -> str:
    pieces, done = [], 0
    for start, end in sorted(_spans(text)):
        if start >= done:
            pieces += [text[done:start], MASK]
        done = max(done, end)
    return "".join([*pieces, text[done:]])


def mask_secrets(text: str) -> str:
    """Replace each secret with MASK. The text holds a secret exactly when the result differs."""
    # Masking one secret can lay bare the edge of the next, so repeat until nothing changes.
    for _ in range(_MAX_PASSES):
        masked = _mask_once(text)
        if masked == text:
            return text
        text = masked
    return MASK
