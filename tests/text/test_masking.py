import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.text.catch_rate import is_right, read_lines
from tests.text.secret_forms import BARE, HARMLESS, SECRETS
from threadkeep.text.masking import MASK, mask_secrets

seeded = settings(derandomize=True, max_examples=300, deadline=None, database=None)
FRAGMENTS = ["password", "token", "key", " is ", " for ", "=", ": ", '"', "'", " ", "\n", "://", "@", "a1b2c3", MASK]
FRAGMENTS += ["4111 1111 1111 1111", "378282246310005", "order ", "12/28", "123", "cvv", "SSN ", "078-05-1120", "PIN"]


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


def test_the_development_lines_are_masked_as_labelled():
    assert [text for text, secrets in read_lines("development") if not is_right(text, secrets)] == []


@pytest.mark.parametrize(
    "marked",
    [
        "My card is «4111 1111 1111 1111» exp «12/28» cvv «123»",
        "expires «March 2029», code «123», number «4111.1111.1111.1111», zip code 2000",
        "«4111111111111111»|«12|2028»|«123»",
        "«4111 1111 1111 1111» was charged on 12/28 for 250 euros",
        "«4111 1111 1111 1111» 12/03/2026",
        "for my order use «4111111111111111»",
        "since 2024 «4111 1111 1111 1111»",
        "cards " + " ".join(["«4111 1111 1111 1111»"] * 8),
        "«6205 5000 0000 0000 004» is my UnionPay card",
        "卡号是«4111111111111111»。",
        "https://example.com/pay?cc=«4111111111111111»",
        "My SSN is «078-05-1120». I live in Ohio",
        "national insurance «qq123456c», thanks",
        "my passport number for the booking is «K1234567» and I fly on 12 May",
        "my password is «yourmom123»",
        "my password is «$unshine»",
        "my password is «<3puppies99»",
        "my password is «fake_it_99»",
        "login: kim\npass: «Tr0mbone77»",
        "my pass is «Tr0ub4dor&3»",
        "I paid for my order. «4111111111111111», 250 euros",
        "my card id is «4111111111111111»",
        "«4111  1111  1111  1111»",
        "my SSN, «219-09-9999», was stolen",
        "ss# «219-09-9999»",
        "RABBIT_PASS=«tangerine»",
    ],
)
def test_only_the_marked_parts_are_masked(marked):
    assert mask_secrets(re.sub("[«»]", "", marked)) == re.sub("«.+?»", MASK, marked)


@pytest.mark.parametrize(
    "text",
    [
        "docker run -d --name mongo -p 27017:27017",
        "find /var/lib/mysql -print",
        "proxy_pass backend1",
        "sign in with SSO and Office365",
        "tests pass: 98.5%",
        "Boarding pass: LH1234",
        "Day pass: $15.00",
        "The weight stack pin is 140 lbs",
        "Bengaluru, PIN: 560038",
        "I tried the password 3times",
        "my password is 100% right",
        "send the password to kim84@example.com",
        "imagePullSecret: regcred1",
        "password = $db_password",
        "password: <new password>",
        "4111 1111 1111 1112 has a bad check digit",
        "9111 1111 1111 1110 has no issuer",
        "411111111111116 is too short for its issuer",
        "4111111111111111 is my order number",
        "the password is twelve characters minimum",
        "DE89 4111 1111 1111 1111 00",
        "https://example.com/posts/4111111111111111",
        '{"order_id": "4111111111111111"}',
        "my passport is 2019-2029, renewed passport 2029-04-11",
        "ich habe ein 12345678 Teile Puzzle",
    ],
)
def test_a_weak_label_or_a_number_of_another_kind_is_kept(text):
    assert mask_secrets(text) == text
