"""The dashboard: its navigation, served behind the sign-in."""

import streamlit as st
from starlette.middleware import Middleware

from sip_bench.ui.gate import SignInGate
from sip_bench.ui.server import lifespan
from sip_bench.ui.shell import MARK


def navigate() -> None:
    # Without an icon of its own, the tab would fetch each page's from Google.
    st.set_page_config(page_icon=MARK, layout="wide", initial_sidebar_state=210)

    st.navigation(
        {
            "": [st.Page("pages/home.py", title="Home", icon=":material/home:", default=True)],
            "Benchmark": [
                st.Page(
                    "pages/new_experiment.py", title="New experiment", icon=":material/add_circle:"
                ),
                st.Page("pages/experiment.py", title="Experiment", visibility="hidden"),
                st.Page("pages/quick_test.py", title="Quick test", icon=":material/bolt:"),
                st.Page("pages/suites.py", title="Suites", icon=":material/folder_open:"),
                st.Page("pages/runs.py", title="Runs", icon=":material/play_circle:"),
                st.Page("pages/compare.py", title="Compare", icon=":material/balance:"),
            ],
            "Read answers": [
                st.Page(
                    "pages/side_by_side.py", title="Side by side", icon=":material/view_column:"
                ),
                st.Page("pages/review.py", title="Review", icon=":material/how_to_vote:"),
            ],
            "Set up": [
                st.Page("pages/prompts.py", title="Prompts", icon=":material/edit_note:"),
                st.Page("pages/settings.py", title="Settings", icon=":material/settings:"),
            ],
        }
    ).run()


app = st.App(navigate, middleware=[Middleware(SignInGate)], lifespan=lifespan)
