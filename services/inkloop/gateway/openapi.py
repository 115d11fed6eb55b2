"""Prints the gateway's OpenAPI without a running server. The browser's types are generated from it."""

import json

from fastapi import APIRouter

from inkloop.gateway import app
from inkloop.gateway.upstream import Upstream

if __name__ == "__main__":
    print(json.dumps(app.routed(Upstream({}), APIRouter()).openapi()))
