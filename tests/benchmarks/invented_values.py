"""Invented personal data and keys, in their usual spellings. Each maker takes a seeded `Random`."""

import base64
import json
import string
from importlib import import_module

import phonenumbers
from phonenumbers import PhoneNumberFormat
from stdnum import iban, luhn

from sip_bench.privacy.findings import Kind

_CLASSES = {
    "#": string.digits,
    "@": string.ascii_uppercase,
    "?": string.ascii_letters + "0123456789",
}
_CARDS = ["4### #### #### ####", "53## #### #### ####", "2221 #### #### ####", "37## ###### #####"]
_CARDS += ["6011 #### #### ####", "3530 #### #### ####", "62## #### #### ####", "36## ###### ####"]
_ACCOUNTS = {"DE": 18, "FR": 23, "ES": 20, "BE": 12, "PL": 24, "CH": 17, "NO": 11, "SA": 20}
_NATIONAL = {
    "us.ssn": ("SSN", "###-##-####"),
    "ca.sin": ("SIN", "### ### ###"),
    "gb.nhs": ("NHS number", "### ### ####"),
    "br.cpf": ("CPF", "###.###.###-##"),
    "es.dni": ("DNI", "########@"),
    "fr.nir": ("numéro de sécurité sociale", "1 ## 04 7# ### ### ##"),
    "it.codicefiscale": ("codice fiscale", "@@@@@@##A1#H###@"),
    "in_.aadhaar": ("Aadhaar", "#### #### ####"),
    "cn.ric": ("身份证号", "11010519##0#1#####"),
    "se.personnummer": ("personnummer", "##0#1#-####"),
    "nl.bsn": ("BSN", "#########"),
    "pl.pesel": ("PESEL", "##0#1######"),
    "za.idnr": ("ID number", "##0#1#####08#"),
    "de.idnr": ("Steuer-ID", "## ### ### ###"),
}
_REGIONS = "US GB DE FR ES IT BR MX IN CN JP KE NG ZA AU NL PL SE TR ID VN UA".split()  # noqa: SIM905
_KEYS = ["sk-proj-" + "?" * 64, "sk-ant-api03-" + "?" * 80, "AIza" + "?" * 35, "ghp_" + "?" * 36]
_KEYS += ["AKIA" + "@#@@" * 4, "sk_live_" + "?" * 24, "xoxb-###########-###########-" + "?" * 24]
_KEYS += ["glpat-" + "?" * 20, "hf_" + "?" * 34, "Bearer " + "?" * 32, "api_key=" + "?" * 24]
_WORDS = ["river", "Maple", "tiger", "Sunset", "kahawa", "Winter"]
_PASSWORD_FORMS = ["password: {}", "the password is {}", '{{"password": "{}"}}', "DB_PASSWORD={}"]
_PASSWORD_FORMS += ["**Password:** `{}`", "postgres://app:{}@db.acme.io/shop", "Passwort: {}"]


def filled(dice, template):
    return "".join(dice.choice(_CLASSES[c]) if c in _CLASSES else c for c in template)


def card(dice):
    start = filled(dice, dice.choice(_CARDS))[:-1]
    number = start + luhn.calc_check_digit(start.replace(" ", ""))
    return number.replace(" ", dice.choice([" ", "-", ""]))


def bank_account(dice):
    country = dice.choice([*_ACCOUNTS, "GB", "NL"])
    template = {"GB": "@@@@" + "#" * 14, "NL": "@@@@" + "#" * 10}.get(country)
    account = filled(dice, template or "#" * _ACCOUNTS[country])
    number = country + iban.calc_check_digits(f"{country}00{account}") + account
    return dice.choice([number, iban.format(number)])


def national_number(dice, *, named=True):
    module = dice.choice(list(_NATIONAL))
    name, template = _NATIONAL[module]
    while not import_module(f"stdnum.{module}").is_valid(number := filled(dice, template)):
        pass
    return f"{name}{dice.choice([': ', ' ', ' is '])}{number}" if named else number


def unnamed_national_number(dice):
    return national_number(dice, named=False)


def phone(dice):
    kind = dice.choice(
        [phonenumbers.PhoneNumberType.MOBILE, phonenumbers.PhoneNumberType.FIXED_LINE]
    )
    number = phonenumbers.example_number_for_type(dice.choice(_REGIONS), kind)
    number.national_number += dice.randrange(10**4) - number.national_number % 10**4
    forms = [PhoneNumberFormat.NATIONAL, PhoneNumberFormat.INTERNATIONAL, PhoneNumberFormat.E164]
    return phonenumbers.format_number(number, dice.choice(forms))


def email(dice):
    name = dice.choice(["ann.lee", "j_müller", "wanjiku##", "o'brien", "li+shop", "A.KUMAR"])
    host = dice.choice(["gmail.com", "web.de", "mail.acme.co.uk", "163.com", "uni-lyon.fr"])
    return f"{filled(dice, name)}@{host}"


def key(dice):
    if dice.random() < 0.1:
        parts = ({"alg": "HS256"}, {"sub": filled(dice, "######")})
        head = (base64.urlsafe_b64encode(json.dumps(part).encode()).decode() for part in parts)
        return ".".join([*head, filled(dice, "?" * 43)]).replace("=", "")
    return filled(dice, dice.choice(_KEYS))


def password(dice):
    word = dice.choice(_WORDS)
    value = filled(dice, dice.choice([f"{word}##", f"{word}####!", f"{word}_?#?", "?" * 12]))
    return dice.choice(_PASSWORD_FORMS).format(value)


MAKERS = [
    (Kind.CARD, card),
    (Kind.BANK, bank_account),
    (Kind.NATIONAL, national_number),
    (Kind.NATIONAL, unnamed_national_number),
    (Kind.PHONE, phone),
    (Kind.EMAIL, email),
    (Kind.KEY, key),
    (Kind.PASSWORD, password),
]
