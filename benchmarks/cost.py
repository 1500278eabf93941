"""Counts what a turn and an idle minute use, and prices a month of them. Needs Linux.

    uv run python benchmarks/cost.py

A daily user has one conversation of ten turns a day through /v1/reply, and has talked for a month before.
"""

import io
import sys
from collections import Counter
from contextlib import redirect_stdout
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmarks.rig.meter import CountedModels, Meter
from benchmarks.rig.stage import Stage
from benchmarks.rig.world import World
from tests.harness.talk import say

USERS = 10
DAYS = 3
TURNS_A_DAY = 10
IDLE_SWEEPS = 20
COLUMNS = (0, 1000, 100_000)

MINUTES = 30 * 24 * 60
EMPTY_POLLS = 5 * 3 * MINUTES  # Lambda keeps five 20-second polls open on a queue.
MONTHS_STORED = 3
GB, MILLION = 1e9, 1e6

# Each service's counts, with what a month has free and the dollars for one more. List prices for us-east-1.
METERED = {
    "API Gateway": {"gateway requests": (0, 3.50 / MILLION)},  # At StreamUrl. Url costs $1 a million.
    "Lambda": {"lambda requests": (MILLION, 0.20 / MILLION), "gb-seconds": (400_000, 0.0000166667)},
    "SQS": {"sqs requests": (MILLION, 0.40 / MILLION)},
    "Logs and data out of AWS": {"log bytes": (5 * GB, 0.53 / GB), "bytes out of aws": (100 * GB, 0.09 / GB)},
    "Embeddings": {"embedding tokens in": (0, 0.02 / MILLION)},
    "Extraction": {"extraction tokens in": (0, 0.10 / MILLION), "extraction tokens out": (0, 0.50 / MILLION)},
    "The replies' own tokens": {"reply tokens in": (0, 0.10 / MILLION), "reply tokens out": (0, 0.50 / MILLION)},
}
# Past one of these, the whole plan is paid for.
FREE_PLANS = {"redis requests": 500_000, "stored bytes": 0.5 * GB, "database egress bytes": 5 * GB}
# The largest database that Supabase recommends for a compute size, and that size's dollars beyond the plan's credit.
COMPUTE = {10 * GB: 0, 50 * GB: 5, 100 * GB: 50, 200 * GB: 100, 500 * GB: 200, 1000 * GB: 400, 2000 * GB: 950}


def measure() -> tuple[Counter[str], Counter[str]]:
    """The counts of one turn, and of one sweep that finds nothing to do."""
    models = CountedModels()
    with Stage() as stage, redirect_stdout(io.StringIO()) as log:
        stage.start(models)
        service = stage.enter_context(stage.service())
        service.configure(THREADKEEP_QUIET_SECONDS=0)
        world = World(stage, service, 1)
        scopes = [world.filled() for _ in range(USERS)]
        meter = Meter(service, models.counts, log)
        for function in (meter.sweep, lambda: say(meter, "Hello")):  # Loads the code.
            function()
        with meter.counting() as talking:
            for _ in range(DAYS):
                for scope in scopes * TURNS_A_DAY:
                    say(meter, world.text.message(), scope)
                    meter.drain()
                meter.sweep()
                meter.drain()
        with meter.counting() as idle:
            for _ in range(IDLE_SWEEPS):
                meter.sweep()
    idle["stored bytes"] = 0
    return scaled(talking, 1 / (USERS * DAYS * TURNS_A_DAY)), scaled(idle, 1 / IDLE_SWEEPS)


def scaled(counts: Counter[str], factor: float) -> Counter[str]:
    return Counter({name: count * factor for name, count in counts.items()})


def month(turn: Counter[str], sweep: Counter[str], users: int) -> Counter[str]:
    used = scaled(turn, users * TURNS_A_DAY * 30) + scaled(sweep, MINUTES)
    used["sqs requests"] = EMPTY_POLLS + used["sqs sends"] + 2 * used["sqs deliveries"]  # Received, then deleted.
    return used


def bill(used: Counter[str]) -> dict[str, float]:
    lines = {
        service: sum(max(0, used[name] - free) * price for name, (free, price) in meters.items())
        for service, meters in METERED.items()
    }
    # Supabase's Pro plan includes 8 GB of disk and 250 GB of egress.
    stored, egress = used["stored bytes"] * MONTHS_STORED, used["database egress bytes"]
    pro = 25 + max(0, stored / GB - 8) * 0.125 + max(0, egress / GB - 250) * 0.09
    pro += next(dollars for size, dollars in COMPUTE.items() if stored <= size)
    is_free = stored <= FREE_PLANS["stored bytes"] and egress <= FREE_PLANS["database egress bytes"]
    commands = used["redis requests"]
    lines = {
        "Supabase": 0 if is_free else pro,
        "Upstash": (commands > FREE_PLANS["redis requests"]) * commands * 0.20 / 100_000,
    } | lines
    return lines | {"Total": sum(lines.values())}


def main() -> None:
    turn, sweep = measure()
    print("| Count | A turn | An idle minute |\n|---|--:|--:|")
    for name in sorted(+turn):
        print(f"| {name} | {turn[name]:,.3f} | {sweep[name]:,.3f} |")

    bills = [bill(month(turn, sweep, users)) for users in COLUMNS]
    print(
        "\n| Dollars a month | " + " | ".join(f"{users:,} daily users" for users in COLUMNS) + " |\n|---|--:|--:|--:|"
    )
    for line in bills[0]:
        print(f"| {line} | " + " | ".join(f"{dollars[line]:,.2f}" for dollars in bills) + " |")

    idle, one = month(turn, sweep, 0), month(turn, sweep, 1)
    allowances = FREE_PLANS | {name: free for meters in METERED.values() for name, (free, _) in meters.items() if free}
    allowances["redis commands, with those in scripts"] = FREE_PLANS["redis requests"]
    users = {name: (free - idle[name]) / (one[name] - idle[name]) for name, free in allowances.items()}
    print("\n| Free each month | Idle uses | Used up by daily users |\n|---|--:|--:|")
    for name in sorted(users, key=users.get):
        print(f"| {allowances[name]:,.0f} {name} | {idle[name] / allowances[name]:.0%} | {users[name]:,.0f} |")


if __name__ == "__main__":
    main()
