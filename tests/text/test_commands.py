import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from threadkeep.text.commands import Cancel, Confirm, EraseAll, Forget, ListMemories, Pick, Remember, parse_command

seeded = settings(derandomize=True, max_examples=300, deadline=None, database=None)


@pytest.mark.parametrize(
    ("message", "text"),
    [
        ("remember that staging is read-only on Fridays", "staging is read-only on Fridays"),
        ("  REMEMBER THAT I’m vegan.", "I’m vegan."),
        ("Remember: call Ana on Monday", "call Ana on Monday"),
        ("remember this:\n- one\n- two", "- one\n- two"),
        ("Remember: the security question is 'first pet?'", "the security question is 'first pet?'"),
        ("please remember the demo is at 3", "the demo is at 3"),
        ("Hey, please remember that I run on Tuesdays", "I run on Tuesdays"),
        ("Can you remember that I take the 8:10 train?", "I take the 8:10 train"),
        ("remember that time sheets are due on Friday", "time sheets are due on Friday"),
        ("remember that the board is at https://example.com/b?id=4", "the board is at https://example.com/b?id=4"),
        ("/remember standup is at 9", "standup is at 9"),
        ("remember that staging is read-only on Fridays, ok?", "staging is read-only on Fridays"),
        ("Remember that I'm vegan, will you?", "I'm vegan"),
        ("Thanks! Remember that I'm vegan", "I'm vegan"),
        ("Great, thank you 🙏 By the way, please remember that I'm vegan", "I'm vegan"),
        ('remember that the hint is "first pet?"', 'the hint is "first pet?"'),
    ],
)
def test_a_request_to_remember_is_a_note(message, text):
    assert parse_command(message) == Remember(text)


@pytest.mark.parametrize(
    "text",
    [
        "time in lieu must be approved by Ana",
        "time with family matters",
        "the recipe you gave me worked",
        "last week we moved to Oslo",
        "yesterday I ran 5k",
        "Ana and I got married",
        "Ana said we won",
        "Kim thinks I moved",
        "on Fridays we deploy",
        "the backup is ok",
    ],
)
def test_a_statement_that_starts_like_a_reminiscence_is_a_note(text):
    assert parse_command(f"remember that {text}") == Remember(text)


@pytest.mark.parametrize(
    ("message", "query"),
    [
        ("forget my address", "my address"),
        ("Forget that I live in Oslo.", "I live in Oslo"),
        ("please forget about the Lisbon trip", "the Lisbon trip"),
        ("forget everything about my ex", "my ex"),
        ("Could you forget my old job, please?", "my old job"),
        ("forget: staging", "staging"),
        ("forget: the diet, what a mess", "the diet, what a mess"),
        ("forget the trip to Paris, France", "the trip to Paris, France"),
        ("Thanks. Forget my address, ok?", "my address"),
    ],
)
def test_a_request_to_forget_names_what_to_look_for(message, query):
    assert parse_command(message) == Forget(
        query, only_if_stored=not re.search("(?i)forget(:| that| everything)", message)
    )


@pytest.mark.parametrize(
    ("command", "messages"),
    [
        (ListMemories(), ["what do you remember?", "What do you know about me", "list my memories", "/memories"]),
        (EraseAll(), ["forget everything", "Erase all my data!", "please forget everything you know about me"]),
        (Pick((2,)), ["2", "#2", " 2. ", "number 2 please"]),
        (Pick((2,), has_verb=True), ["forget 2", "forget: 2", "Please delete #2"]),
        (Pick((1, 3)), ["1 and 3", "1,3", "1, 3", "#1 & #3", "1 3 1"]),
        (Pick((1, 3)), ["1 y 3", "1 und 3", "1、3。", "1和3", "\u0661 و \u0663"]),
        (Pick((), everything=True), ["Todas", "alle", "全部"]),
        (Cancel(), ["ninguna", "keine"]),
        (None, ["1 bis 3", "1 o 3", "todas menos 2"]),
        (Pick((1, 2, 3)), ["1-3", "1 to 3", "1, 2, and 3"]),
        (Pick((), everything=True), ["all", "All of them", "forget all", "both"]),
        (Confirm(), ["yes", "Yes, please", "CONFIRM"]),
        (Cancel(), ["no", "None", "forget: none", "cancel", "never mind", "No, thanks."]),
    ],
)
def test_short_commands_are_read_as_people_type_them(command, messages):
    assert [parse_command(message) for message in messages] == [command] * len(messages)


@pytest.mark.parametrize(
    ("command", "messages"),
    [
        (Pick((1,)), ['"1"', "“1”", "*1*", "1)", "\uff11", "1\ufe0f\u20e3", "1, thanks!", "1 :pray:"]),
        (Confirm(), ['"yes"', "yes 👍🏽", "Yes, I'm sure", "yes please, go ahead"]),
        (Cancel(), ['"none"', "no, thank you"]),
        (EraseAll(), ["Forget everything, thanks", "forget everything 🙏"]),
        (ListMemories(), ["what do you remember? 🙂", "What do you remember in this channel?"]),
        (Forget("my address", only_if_stored=True), ["forget my address, thanks!", "*forget* my address"]),
        (Remember("lunch is at noon"), ["👋 remember that lunch is at noon", "\u200eremember that lunch is at noon"]),
        (Remember("lunch is at noon"), ["*Remember:* lunch is at noon", "Remember that... lunch is at noon"]),
        (Remember("I hate dill"), ["Could you remember that I hate dill? Thanks!", "remember, that I hate dill"]),
        (None, ["+1", ":+1:", "-1", "👍", "thanks", "forget that 😅", "forget it, thanks", "Remember that... day?"]),
    ],
)
def test_emoji_quotation_marks_bold_and_thanks_change_no_meaning(command, messages):
    assert [parse_command(message) for message in messages] == [command] * len(messages)


@pytest.mark.parametrize(
    "message",
    [
        "",
        "remember",
        "remember that",
        "Remember when we talked about Lisbon?",
        "remember when we talked about Lisbon",
        "remember that place in Rome?",
        "Remember that time we got lost",
        "Remember that I'm vegan. What should I cook?",
        "Remember I'm vegan, so suggest a dinner",
        "Can you remember my name?",
        "Can you remember what I said?",
        "Do you remember that I moved?",
        "I remember that well",
        "remembering names is hard",
        "forget it",
        "forget it, let's move on",
        "Forget about it!",
        "forget that",
        "forget I asked",
        "Forget the diet, let's order pizza",
        "Forget the diet. Give me a cake recipe",
        "Forget the salad, I'd rather have soup",
        "forget Paris, where else should I go?",
        "forget Paris, Rome is better",
        "Forget the gym, I'm too tired",
        "forget the budget and show me the best laptops",
        "Remember that recipe you gave me last week",
        "Remember that restaurant we talked about",
        "Remember that little Italian place we went to two years ago.",
        "Can you remember that book you recommended?",
        "Remember that place in Rome",
        "Give me a recipe. Remember that I'm vegan",
        "Thanks, I'll remember that tip",
        "remember to breathe",
        "no, all",
        "forget-me-nots are blue",
        "I forget",
        "don't forget the milk",
        "what do you remember about Lisbon?",
        "2027",
        "2 eggs",
        "yes and no",
        "Remember, that is not what I asked",
        "remember that was a joke",
    ],
)
def test_questions_and_figures_of_speech_are_chat(message):
    assert parse_command(message) is None


@seeded
@given(st.lists(st.sampled_from(["remember", "forget", "that", " ", ":", "1", "-", "٣", "?"]) | st.text()).map("".join))
def test_any_text_is_chat_or_a_command_made_of_its_own_words(message):
    match parse_command(message):
        case Remember(part) | Forget(part):
            assert part.strip()
            assert part in message
        case Pick(numbers, everything):
            assert bool(numbers) != everything


@seeded
@given(st.text().filter(str.strip))
def test_whatever_follows_the_colon_is_the_note(text):
    assert parse_command(f"Remember: {text}") == Remember(text.strip())
