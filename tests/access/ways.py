"""The ways to make a call. Each gives an HTTP status and the reply's text."""

import httpx2

from inkloop.core.errors import InkloopError
from inkloop.rpc.calls import ROUTES
from inkloop.rpc.client import credentials, plain_errors
from inkloop.rpc.methods import METHODS, path_of, reply_type, request_type

LINKS = {
    "GetExport": "/documents/{document_id}/exports/{export_id}",
    "GetBenchmark": "/benchmarks/{benchmark_id}/report",
    "GetMetrics": "/metrics",
}


class Ways(httpx2.Client):
    def __init__(self, api):
        super().__init__(base_url=api.server.url, trust_env=False, timeout=30)
        self.channel = api.channel

    def attempts(self, server, name, /, **fields):
        """Makes the call in every way that there is, with whichever of the fields it takes."""
        fields = {key: value for key, value in fields.items() if key in METHODS[name].input_type.fields_by_name}
        results = {"gRPC": self._grpc(server, name, fields)}
        workspace = {"inkloop-workspace": server.workspace}
        bearer = {"authorization": f"Bearer {server.token}"} if server.token else {}
        cookie = {"cookie": f"inkloop{self.base_url.port}={server.token}", "origin": server.url}
        if name in ROUTES:
            verb, path = ROUTES[name]
            results["REST"] = self._http(verb, f"/api/v1{path}", fields, workspace | bearer)
            results["cookie"] = self._http(verb, f"/api/v1{path}", fields, workspace | cookie)
        if name in LINKS:
            results["link"] = self._http("GET", LINKS[name], fields, workspace | cookie)
        return results

    def _grpc(self, server, name, fields):
        method, metadata = METHODS[name], credentials(server.token, server.workspace) if server.token else ()
        request = request_type(method)(**fields).SerializeToString()
        call = self.channel.stream_stream(path_of(method), response_deserializer=reply_type(method).FromString)
        try:
            with plain_errors():
                return 200, str(list(call(iter([request]), metadata=metadata, timeout=30)))
        except InkloopError as error:
            return error.http_status, str(error)

    def _http(self, verb, path, fields, headers):
        others = {key: value for key, value in fields.items() if f"{{{key}}}" not in path}
        where = {"json" if verb == "POST" else "params": others}
        reply = self.request(verb, path.format(**fields), headers=headers, **where)
        return reply.status_code, reply.text
