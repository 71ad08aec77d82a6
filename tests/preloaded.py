"""What a command or a dashboard takes seconds to load, loaded once before each is forked."""

import gc
import importlib
import inspect
import pkgutil

import plotly.graph_objects as go

import sip_bench.ui

_SLOW = [
    *("streamlit.web.cli", "streamlit.emojis", "uvicorn", "pyarrow", "scipy.special", "aiohttp"),
    *("sklearn.linear_model", "sklearn.feature_extraction.text"),
    *("openai.resources.chat", "genai_prices.data", "sip_bench.cli", "tests.forks"),
]
_PAGES_PARTS = [part.name for part in pkgutil.walk_packages(sip_bench.ui.__path__, "sip_bench.ui.")]

gc.disable()
for name in [*_SLOW, *_PAGES_PARTS]:
    importlib.import_module(name)
go.Figure([go.Bar(), go.Scatter()]).to_json()
inspect.stack()  # Streamlit does this at a first page, and it looks up every module's file.
gc.freeze()
gc.enable()
