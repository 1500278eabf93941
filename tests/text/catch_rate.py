"""Measure the filter on model-labelled lines: `python -m tests.text.catch_rate development` or `… held_out`.

No rule may be fitted to the held-out lines. One that is makes their rates meaningless, and a new batch is then due.
In a line, «» marks a secret, {r24} stands for 24 random characters and {h32} for 32 hex digits.
"""

import re
import sys
from pathlib import Path

from tests.text.secret_forms import chars, hex_digits
from threadkeep.text.masking import mask_secrets


def read_lines(name):
    """Each line of a set, as its text and the secrets in it."""
    for line in (Path(__file__).parent / "lines" / f"{name}.txt").read_text(encoding="utf-8").splitlines():
        if not line.startswith("# "):
            marked = re.sub(r"\{([rh])(\d+)\}", lambda m: (chars if m[1] == "r" else hex_digits)(int(m[2])), line)
            yield re.sub("[«»]", "", marked).replace("\\n", "\n"), re.findall("«(.+?)»", marked)


def is_right(text, secrets):
    """Whether an ordinary line is unchanged, or neither end of any secret is left."""
    masked = mask_secrets(text)
    if not secrets:
        return masked == text
    return not any(end in masked for secret in secrets for end in (secret[:6], secret[-6:]))


if __name__ == "__main__":
    lines = list(read_lines(sys.argv[1]))
    wrong = [(text, secrets) for text, secrets in lines if not is_right(text, secrets)]
    with_secrets, missed = (sum(bool(secrets) for _, secrets in group) for group in (lines, wrong))
    print(f"Caught {with_secrets - missed} of {with_secrets}.")
    print(f"Wrongly masked {len(wrong) - missed} of {len(lines) - with_secrets}.")
    print(*(repr(mask_secrets(text)) for text, _ in wrong), sep="\n")
