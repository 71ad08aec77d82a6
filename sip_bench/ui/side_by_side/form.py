"""Writing a message, choosing its models, and sending it; with a prompt and a user, if wanted."""

import json

import streamlit as st

from sip_bench.api import side_by_side
from sip_bench.api.side_by_side import UserContext
from sip_bench.core.errors import InputError
from sip_bench.core.records import Message, Prompt
from sip_bench.core.records.model_settings import DEFAULT_TEMPERATURE, ModelSettings
from sip_bench.core.validation import range_of
from sip_bench.prompts import templates
from sip_bench.prompts.catalogue import SIDE_BY_SIDE
from sip_bench.prompts.versions import title
from sip_bench.runs.workspace import Workspace
from sip_bench.side_by_side import context, drafts
from sip_bench.side_by_side import models as model_names
from sip_bench.side_by_side.phone import Phone
from sip_bench.targets.tool_definitions import read_tools
from sip_bench.ui import notices, once, typed, url
from sip_bench.ui.model_inputs import choose_tools, model_help
from sip_bench.ui.side_by_side.picker import MODELS, offer_catalogue

PLAIN = Prompt(name="none", text="{{message}}")
_USER = "side-by-side user"
_MODELS_EXAMPLE = "gpt-6.1-terra\nanthropic/claude-haiku-4.5\n# ollama:qwen3"


def compose(ws: Workspace) -> None:
    """The next message starts from the last one, unless that was about a real user."""
    about, forget_user = typed.edition(_USER), typed.clearer(_USER)
    left, right = st.columns([3, 2], gap="medium")
    message = left.text_area(
        "Message", placeholder="Ask anything", height=160, **typed.kept(f"message of {about}")
    )
    listed = right.text_area(
        "Models, one on each line",
        placeholder=_MODELS_EXAMPLE,
        help=f"{model_help(ws.settings)} One with a slash is OpenRouter's. `#` starts a comment.",
        height=160,
        **typed.kept(MODELS),
    )
    # Above all that typing can change, so that Send does not move from under a click.
    controls = st.container(horizontal=True, vertical_alignment="center", gap="medium")
    with st.container(border=True):
        with st.container(horizontal=True):
            offered = [PLAIN.name, *SIDE_BY_SIDE]
            name = st.selectbox("Prompt", offered, width=240, **typed.kept("prompt"))
            phone = _phone(about)
            low, high = map(float, range_of(ModelSettings.model_fields["temperature"]))
            temperature = st.number_input(
                "Temperature",
                low,
                high,
                value=DEFAULT_TEMPERATURE,
                step=0.1,
                help="How freely a model words its answer. At 0 it says much the same every time.",
                width=160,
                **typed.kept("temperature"),
            )
        unmasked = _lost_number(about, phone)
        prompt = _prompt(ws, name)
        sample = _user(ws, phone, prompt)
    tools = choose_tools("side by side")

    def send() -> url.View:
        if unmasked:
            raise InputError("Type the phone number again, or choose to send without one.")
        draft = drafts.draft(
            ws.settings,
            message=message,
            models=model_names.read_models(listed),
            prompt=prompt,
            # Looked up for each message, since the user's data changes.
            context=context.with_sample(context.for_prompt(ws.settings, phone, prompt), sample),
            phone=phone,
            temperature=round(temperature, 2),
            sequential=sequential,
            blind=blind,
            tools=read_tools(tools, "Tools") if tools else [],
        )
        side_by_side.send_in_background(ws, draft, phone)
        if phone.typed:
            forget_user()
        return url.view("side_by_side", id=draft.id)

    with controls:
        button = st.container(width="content")
        blind = st.toggle("Hide the names until I choose", **typed.kept("blind"))
        sequential = st.toggle(
            "One at a time",
            help="For tight rate limits, and for local models that share one machine.",
            **typed.kept("sequential"),
        )
        offer_catalogue(ws.settings)
        with button:
            once.button("Send", send, type="primary", icon=":material/send:")
    found = _looked_up(ws, phone) if context.is_used_by(prompt) else context.UNUSED
    user = context.with_sample(found, sample)
    _preview(ws, prompt, drafts.filled(prompt, user, message or "(the message)", phone), listed)


def _preview(ws: Workspace, prompt: Prompt, messages: list[Message], listed: str) -> None:
    if prompt is not PLAIN:
        with st.expander("The prompt as it will be sent", icon=":material/visibility:"):
            if prompt.name != "custom":
                st.text(f"This is {title(prompt)}. Change it on the Prompts page.")
            st.code(templates.transcript(messages), language=None, wrap_lines=True)
    models = model_names.read_models(listed)
    if models:
        st.text(model_names.price_in_words(models, messages, ws.settings))
    for obstacle in dict.fromkeys(model_names.obstacles(ws.settings, models).values()):
        notices.warning(obstacle)
    for warning in (
        each for model in models for each in model_names.overflow(model, messages, ws.settings)
    ):
        notices.warning(warning)


def _phone(about: str) -> Phone:
    key = f"phone of {about}"
    number = st.text_input(
        "Phone number (optional)",
        type="password",
        autocomplete="off",
        help="Fetches this user's context from your database. Write it as the database does. "
        "The number is never stored or sent to a model.",
        width=240,
        key=key,
        on_change=lambda: typed.put(f"had a {key}", bool(st.session_state[key])),
        persist_state="session",
    )
    return Phone(number)


def _lost_number(about: str, phone: Phone) -> bool:
    """Whether a reload has dropped the number, without which the message cannot be masked."""
    if phone.typed or not typed.draft(f"had a phone of {about}"):
        return False
    notices.warning(
        "A phone number is not kept through a reload. Type it again, or it will not be masked "
        "in the message, and the user's context will not be sent."
    )
    return not st.checkbox("Send without a number")


def _prompt(ws: Workspace, name: str) -> Prompt:
    if name == PLAIN.name:
        return PLAIN
    prompt = ws.prompts.resolve([name], optional_label=True)[name]
    if name != "custom":
        return prompt
    text = st.text_area(
        "Your prompt",
        prompt.text,
        help="It can use `{{message}}`, `{{context}}` and any field of the context, such as "
        "`{{name}}`. With no `{{message}}`, it is the system prompt.",
        height=220,
        **typed.kept("custom_prompt"),
    )
    return prompt if text == prompt.text else Prompt(name=name, text=text, source="local")


def _user(ws: Workspace, phone: Phone, prompt: Prompt) -> str:
    """Show whose context is sent, and give the text of the sample that stands in for a user."""
    if not context.is_used_by(prompt):
        if phone.typed:
            notices.warning("This prompt does not use the context. Choose one that does.")
        return context.sample_text()
    user = _looked_up(ws, phone)
    if phone.typed:
        st.button("Look the number up again", on_click=st.session_state.pop, args=["looked_up"])
    if user.source == "database":
        notices.success(user.note)
        with st.expander("The user's context"):
            shown = json.dumps(user.values, ensure_ascii=False, indent=2)
            st.code(shown, language=None, wrap_lines=True)
        return context.sample_text()
    (notices.warning if phone.typed else notices.note)(user.note)
    if not st.toggle("Use a sample context of my own", **typed.kept("own sample")):
        return context.sample_text()
    sample: str = st.text_area(
        "An invented user, as JSON", context.sample_text(), 340, **typed.kept("sample_context")
    )
    return sample


def _looked_up(ws: Workspace, phone: Phone) -> UserContext:
    """For the preview, the team's database is not asked again at every change to the form."""
    last: tuple[Phone, UserContext] | None = st.session_state.get("looked_up")
    if last is None or last[0] != phone:
        with st.spinner("Fetching the user's context…"):
            last = st.session_state["looked_up"] = (phone, context.look_up(ws.settings, phone))
    return last[1]
