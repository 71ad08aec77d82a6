"""Adding models from OpenRouter's catalogue to the typed list."""

import streamlit as st

from sip_bench.core.settings import Settings
from sip_bench.side_by_side import models
from sip_bench.ui import typed
from sip_bench.ui.notices import problems_shown

MODELS = "models"
"""The key of the typed list."""

_catalogue = st.cache_data(ttl="1h", show_spinner="Fetching the catalogue…")(models.catalogue)


def offer_catalogue(settings: Settings) -> None:
    """It is fetched only when asked for, so the form never waits for it."""
    if st.button("Pick from OpenRouter", icon=":material/search:", type="tertiary"):
        _pick(settings)


@st.dialog("OpenRouter's models", width="large")
def _pick(settings: Settings) -> None:
    with problems_shown():
        listings = {each.id: each for each in _catalogue(models.catalogue_url(settings))}
        chosen = st.multiselect(
            "Models to add",
            listings,
            format_func=lambda name: _described(listings[name]),
            placeholder="Type to search",
            select_all=False,
        )
        st.caption(
            "Prices are for a million tokens read (in) and written (out). "
            "The context is how many tokens the model can read at once."
        )
        if st.button("Add", type="primary", disabled=not chosen, on_click=_add, args=[chosen]):
            st.rerun()


def _add(names: list[str]) -> None:
    typed.put(MODELS, "\n".join([st.session_state[MODELS].rstrip(), *names]).lstrip())


def _described(listing: models.Listing) -> str:
    prices = "price varies"
    if listing.input_price is not None and listing.output_price is not None:
        prices = f"${listing.input_price:g} in, ${listing.output_price:g} out"
    size = f"{listing.context_tokens:,}" if listing.context_tokens else "unknown"
    return f"{listing.id} · {prices} · context {size}"
