"""A made-up nutrition coach's users, stored through the API."""

from tests.harness.records import course, event, memory, plan, put
from tests.harness.talk import bot, fact, flush, note, number_of, ok, store

SCOPE = "user:maya"
# Thread, time, what she says, the coach's answer, the fact in it, and her words that state it.
EPISODES = [
    (
        "main",
        "2026-09-14T08:12",
        "I run three mornings a week, and I'm training for a 10K in October.",
        "Good base. We'll plan your breakfasts around those mornings.",
        "Is training for a 10K in October",
        "I'm training for a 10K in October",
    ),
    (
        "main",
        "2026-10-03T19:40",
        "Can't face another chicken salad. I eat meat most days but I'm bored of it.",
        "Let's swap two lunches for a lentil and feta bowl.",
        "Eats meat most days",
        "I eat meat most days",
    ),
    (
        "meal-plan",
        "2026-11-09T12:05",
        "Weeknights I have about twenty minutes to cook, tops.",
        "Then one pan it is: gnocchi with spinach, or a quick dal.",
        "Has about 20 minutes to cook on weeknights",
        "Weeknights I have about twenty minutes to cook, tops",
    ),
    (
        "race-prep",
        "2026-11-22T17:30",
        "The 10K went so well that I signed up for the Lisbon half in March!",
        "Congratulations! Long runs will need more carbohydrate the night before.",
        "Is training for the Lisbon half marathon in March",
        "I signed up for the Lisbon half in March!",
    ),
    (
        "meal-plan",
        "2026-12-12T09:20",
        "No satay, please. I'm allergic to peanuts, I carry an EpiPen.",
        "Understood. I'll use tahini wherever a recipe has peanut butter.",
        "Is allergic to peanuts and carries an EpiPen",
        "I'm allergic to peanuts, I carry an EpiPen",
    ),
    (
        "main",
        "2026-12-28T20:15",
        "Update: I've stopped eating meat, though I still have fish on Fridays. What about protein?",
        "Eggs, skyr, tofu and lentils will cover it. Aim for 90 g a day.",
        "Is pescatarian: no meat, fish on Fridays",
        "I've stopped eating meat, though I still have fish on Fridays",
    ),
]
REPLACES = {3: 0, 5: 1}
PINNED = 4
OTHERS = {
    "slack:T04:ops": 38,
    "slack:T04:support": 112,
    "telegram:5512": 16,
    "user:arjun": 64,
    "user:ines": 8,
    "user:tomas": 26,
}


def tell(service):
    for n, (thread, at, said, answer, text, quote) in enumerate(EPISODES):
        store(service, {"content": said, "created_at": at}, bot(answer, created_at=at), scope=SCOPE, thread=thread)

        def extracted(asked, n=n, text=text, quote=quote):
            replaces = [number_of(EPISODES[REPLACES[n]][4], asked)] if n in REPLACES else []
            return {"facts": [fact(text, quote, replaces=replaces, pinned=n == PINNED)]}

        service.model.extract.then(extracted)
        flush(service, SCOPE)
    ok(service.post("/v1/commands", scope=SCOPE, message="Remember that I want recipes in grams, never cups"))


def add_months(service):
    """Weigh-ins with one typo among them, a plan that was revised, and events."""
    weights = {"09-14": 72.4, "10-01": 71.9, "10-19": 70.8, "11-06": 71.1, "11-24": 69.9, "12-10": 69.3, "12-30": 68.6}
    weighed = [memory(f"Weighs {kg} kg", f"2026-{day}T07:00:00Z") for day, kg in weights.items()]
    weighed.insert(-1, memory("Weighs 86.6 kg", "2026-12-30T06:59:00Z", never_true=True))
    targets = {"10-03": "1,900 kcal and 80 g", "12-28": "2,100 kcal and 90 g"}
    agreed = [plan(f"Agreed on {aim} of protein a day", at=f"2026-{day}T20:20:00Z") for day, aim in targets.items()]
    happened = {
        "2026-10-25": "Ran her first 10K, in 58 minutes",
        "2026-12-20": "Asked for a lentil soup, and got one with cumin",
        "2026-12-30": "Ran 16 km, her longest so far",
    }
    events = [event(text, day, at=f"{day}T19:00:00Z") for day, text in happened.items()]
    put(service, *course(*weighed), *course(*agreed), *events, scope=SCOPE)


def add_neighbours(service):
    for scope, size in OTHERS.items():
        ok(service.patch("/v1/scopes", scope=scope, shared=scope.startswith("slack:")))
        store(service, *(f"Remark {n}" for n in range(size)), scope=scope, learn=False)
        for n in range(size // 14 + 1):
            note(service, f"Note {n}", scope)
