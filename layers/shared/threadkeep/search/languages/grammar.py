"""What CLDR does not record of each language: the words that link times, its past tense and its false friends.

Words are folded, and stand under their English. In that notation:

    ago>            stands before what it counts: "hace tres días"
    <since          stands after its time: "3月以来"
    july?           is also a name or an ordinary word, so it needs a word such as "in" before it
    friday!         is also an ordinal, so no unknown word may follow it: "na sexta vez"
    october~        is an abbreviation, so it needs a day before it
    next            makes the time after it no past one: "next", "every"
    th              makes the number before it a day of the month
    _               means nothing here, as an article does
"""

from typing import NamedTuple


class Grammar(NamedTuple):
    words: dict[str, str]
    """These add to time_words.json, and overrule it."""
    past_tense: str
    """Searched for in the query as it was written, since an accent may be all that shows the tense."""
    no_time: str
    """What only looks like the name of a time."""


_SPANISH = Grammar(
    words={
        "_": "la, las, los, lo",
        "in": "en, durante, principios de, mediados de, finales de, fines de",
        "on": "el",
        "of": "de, del",
        "since": "desde, a partir de, a partir del",
        "between": "entre",
        "and": "y",
        "to": "a, al, hasta",
        "before": "antes de, antes del, anterior a, anterior al",
        "after": "despues de, despues del",
        "last": "pasado, pasada, ultimo, ultima, anterior",
        "past": "ultimos, ultimas",
        "this": "este, esta",
        "next": "proximo, proxima, cada, todos los",
        "few": "unos, unas, unos pocos, pocos, algunos, algunas, varios, varias",
        "2": "un par de",
        "ago": "atras",
        "today": "esta manana, esta tarde",
        "yesterday": "anoche",
        "2 day ago": "antes de ayer, antier, anteanoche",
        "week before last": "semana antepasada",
        "weekend": "fin de semana, finde",
        "recently": "recientemente, ultimamente, hace poco, el otro dia",
        "spring": "primavera",
        "summer": "verano",
        "autumn": "otono",
        "winter": "invierno",
        "april?": "abril",
        "july?": "julio",
        "may?": "mayo",
        "sunday?": "domingo",
    },
    past_tense=r"\b(?:hi[cz][eo]|dij[eo]|fu[ei]|vi|(?:es)?tuv[eo]|pus[eo]|hubo|era|hablamos|[hd]i[cj]imos|fuimos"
    r"|(?:he|has?|hemos|han) (?:\w+[aií]do|dicho|hecho|visto|puesto|escrito)|\w{2,}(?:[ai]ste|aron|eron|aba[ns]?)"
    r"|(?!(?:qué|café|porqué|puré|bebé|josé|aquí|allí|ahí|así|maní)\b|\w*[aeidb]ré\b)\w{2,}[éíó])\b",
    no_time=r"\bhoy (?:en )?dia\b|\bhace un dia\b",
)

_PORTUGUESE = Grammar(
    words={
        "_": "o, os, as, nos, nas",
        ".": "eu, que, a noite, a tarde, de manha",
        "in": "em, durante, inicio de, comeco de, meados de, fim de, final de",
        "on": "no, na",
        "of": "de, do, da",
        "since": "desde, desde a, a partir de",
        "between": "entre",
        "and": "e",
        "to": "a, ao, ate",
        "before": "antes de, antes do",
        "after": "depois de, depois do",
        "last": "passado, passada, ultimo, ultima, anterior",
        "past": "ultimos, ultimas",
        "this": "este, esta, esse, essa, neste, nesta, nesse, nessa, deste, desta",
        "next": "proximo, proxima, cada, todo, toda",
        "few": "uns, umas, alguns, algumas, poucos, poucas",
        "ago>": "faz",
        "today": "esta manha, esta tarde",
        "2 day ago": "antes de ontem",
        "week before last": "semana retrasada",
        "weekend": "fim de semana, final de semana",
        "recently": "recentemente, ultimamente, outro dia",
        "spring": "primavera",
        "summer": "verao",
        "autumn": "outono",
        "winter": "inverno",
        "march?": "marco",
        "monday!": "segunda",
        "tuesday!": "terca",
        "wednesday!": "quarta",
        "thursday!": "quinta",
        "friday!": "sexta",
    },
    past_tense=r"\b(?:f[ie]z|fizemos|disse(?:mos)?|f[ou]i|fomos|vi|(?:es)?t[ie]ve|houve|era|tinha|[cb][oe][mb]i|corri"
    r"|dormi|pedi|fal[aá]mos|convers[aá]mos|(?!(?:estou|museu|pneu|vôlei)\b|\w*[aei]rei\b)\w{2,}(?:ei|ou|eu|iu|aste|ava))\b",
    no_time=r"\bhoje em dia\b|\bfaz um dia\b",
)

_FRENCH_WORD = (
    r"\b(?:j|qu|d|l|ai|a|que|quoi|quel\w*|la|les?|et|est|on|nous|[mt]on|ma|mes|une?|soir|matin|avant|depuis)\b"
)
_FRENCH = Grammar(
    words={
        "_": "la, les, l, ces",
        "in": "en, au, dans, pendant, durant, debut, mi, fin",
        "on": "le",
        "of": "de, d, du",
        "since": "depuis, a partir de, a partir du",
        "between": "entre",
        "and": "et",
        "to": "a, jusqu'a, jusqu'au, jusqu'en",
        "before": "avant",
        "after": "apres",
        "last": "dernier, derniere, passe, passee, precedent, precedente",
        "past": "derniers, dernieres",
        "this": "ce, cet, cette",
        "next": "prochain, prochaine, chaque, tous les",
        "few": "quelques, plusieurs",
        "1": "1er",
        "ago>": "il ya, y a",
        "today": "ce matin, cet apres-midi",
        "weekend": "week-end, weekend",
        "recently": "recemment, dernierement, l'autre jour, ces derniers temps",
        "spring": "printemps",
        "summer": "ete",
        "autumn": "automne",
        "winter": "hiver",
        "march?": "mars",
    },
    past_tense=r"\b(?:ai|as|(?<!y )a|avons|avez|ont|suis|es|sommes|s.est)\b(?:\W+\w+){0,2}?\W+"
    r"(?:(?!caf|th|sant|id|journ|soir)\w+ée?s?|dit|fait|\w*pris|mis|écrit|[vebl]u|couru|perdu|reçu|dormi|fini|choisi)\b"
    r"|\b(?:[ée]t|av|dis|fais|parl)(?:ai[st]|ions|aient)\b",
    # "Hier" is German and Dutch for "here", so it counts only alone or among French words.
    no_time=rf"(?s)^(?!\W*hier\W*$|.*{_FRENCH_WORD}).*\bhier\b|\b(?:a|ai|as|ont|avons|avez) ete\b",
)

_GERMAN = Grammar(
    words={
        "_": "der, die, das, dem, den, des",
        "in": "im, in, wahrend, anfang, mitte, ende",
        "on": "am",
        "of": "von, vom",
        "since": "seit, ab",
        "between": "zwischen",
        "and": "und",
        "to": "bis, bis zum",
        "after": "nach",
        "last": "letzte, letzten, letzter, letztes, letztem, vergangene, vergangenen, vergangener, vergangenes,"
        " vergangenem, vorige, vorigen, voriger, voriges",
        "past": "in den letzten, in den vergangenen, die letzten, der letzten",
        "last week": "in der letzten woche, der letzten woche",
        "this": "diese, diesen, dieser, dieses, diesem",
        "next": "nachste, nachsten, nachstes, kommenden, jeden",
        "few": "ein paar, paar, einigen, wenigen",
        "year": "jahres",
        "week before last": "vorletzte woche, vorletzten woche",
        "month before last": "vorletzten monat",
        "year before last": "vorletztes jahr, vorletzten jahr",
        "weekend": "wochenende",
        "recently": "neulich, kurzlich, letztens, vor kurzem, in letzter zeit",
        "spring": "fruhling, fruhjahr",
        "summer": "sommer",
        "autumn": "herbst",
        "winter": "winter",
        "august?": "august",
    },
    past_tense=r"\b(?:war(?:en|st)?|gab|ging(?:en)?|(?:hat|sag|mach|woll|mein)te(?:n|st)?|wurde|sprachen)\b"
    r"|\b(?:hab(?:e|en|t)?|has?t|bin|bist|ist|sind)\b.*"
    r"\b(?:\w*ge\w{2,}(?:t|en)|(?:be|er|ver|emp|ent)\w{3,}(?:t|en)|\w+iert)\b",
    no_time=r"\bheute in\b(?= \w+ (?:tag|woche|monat))|\bschnee von gestern\b",
)

_CHINESE = Grammar(
    words={
        "_": "个, 個, 份, 的",
        "in": "在",
        "since": "从, 從, 自从, 自從",
        "<since": "以来, 以來, 以后, 以後, 至今, 到现在, 到現在",
        "to": "到, 至",
        "past": "过去, 過去, 近",
        "this": "这, 這",
        "next": "每, 下个, 下個",
        "few": "几, 幾",
        "th": "号, 號",
        "ago": "以前, 之前",
        "week": "礼拜, 禮拜",
        "today": "今早, 今日",
        "yesterday": "昨晚, 昨日",
        "few day ago": "前几天, 前幾天, 前两天, 前兩天",
        "past few day": "这几天, 這幾天",
        "last week": "上星期, 上个星期, 上個星期, 上礼拜, 上个礼拜, 上禮拜, 上個禮拜",
        "last month": "上月",
        "last weekend": "上周末, 上週末, 上个周末, 上個週末",
        "week before last": "上上周, 上上週",
        "month before last": "上上个月, 上上個月",
        "year before last": "前年",
        "weekend": "周末, 週末",
        "recently": "最近",
        "spring": "春天, 春季",
        "summer": "夏天, 夏季",
        "autumn": "秋天, 秋季",
        "winter": "冬天, 冬季",
    },
    past_tense="[了]|(?<![不难難通超])[过過](?![去敏来來])|来着|來著|[刚剛]才|[说說聊讲講]的",
    # Kana make it Japanese. The others hide a time across two words, as 以前天天 ("formerly, every day") does 前天.
    no_time="(?s)^.*[\u3041-\u30fa].*|[之以目提]前(?=[天年])|如今|一[共直起些般定]|[一两兩三四五六][次个個](?![月星礼禮小])"
    "|(?<=[周週期拜])(?:天[气氣天]|日[程本记記])|最近的(?![一两兩三几幾\\d])|五月天",
)

_JAPANESE = Grammar(
    words={
        "_": "の",
        "<since": "から, 以来, 以降",
        "past": "過去, ここ, この",
        "next": "毎週, 毎年, 次の, 今度の",
        "few": "数",
        "day th": "日に",
        "month": "ヵ月, ケ月, 箇月",
        "today": "今朝, 本日",
        "yesterday": "きのう, 昨夜, 昨晩, ゆうべ",
        "2 day ago": "おととい",
        "last weekend": "先週末",
        "month before last": "先々月",
        "year before last": "一昨年, おととし",
        "weekend": "週末",
        "recently": "最近, 先日, この前, この間",
        "spring?": "春",
        "summer?": "夏",
        "autumn?": "秋",
        "winter?": "冬",
        "monday": "月曜",
        "tuesday": "火曜",
        "wednesday": "水曜",
        "thursday": "木曜",
        "friday": "金曜",
        "saturday": "土曜",
        "sunday": "日曜",
    },
    past_tense="[っいしべみれきえめけりてせ見来寝出]た(?![いらくめ])|[飲読遊選学休]んだ|っけ",
    no_time=r"\d時(?!間)|^[^\u3041-\u30fa]*[我你他她是的了吗嗎么麼哪][^\u3041-\u30fa]*$",  # O'clock, and Chinese.
)

SPACED = {"es": _SPANISH, "pt": _PORTUGUESE, "fr": _FRENCH, "de": _GERMAN}
UNSPACED = {"zh": _CHINESE, "ja": _JAPANESE}
