"""A long list, shown a page at a time. The page's number is a parameter of the URL."""

import math
from collections.abc import Callable, Sequence
from typing import TypeVar

import streamlit as st

from sip_bench.core.document import Cell
from sip_bench.ui import markup, url

Item = TypeVar("Item")
_SIZE = 10


def show_table(
    title: str, header: Sequence[str], items: Sequence[Item], row: Callable[[Item], Sequence[Cell]]
) -> None:
    markup.show(markup.table(title, header, map(row, shown(items))))
    offer_pages(len(items))


def shown(items: Sequence[Item], size: int = _SIZE) -> Sequence[Item]:
    start = (url.read("page", 1, _numbers(len(items), size)) - 1) * size
    return items[start : start + size]


def offer_pages(total: int, size: int = _SIZE) -> None:
    if len(numbers := _numbers(total, size)) > 1:
        st.pagination(len(numbers), **url.bound("page", 1, numbers))


def _numbers(total: int, size: int) -> range:
    return range(1, math.ceil(total / size) + 1)
