"""REST: each route is one gRPC call, with the same fields."""

import re
from inspect import Parameter, Signature
from typing import Annotated, Any

from fastapi import APIRouter, Body, Depends, Query, Request
from fastapi.responses import JSONResponse
from google.protobuf.json_format import ParseDict, ParseError
from pydantic import BaseModel

from inkloop.core.errors import BadInput
from inkloop.gateway import sign_in
from inkloop.gateway.schemas import model
from inkloop.gateway.upstream import Upstream
from inkloop.rpc.calls import ROUTES, WITHOUT_TOKEN
from inkloop.rpc.client import Metadata
from inkloop.rpc.messages import to_json
from inkloop.rpc.methods import METHODS, request_type
from inkloop.runtime import tracing


class Error(BaseModel):
    error: str


def router(upstream: Upstream) -> APIRouter:
    routes = APIRouter(prefix="/api/v1", responses={"4XX": {"model": Error}, "5XX": {"model": Error}})
    for name, (verb, path) in ROUTES.items():
        routes.add_api_route(
            path,
            _endpoint(upstream, name, verb, path),
            methods=[verb],
            operation_id=name,
            summary=re.sub(r"\B([A-Z])", r" \1", name).capitalize(),
            tags=[METHODS[name].containing_service.name],
            response_model=model(METHODS[name].output_type),
        )
    return routes


def _endpoint(upstream: Upstream, name: str, verb: str, path: str) -> Any:
    message = METHODS[name].input_type

    async def endpoint(
        http: Request, metadata: Metadata, fields: BaseModel | None = None, **in_path: str
    ) -> JSONResponse:
        values = fields.model_dump(exclude_unset=True, exclude_none=True) if fields else {}
        try:
            request = ParseDict(values | in_path, request_type(METHODS[name])())
        except ParseError as error:
            raise BadInput(str(error)) from None
        with tracing.span(f"{verb} {path}", "SERVER", http.headers.get("traceparent", "")):
            reply = await upstream.call(request, metadata)
        if reply.DESCRIPTOR.name not in ("Session", "SignOutResponse"):
            return JSONResponse(to_json(reply))
        # Only the cookie gets the session's token, so no script can read it.
        response = JSONResponse({})
        sign_in.set_session(http, response, getattr(reply, "token", ""), getattr(reply, "device_proof", ""))
        return response

    in_path = re.findall(r"{(\w+)}", path)
    parameters = [Parameter(field, Parameter.KEYWORD_ONLY, annotation=str) for field in in_path]
    identity = Depends(sign_in.anonymous if name in WITHOUT_TOKEN else sign_in.signed_in)
    parameters.append(Parameter("metadata", Parameter.KEYWORD_ONLY, annotation=Annotated[Metadata, identity]))
    parameters.append(Parameter("http", Parameter.KEYWORD_ONLY, annotation=Request))
    others: Any = model(message, frozenset(in_path), strict=verb == "POST")
    if others.model_fields:
        annotation: Any = Annotated[others | None, Body()] if verb == "POST" else Annotated[others, Query()]
        parameters.append(Parameter("fields", Parameter.KEYWORD_ONLY, annotation=annotation, default=None))
    endpoint.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    return endpoint
