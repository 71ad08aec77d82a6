import pytest

from sip_bench.side_by_side.phone import Phone


@pytest.mark.parametrize("typed", ["+254712345678", "0712 345 678", "(254) 712-345-678"])
@pytest.mark.parametrize(
    "written",
    ["+254712345678", "254712345678", "0712345678", "+254 (712) 345-678", "07 12.34.56.78"],
)
def test_the_number_is_masked_however_it_was_typed_or_is_written(typed, written):
    masked = Phone(typed).mask(f"Piga {written} kesho")
    assert masked.endswith("•••••••678 kesho")
    assert not any(part in masked for part in ("71", "12", "34"))


def test_other_numbers_stay_and_a_number_as_a_key_or_a_value_is_masked():
    values = {"254712345678": [254712345678, 6500, True, None], "friend": "0722000111"}
    assert Phone("+254712345678").mask_within(values) == {
        "•••••••678": ["•••••••678", 6500, True, None],
        "friend": "0722000111",
    }


def test_no_part_of_the_number_shows_while_it_is_being_written():
    phone, text = Phone("+254712345678"), "Piga +254 712 345 678 kesho"
    assert not any("71" in phone.mask_unfinished(text[:n]) for n in range(len(text)))


def test_what_is_no_phone_number_masks_nothing():
    assert Phone("1").mask("1 of 11") == "1 of 11"
    assert "0712" not in repr(Phone("0712345678"))
