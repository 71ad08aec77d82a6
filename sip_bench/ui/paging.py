"""A long list, shown a page at a time. The page's number is a parameter of the URL."""

import math
from collections.abc import Sequence
from typing import TypeVar

import streamlit as st

from sip_bench.ui import url

Item = TypeVar("Item")
_SIZE = 10


def shown(items: Sequence[Item], name: str = "page") -> Sequence[Item]:
    start = (url.read(name, 1, _numbers(items)) - 1) * _SIZE
    return items[start : start + _SIZE]


def offer_pages(items: Sequence[object], name: str = "page") -> None:
    if len(numbers := _numbers(items)) > 1:
        st.pagination(len(numbers), **url.bound(name, 1, numbers))


def _numbers(items: Sequence[object]) -> range:
    return range(1, math.ceil(len(items) / _SIZE) + 1)
