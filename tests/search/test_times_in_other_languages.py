"""The phrases and their English are model-labelled."""

import subprocess
import sys
from datetime import UTC, datetime, timedelta
from importlib.resources import files
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.search.scenery import at, found, store_apart, store_background
from threadkeep.search.periods import foreign_time_terms, named_periods
from threadkeep.search.words import terms
from threadkeep.text.folding import fold

WEDNESDAY = datetime(2024, 6, 12, 9, tzinfo=ZoneInfo("Europe/Madrid"))

SAME_TIMES = {
    "yesterday": "¿De qué hablamos ayer?|anoche|O que eu disse ontem?|De quoi a-t-on parlé hier ?|hier"
    "|Was war gestern hier los?|我昨天说了什么|昨日何を話しましたか|Vi The Matrix ayer",
    "the day before yesterday": "anteayer|antes de ayer|anteontem|avant-hier|vorgestern|前天|一昨日|おととい",
    "what did I eat today": "¿Qué cené hoy?|¿Qué he comido hoy?|O que eu almocei hoje?|Qu'ai-je mangé aujourd'hui ?"
    "|Was habe ich heute gegessen?|我今天吃了什么|今日何を食べた？",
    "what did I do this week": "¿Qué hice esta semana?|O que fiz esta semana?|Qu'est-ce que j'ai fait cette semaine ?"
    "|Was war diese Woche?|我这周做了什么|今週何をしましたか",
    "last week": "la semana pasada|na semana passada|la semaine dernière|la semaine passée|letzte Woche"
    "|in der vergangenen Woche|上周我一共跑了多远|上周一共跑了多远|上個禮拜|先週の話",
    "last weekend": "el fin de semana pasado|no último fim de semana|le week-end dernier"
    "|letztes Wochenende|上周末|先週末",
    "last month": "el mes pasado|no mês passado|le mois dernier|im letzten Monat|上个月|先月",
    "last year": "el año pasado|no ano passado|l'an dernier|letztes Jahr|去年|昨年",
    "the week before last": "la semana antepasada|semana retrasada|vorletzte Woche|上上周|先々週",
    "three days ago": "hace tres días|há 3 dias|três dias atrás|il y a trois jours|vor drei Tagen|三天前|３日前に",
    "a month ago": "hace un mes|faz um mês|il y a un mois|vor einem Monat|一个月前|1ヶ月前",
    "a few days ago": "hace unos días|há alguns dias|il y a quelques jours|vor ein paar Tagen|几天前|数日前",
    "ten hours ago": "hace diez horas|há dez horas|il y a dix heures|vor zehn Stunden|十个小时前|10時間前",
    "the past 3 weeks": "en las últimas tres semanas|nas últimas 3 semanas|ces trois dernières semaines"
    "|in den letzten drei Wochen|seit drei Wochen|最近三周|過去3週間",
    "in October": "¿Qué pasó en octubre?|en el mes de octubre|em outubro|en octobre|au mois d'octobre|im Oktober"
    "|十月份发生了什么|10月に何があった",
    "in March": "a finales de marzo|em março|en mars|Anfang März|三月|3月",
    "in August": "en agosto|en août|Was war im August?",
    "last Monday": "el lunes pasado|el pasado lunes|na segunda-feira passada|na última segunda|lundi dernier"
    "|letzten Montag|¿Qué hice el lunes?|O que fiz na segunda?|Qu'ai-je fait lundi ?|Was war am Montag?"
    "|我星期一做了什么|月曜日に何をした？",
    "4 June 2024": "Tuesday last week|el martes de la semana pasada|letzte Woche Dienstag|上周二|先週の火曜日",
    "12 October": "el 12 de octubre|el doce de octubre|12 oct|no dia 12 de outubro|le 12 octobre|am 12. Oktober"
    "|12. Oktober|am zwölften Oktober|10月12号|十月十二日|10月12日に",
    "1 May": "el primero de mayo|1º de maio|le 1er mai|am ersten Mai|五月一日",
    "8 May 2023": "el 8 de mayo de 2023|8 de maio de 2023|le 8 mai 2023|am 8. Mai 2023|2023年5月8日|在2023-05-08说的",
    "March 2023": "in March last year|en marzo del año pasado|em março do ano passado|en mars de l'année dernière"
    "|im März letzten Jahres|去年三月|去年の3月|2023年3月",
    "in 2022": "en 2022|em 2022|im Jahr 2022|2022年",
    "what did I do on the 20th?": "¿Qué hice el día 20?|O que fiz no dia 20?|Was war am 20.?"
    "|我20号做了什么|20日に何をした",
    "since March": "desde marzo|desde março|depuis mars|seit März|三月以来|从3月开始|3月から",
    "since Monday": "desde el lunes|desde segunda|depuis lundi|seit Montag|从周一到现在|月曜日から",
    "since last week": "desde la semana pasada|desde a semana passada|seit letzter Woche|上周以来|先週から",
    "between March and May": "entre marzo y mayo|de março a maio|entre mars et mai|von März bis Mai"
    "|从3月到5月|3月から5月まで",
    "between 3 May and 8 May": "del 3 al 8 de mayo|du 3 au 8 mai|vom 3. bis 8. Mai|5月3日到5月8日",
    "the week before 8 May": "la semana antes del 8 de mayo|la semaine avant le 8 mai|die Woche vor dem 8. Mai",
    "last summer": "el verano pasado|no verão passado|l'été dernier|letzten Sommer",
    "summer 2023": "el verano del año pasado|去年夏天|去年の夏",
    "since 1 April 2020 or so": "since 1 April 2020|seit dem 1. April 2020",
    "lately": "últimamente|recentemente|récemment|in letzter Zeit|我最近怎么样|先日",
}


def periods(text):
    return named_periods(fold(text), WEDNESDAY, text)


@pytest.mark.parametrize("english", SAME_TIMES)
def test_a_time_is_the_same_in_every_language(english):
    assert periods(english)
    assert [text for text in SAME_TIMES[english].split("|") if periods(text) != periods(english)] == []


@pytest.mark.parametrize(
    "texts",
    [
        "¿Qué cocino hoy?|¿Dónde tomo un café hoy?|¿Qué comeré hoy?|O que eu faço hoje?|Estou cansado hoje"
        "|Qu'est-ce que je mange aujourd'hui ?|Was soll ich heute kochen?|今天吃什么|今日は何を食べたい？",
        "¿Qué hago el lunes?|Dije que voy el próximo lunes|J'ai dit lundi prochain|明年三月|下周一去了再说|来年の3月",
        "Was ist hier los?|Hier regnet es|Wat is hier gebeurd?|Wo war ich hier?",
        "el regalo de Julio|¿Qué dijo Domingo?|o carro de Marco|la planète Mars|ein Brief von August|frutos de mar",
        "O que eu fiz na segunda vez?|hace un día precioso|drei Tage vor der Prüfung|Il a été malade",
        "以前天天跑步|最近的药店在哪里|我喜欢五月天|3時前に着く|春巻きを食べた",
        "mayo 2 ways|Mars rover|Tag Heuer|Tour de France|",
    ],
    ids=["today", "to come", "here", "names", "ordinary words", "across words", "English"],
)
def test_what_only_looks_like_a_past_time_favours_none(texts):
    assert [text for text in texts.split("|") if periods(text)] == []


@pytest.mark.parametrize(
    ("text", "time"),
    [
        ("¿Cuánto pesaba la semana pasada?", {"la", "semana", "pasada"}),
        ("Wo war Jonas vor drei Tagen?", {"vor", "drei", "tagen"}),
        ("昨天跑步", {"昨", "天", "昨天", "天跑"}),
        ("What did I weigh last week?", set()),
    ],
)
def test_the_words_of_a_time_are_told_from_those_of_the_subject(text, time):
    assert {terms(text)[term] for term in foreign_time_terms(fold(text))} == time


_WORDS = "hace 999 0 31 años días desde entre y de mayo 2099 pasado vor am . 年 月 2月 日 号 前 上周 から 到 ٣ ~"


@given(st.lists(st.sampled_from(_WORDS.split()), max_size=8))
def test_any_mix_of_words_gives_periods_that_run_forward_from_the_past(words):
    assert all(start < end and start <= WEDNESDAY.timestamp() for start, end in periods(" ".join(words)))


def test_a_day_named_in_another_language_brings_back_what_was_said_on_it(service):
    store_background(service)
    now = datetime.now(UTC)
    said = {1: "Pinté la cocina.", 3: "Compré una bicicleta.", 20: "Llamé al dentista."}
    store_apart(service, *(at((now - timedelta(days)).isoformat(), text) for days, text in said.items()))
    assert found(service, "¿De qué hablamos ayer?")[0] == said[1]
    assert found(service, "¿De qué hablamos hace tres días?")[0] == said[3]


def test_an_english_question_loads_no_other_language():
    program = (
        "import datetime, sys; from threadkeep.search.periods import named_periods;"
        "assert named_periods('what did i say in august?', datetime.datetime.now());"
        "assert 'threadkeep.search.languages' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


def test_the_shipped_words_are_what_the_script_prints(pytestconfig):
    printed = subprocess.check_output([sys.executable, pytestconfig.rootpath / "scripts/time_words.py"])
    assert printed == files("threadkeep.search.languages").joinpath("time_words.json").read_bytes()
