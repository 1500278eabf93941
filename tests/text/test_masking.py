import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.text.secret_forms import BARE, HARMLESS, SECRETS
from threadkeep.text.masking import MASK, mask_secrets

seeded = settings(derandomize=True, max_examples=300, deadline=None, database=None)
FRAGMENTS = ["password", "token", "key", " is ", " for ", "=", ": ", '"', "'", " ", "\n", "://", "@", "a1b2c3", MASK]


@pytest.mark.parametrize(("form", "secret"), SECRETS, ids=range(len(SECRETS)))
def test_a_secret_is_masked_and_the_words_around_it_stay(form, secret):
    assert mask_secrets(form.format(secret)) == form.format(MASK)


@pytest.mark.parametrize("text", HARMLESS)
def test_talk_about_secrets_ids_and_placeholders_are_left_alone(text):
    assert mask_secrets(text) == text


@seeded
@given(st.lists(st.sampled_from(FRAGMENTS + BARE) | st.text(max_size=4), max_size=20).map("".join))
def test_masking_twice_changes_nothing_more(text):
    masked = mask_secrets(text)
    assert mask_secrets(masked) == masked


@seeded
@given(st.text(), st.sampled_from(BARE), st.text())
def test_a_key_is_masked_whatever_surrounds_it(before, secret, after):
    assert secret[-16:] not in mask_secrets(f"{before} {secret} {after}")


@pytest.mark.parametrize(
    "form",
    [
        "the password you gave us was {}",
        "our wifi pass is {}",
        "sign in as admin and {}",
        "- name: API_SECRET\n    value: {}",
        "htpasswd -cb users ana {}",
        "ConvertTo-SecureString -String {} -AsPlainText",
    ],
)
def test_a_password_that_stands_apart_from_its_label_is_masked(form):
    assert mask_secrets(form.format("Tr0mbone77")) == form.format(MASK)


@pytest.mark.parametrize(
    "text", ["The password policy we follow is ISO27001", "my ski pass is 300eur", "the gate code is 4471"]
)
def test_a_value_that_only_stands_near_a_label_is_kept(text):
    assert mask_secrets(text) == text
