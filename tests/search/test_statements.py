import pytest

from threadkeep.search.statements import Statement, Suspect
from threadkeep.text.clauses import without_clauses


@pytest.mark.parametrize(
    ("memory", "restated", "other"),
    [
        ("User is allergic to walnuts", "Given your walnut allergy, skip it.", "Walnuts are rich in fat."),
        ("User is diabetic", "As you're diabetic, test first.", "Diabetic diets vary."),
        ("User works at Initrode", "Since you work at Initrode, ask HR.", "Does the Initrode app work?"),
        ("User lives in Ghent", "You live in Ghent, so cycle.", "Live music in Ghent is good."),
        ("Weighs 77.8 kg", "You weigh 77.8 kg now.", "You weigh 77.2 kg now."),
        ("Ingrid is allergic to latex", "Mind Ingrid's latex allergy.", "Ingrid is here. Latex is rubber."),
        ("El usuario vive en Bilbao", "Como vives en Bilbao, ve a pie.", "Bilbao tiene un museo."),
        ("用户住在青岛", "用户住在青岛，所以可以去海边", "青岛啤酒很有名"),
    ],
)
def test_a_restatement_is_told_from_a_text_that_shares_words(memory, restated, other):
    statement = Statement.read(memory, None)
    assert (statement.is_made_in(Suspect(restated)), statement.is_made_in(Suspect(other))) == (True, False)


@pytest.mark.parametrize(
    ("text", "rest"),
    [
        ("I row, I see Quill weekly and I own a tortoise", "I row … I own a tortoise"),
        ("My doctor is Quill. He is kind, in his way. On Friday I got a cat.", "… On Friday I got a cat."),
        ("I see Quill, on Elm Street", ""),
        ("I can't stand Quill and sprouts", "… I can't stand … and sprouts"),
        ("Veo a Quill los lunes y tengo un gato negro", "… tengo un gato negro"),
    ],
)
def test_clauses_go_with_those_that_only_go_on_about_them(text, rest):
    assert without_clauses(text, lambda clause: "Quill" in clause) == rest


@pytest.mark.parametrize("joint", [" & ", " plus ", " although ", ",", " while "])
def test_what_else_a_message_says_is_kept_however_it_is_joined(joint):
    said = f"I owe Tate & Lyle 1,200{joint}I'm allergic to latex"
    assert without_clauses(said, lambda clause: "owe" in clause) == "… I'm allergic to latex"
