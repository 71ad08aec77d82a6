"""The sign-in, which stands before every page, download, upload and session of the dashboard."""

import math
from urllib.parse import parse_qs

import jinja2
import streamlit as st
from starlette.concurrency import run_in_threadpool
from starlette.requests import HTTPConnection, Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from sip_bench.api import access
from sip_bench.api.workspace import load_settings
from sip_bench.core.errors import InputError
from sip_bench.processes.peers import is_own_user
from sip_bench.ui.browser import ASSETS, YEAR_SECONDS, cookie_name

SIGN_IN = "sign_in"
"""The cookie that holds a visitor's token."""
_PAGE = jinja2.Template((ASSETS / "sign_in.html").read_text("utf-8"), autoescape=True)
_PUBLIC = ("/static/", "/_stcore/health")
"""Streamlit's own scripts and fonts, and the check that says only that the server is up."""
_FORM = "application/x-www-form-urlencoded"
_MOST_FORM_BYTES = 4096
_POLICY_VIOLATION = 1008


def password_in_force() -> str | None:
    return access.password_for(st.get_option("server.address"), load_settings())


class SignInGate:
    """Admits those who know the password or, if there is none, the user who started the server."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":
            await self._session(HTTPConnection(scope), receive, send)
        elif scope["type"] == "lifespan" or scope["path"].startswith(_PUBLIC):
            await self._app(scope, receive, send)
        else:
            try:
                response = await _intercept(Request(scope, receive))
            except InputError as error:
                response = _page(503, problem=str(error))
            await (response or self._app)(scope, receive, send)

    async def _session(self, visitor: HTTPConnection, receive: Receive, send: Send) -> None:
        """Each message is checked, so that signing out ends the sessions of other tabs too."""
        is_owner = await run_in_threadpool(_is_owner, visitor)

        def admitted() -> bool:
            try:
                return _admits(visitor, password_in_force(), is_owner=is_owner)
            except InputError:
                return False

        async def checked() -> Message:
            message = await receive()
            if message["type"] != "websocket.receive" or admitted():
                return message
            await send({"type": "websocket.close", "code": _POLICY_VIOLATION})
            return {"type": "websocket.disconnect", "code": _POLICY_VIOLATION}

        answer = self._app if admitted() else WebSocketClose(_POLICY_VIOLATION)
        await answer(visitor.scope, checked, send)


async def _intercept(request: Request) -> Response | None:
    """Answer a request that may not pass, or one that signs in."""
    password = password_in_force()
    if password and request.method == "POST" and request.headers.get("content-type") == _FORM:
        if refusal := access.GUARD.refusal(await _typed_password(request), password):
            return _page(401, asks=True, problem=refusal)
        return _signed_in(request, password)
    if not password and access.is_link_key(request.query_params.get("key", "")):
        return _signed_in(request, access.LINK_KEY)
    is_owner = not password and await run_in_threadpool(_is_owner, request)
    if _admits(request, password, is_owner=is_owner):
        return None
    return _page(401, asks=bool(password))


def _admits(visitor: HTTPConnection, password: str | None, *, is_owner: bool) -> bool:
    token = visitor.cookies.get(cookie_name(SIGN_IN), "")
    return (is_owner and not password) or access.SIGN_INS.holds(token, password or access.LINK_KEY)


def _is_owner(visitor: HTTPConnection) -> bool:
    # The server takes a client's address from this header, which anyone can write.
    if "x-forwarded-for" in visitor.headers or not visitor.client:
        return False
    return is_own_user(visitor.client, visitor.scope["server"])


async def _typed_password(request: Request) -> str:
    if float(request.headers.get("content-length", math.inf)) > _MOST_FORM_BYTES:
        return ""
    return parse_qs((await request.body()).decode(errors="replace")).get("password", [""])[0]


def _signed_in(request: Request, secret: str) -> Response:
    """Go on to the address that was asked for, which is always one of this server's."""
    query = request.url.remove_query_params("key").query
    path = "/" + request.url.path.lstrip("/\\")
    response = RedirectResponse(f"{path}?{query}" if query else path, 303)
    token, secure = access.SIGN_INS.begin(secret), request.url.scheme == "https"
    response.set_cookie(cookie_name(SIGN_IN), token, YEAR_SECONDS, httponly=True, secure=secure)
    return response


def _page(status: int, *, asks: bool = False, problem: str = "") -> Response:
    mark = (ASSETS / "mark.svg").read_text("utf-8")
    html = _PAGE.render(asks=asks, problem=problem, mark=mark)
    return HTMLResponse(html, status, {"Cache-Control": "no-store"})
