"""Telling a request that never left from one that may have arrived, and so may be billed."""

import aiohttp

NEVER_CONNECTED = (
    aiohttp.ClientConnectorError,
    aiohttp.ConnectionTimeoutError,
    aiohttp.ClientHttpProxyError,
)
