import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]


def test_streamlit_collects_no_garbage_at_each_redraw_of_a_progress_bar():
    """The option is a hidden one, so Streamlit is asked, in case a release renames it."""
    ask = "import streamlit; print(streamlit.get_option('runner.postScriptGC'))"
    said = subprocess.check_output([sys.executable, "-c", ask], cwd=CHECKOUT, text=True)
    assert said == "False\n"
