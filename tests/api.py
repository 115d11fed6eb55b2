"""A short way for tests to use the gRPC API."""

import ssl
import time
from dataclasses import replace
from operator import attrgetter

import httpx2

from inkloop.rpc.api_client import Client, listed
from inkloop.rpc.methods import METHODS, request_type
from tests import scans

TLS = ssl.create_default_context()  # making one for each request costs more than the request


def eventually(check, seconds=120):
    deadline = time.monotonic() + seconds
    while True:
        started = time.monotonic()
        if result := check():
            return result
        assert started < deadline, "it never happened"
        # Asking costs the server as much as the work that is waited for, so it gets a quarter of the time.
        time.sleep(min(0.02 + 3 * (time.monotonic() - started), 0.2))


class Api(Client):
    """Takes calls by name, so that a test can go through a table of them."""

    @property
    def channel(self):
        return self.rpc.channel

    def call(self, name, /, **fields):
        return self._stub(name)(request_type(METHODS[name])(**fields))

    def listed(self, name, items, **fields):
        return listed(self._stub(name), request_type(METHODS[name])(**fields), attrgetter(items))

    def _stub(self, name):
        return next(getattr(stub, name) for stub in vars(self.rpc).values() if hasattr(stub, name))

    def http(self, method, url, **options):
        url = httpx2.URL(self.server.url).join(url)
        return httpx2.request(method, url, trust_env=False, timeout=120, verify=TLS, **options)

    def member(self, name, role="verifier"):
        return Api(replace(self.server, token=self.call("CreateToken", member=name, role=role).token, workspace=""))

    def draft(self, files, **fields):
        document = Doc(self, self.call("CreateDocument", **{"title": "Test", **fields}).id)
        document.upload(files)
        return document

    def start(self, files, transcriptions="", **fields):
        """`files` maps names to bytes, or is a number of pages."""
        document = self.draft({"scan.pdf": scans.pdf(files)} if isinstance(files, int) else files, **fields)
        document.call("StartIngest", transcriptions=transcriptions)
        return document

    def add(self, files, **fields):
        document = self.start(files, **fields)
        document.settle()
        return document


class Doc:
    def __init__(self, api, document_id):
        self.api, self.id = api, document_id

    def call(self, name, page=None, **fields):
        if page is not None:
            fields["page"] = str(page)
        return self.api.call(name, document_id=self.id, **fields)

    def upload(self, files, password="", **fields):
        announced = [{"name": name, "size": len(content), "password": password} for name, content in files.items()]
        self.uploads = self.call("AddFiles", files=announced, **fields).uploads
        for upload in self.uploads:
            self.api.http("PUT", upload.url, content=files[upload.name]).raise_for_status()

    def add(self, files, password=""):
        self.upload(files, password, start_over=True)
        self.call("StartIngest")
        return self.settle()

    def left_out(self):
        return {it.name: it.reason for it in self.api.listed("ListLeftOut", "files", document_id=self.id)}

    def seen_by(self, api):
        return Doc(api, self.id)

    def get(self):
        return self.call("GetDocument")

    def settle(self):
        return eventually(lambda: not (document := self.get()).busy and document)

    def pages(self):
        return list(self.api.listed("ListPages", "pages", document_id=self.id))

    def charges(self):
        return list(self.api.listed("ListCharges", "charges", document_id=self.id))

    def states(self):
        return [page.state for page in self.pages()]

    def text(self, page):
        return self.call("GetPage", page, wait=True).text

    def confirm(self, page, text, **fields):
        return self.call("ConfirmPage", page, text=text, **fields)

    def export(self, format_name):
        export_id = self.call("CreateExport", format=format_name).id
        url = eventually(lambda: self.call("GetExport", export_id=export_id).url)
        return self.api.http("GET", url).raise_for_status().content
