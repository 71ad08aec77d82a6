import subprocess
import sys

import pytest

from sip_bench.privacy.detector import find
from sip_bench.privacy.masking import masked

# The keys are put together here, so that no scanner takes this file for a leak.
RANDOM = "q7Zp2LmX9vRt4KbN8cWd3HsJ6fYg1AeU5oTi"
PRIVATE = {
    "[card number]": [
        *("4111 1111 1111 1111", "5555-5555-5555-4444", "378282246310005", "3782 822463 10005"),
        "4111\u202f1111\u202f1111\u202f1111",
    ],
    "[bank account]": [
        *("DE89 3704 0044 0532 0130 00", "GB82WEST12345698765432", "NL91 ABNA 0417 1643 00"),
        *("BE68 5390 0754 7034", "fr14 2004 1010 0505 0001 3m02 606"),
    ],
    "[national number]": [
        *("536-90-4399", "536\u201190\u20114399", "390.533.447-05", "54362315K", "AB 12 34 56 C"),
        *("RCCMNL83S18D969H", "2 95 10 99 126 111 93", "2341 2341 2346", "360426199101010071"),
    ],
    "[phone]": [
        *("0712 345 678", "0712345678", "+254712345678", "+44 (0)20 7946 0958", "123-456-7890"),
        *(
            "(11) 96123-4567",
            "612 34 56 78",
            "98765 43210",
            "030/123456789",
            "０７１２ ３４５ ６７８",
        ),
    ],
    "[email]": ["ann.o'neil+x@mail.example.co.uk", "josé@correo.es"],
    "[key]": [
        *(f"sk-proj-{RANDOM}", f"ghp_{RANDOM}", f"AIza{RANDOM}", "AKIA" + RANDOM[:16].upper()),
        f"eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM}",
        f"-----BEGIN RSA PRIVATE KEY-----\n{RANDOM}\n{RANDOM}\nAb==\n-----END RSA PRIVATE KEY-----",
    ],
}


@pytest.mark.parametrize("mask", PRIVATE)
def test_a_value_is_masked_whole_and_its_sentence_is_left(mask):
    for value in PRIVATE[mask]:
        for sentence in ("It is {}.", "Use {} for 12 days", "(**{}**)", "号码是{}。"):
            assert masked(sentence.format(value)) == sentence.format(mask)


@pytest.mark.parametrize(
    ("text", "hidden"),
    [
        ("password: swordfish", "password: [password]"),
        ("My password is Tr0ub4dor&3, help", "My password is [password], help"),
        ('{"password": "hunter2"}', '{"password": "[password]"}'),
        ("postgres://app:s3cr3t@db.acme.io/x", "postgres://app:[password]@db.acme.io/x"),
        (f"Authorization: Bearer {RANDOM}", "Authorization: Bearer [key]"),
        (f"API_KEY={RANDOM}", "API_KEY=[key]"),
        ("My SSN is 536904399", "My SSN is [national number]"),
        ("4111 1111 1111 1111 12/29", "[card number] 12/29"),
        ("Call 020 7946 0958 24 hours a day", "Call [phone] 24 hours a day"),
        ("0712 345 678 / 0722 000 111", "[phone] / [phone]"),
        ("I sent the receipt to 415-555-0132", "I sent the receipt to [phone]"),
        ("The card for this order is 4111111111111111", "The card for this order is [card number]"),
        ("Thanks for your order. 415-555-0132 is ours", "Thanks for your order. [phone] is ours"),
        ("Your password has been reset to Xy7!pq.", "Your password has been reset to [password]."),
        ("(0712 345 678)", "([phone])"),
    ],
)
def test_the_words_around_a_value_say_what_it_is(text, hidden):
    assert masked(text) == hidden
    assert masked(hidden) == hidden


def test_what_only_looks_private_is_kept():
    for text in [
        "The order number 123-456-7890, tracking no. 4111111111111111, ISBN 0-306-40615-2",
        "On 2026-03-04 10:30 or 01.02.2026 14:00 it cost 1 234 567.89, or 612 345 678",
        "0.4111111111111111 and 4111 1111 1111 1112; 12+3456789; 1767225600000",
        "0 1 2 3 4 5 6 7 8 9",
        "In 2019 2020 2021, 2000 3000 4000 people; 192.168.100.200; <<4500-1200-3300=0>>",
        "Forgot your password: click the link. The password is incorrect. Password: required",
        "password = input('?'); password: str; api_key = os.environ['K']; Bearer YOUR_TOKEN_HERE1",
        "postgres://user:password@db.acme.io/x logo@2x.png sk-learn-tutorial-for-beginners-part2",
        "git@github.com:acme/shop.git; 3 * 1370370370370370 + 1 = 4111111111111111",
        "commit 9fceb02d0ae598e95dc970b74767f19372d61af8, 123e4567-e89b-12d3-a456-426614174000",
    ]:
        assert masked(text) == text


def test_a_fields_name_is_read_with_its_value():
    values = {"password": "swordfish", "kin": [{"phone": 722000111}], "age": 31, "ok": True}
    assert masked(values) == values | {"password": "[password]", "kin": [{"phone": "[phone]"}]}


def test_an_example_from_a_manual_is_masked_but_blocks_nothing():
    text = 'login(password="password123") at postgres://postgres:postgres@localhost/db'
    assert [finding.certain for finding in find(text)] == [False, False]


def test_a_finding_does_not_show_its_value():
    assert "4111" not in repr(find("4111 1111 1111 1111"))


def test_ordinary_text_loads_no_library():
    code = """import sys; from sip_bench.privacy.masking import masked
masked("On 3 May, 48/2 = 24 clips cost $1,250.50. Write to a@b.example")
print({"phonenumbers", "stdnum", "detect_secrets"} & set(sys.modules))"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
