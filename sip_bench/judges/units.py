"""The scales and units that may follow a number."""

import re

_SCALES = {
    12: "dozen",
    100: "hundred",
    10**3: "thousand k K 千 천 tausend тысяч тысячи",
    10**4: "万 萬 만",
    10**5: "lakh",
    10**6: "million M millones millón millionen milhões milioni миллионов 百万",
    10**7: "crore",
    10**8: "亿 億 억",
    10**9: "billion bn B milliarden milliards",
    10**12: "trillion",
}
_SCALE_OF = {word: scale for scale, words in _SCALES.items() for word in words.split()}
_SYMBOLS = ("k", "K", "M", "B", "bn")
SCALE_WORDS = {word: n for word, n in _SCALE_OF.items() if word[2:]}
_IDEOGRAPHS = [word for word in _SCALE_OF if not word[2:] and word not in _SYMBOLS]
SCALE = (
    rf"(?:{'|'.join(_SYMBOLS)})\b|\ (?i:{'|'.join(SCALE_WORDS)})s?\b"
    rf"|\ ?(?:{'|'.join(_IDEOGRAPHS)})(?![米克瓦큼])"  # 千米 is a kilometre
)
"""A pattern for a scale after a number. A symbol takes no space: "5 M" is a concentration."""

_UNITS = {
    "mm": "mm millimeter millimetre",
    "cm": "cm centimeter centimetre",
    "m": "m meter metre",
    "km": "km kilometer kilometre",
    "inches": "inch inches",
    "feet": "ft foot feet",
    "yards": "yd yard",
    "miles": "mi mile",
    "mg": "mg milligram",
    "g": "g gram",
    "kg": "kg kilogram",
    "pounds": "lb pound",
    "ounces": "oz ounce",
    "ml": "ml milliliter millilitre",
    "litres": "l liter litre",
    "gallons": "gal gallon",
    "seconds": "s sec second",
    "minutes": "min minute",
    "hours": "h hr hour",
    "days": "day",
    "weeks": "week",
    "months": "month",
    "years": "yr year",
    "dollars": "dollar",
    "cents": "cent",
    "the morning": "am a.m",
    "the afternoon": "pm p.m",
}
_UNIT_OF = {word: unit for unit, words in _UNITS.items() for word in words.split()}
_UNIT = re.compile(
    rf"(?:[ }}$*~]|\\[ ,;)]|\\(?:text|mathrm|mbox)\{{){{0,6}}({'|'.join(map(re.escape, _UNIT_OF))})"
    r"(?:(?<=\w\w)s)?(?![^\W²³]|\.\w)",
    re.IGNORECASE,
)


def scale_of(written: str) -> int | None:
    word = written.strip()
    return _SCALE_OF.get(word) or _SCALE_OF.get(word.lower()) or _SCALE_OF.get(word.lower()[:-1])


def names_scale(question: str, scale: int) -> bool:
    """Whether a question may be asking for its answer in thousands, millions or the like."""
    for word in _SCALES[scale].split():
        # A symbol alone is more often an option's letter or a variable.
        pattern = rf"(?:[\d$€£]|\bin ){word}\b" if word in _SYMBOLS else f"(?i){word}"
        if re.search(pattern, question):
            return True
    return False


def unit_of(result: str, text: str) -> str | None:
    """The unit that follows a result where the text last gives it."""
    if not (digits := re.findall(r"\d+", result)):
        return None
    places = [run for run in re.finditer(r"\d+", text) if run[0] == digits[-1]]
    found = _UNIT.match(text, places[-1].end()) if places else None
    return _UNIT_OF.get(found[1].lower()) if found else None
