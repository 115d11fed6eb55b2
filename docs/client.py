"""Takes a scan to verified text. It needs only grpcio, and stubs made from the protos: see api.md."""

import os
import sys
import time
from pathlib import Path
from urllib.parse import urljoin, urlsplit
from urllib.request import Request, urlopen

import grpc

from inkloop.v1 import export_pb2, export_pb2_grpc, ingest_pb2, ingest_pb2_grpc, verify_pb2, verify_pb2_grpc

server, scan = os.environ["INKLOOP_SERVER"], Path(sys.argv[1])
token = (("authorization", f"Bearer {os.environ['INKLOOP_TOKEN']}"),)

address, options = urlsplit(server), [("grpc.max_receive_message_length", -1)]
if address.scheme == "https":
    channel = grpc.secure_channel(address.netloc, grpc.ssl_channel_credentials(), options)
else:
    channel = grpc.insecure_channel(address.netloc, options)
ingest = ingest_pb2_grpc.IngestServiceStub(channel)
verify = verify_pb2_grpc.VerifyServiceStub(channel)
exports = export_pb2_grpc.ExportServiceStub(channel)

# Announce the file, send it to its signed URL, and have it split into pages.
document = ingest.CreateDocument(ingest_pb2.CreateDocumentRequest(title=scan.stem), metadata=token)
file = ingest_pb2.File(name=scan.name, size=scan.stat().st_size)
(upload,) = ingest.AddFiles(ingest_pb2.AddFilesRequest(document_id=document.id, files=[file]), metadata=token).uploads
headers = {"content-length": str(file.size), "content-type": "application/octet-stream"}
with scan.open("rb") as content:
    urlopen(Request(urljoin(server, upload.url), content, headers, method="PUT")).close()
document = ingest.StartIngest(ingest_pb2.StartIngestRequest(document_id=document.id), metadata=token)
while document.splitting:
    time.sleep(0.2)
    document = ingest.GetDocument(ingest_pb2.GetDocumentRequest(document_id=document.id), metadata=token)
if document.state == "failed":
    sys.exit(document.reason)

# Show each reading, and confirm what the person answers. The pages after it learn from that.
for number in range(1, document.pages + 1):
    page, asked = verify_pb2.Page(), verify_pb2.GetPageRequest(document_id=document.id, page=str(number), wait=True)
    while not page.settled:
        page = verify.GetPage(asked, metadata=token)
    print(f"Page {number}:\n{page.text}\nPress Enter if that is right, or type the text:", file=sys.stderr)
    confirmation = verify_pb2.ConfirmPageRequest(
        document_id=document.id,
        page=page.id,
        text=input() or page.text,
        reading_id=page.reading.id,
        base_revision=page.revision,
    )
    verify.ConfirmPage(confirmation, metadata=token)

# Export the text, and fetch it from its signed URL.
export = exports.CreateExport(export_pb2.CreateExportRequest(document_id=document.id, format="txt"), metadata=token)
while export.state == "running":
    time.sleep(0.2)
    export = exports.GetExport(
        export_pb2.GetExportRequest(document_id=document.id, export_id=export.id), metadata=token
    )
if export.state == "failed":
    sys.exit(export.failure)
with urlopen(urljoin(server, export.url)) as text:
    sys.stdout.buffer.write(text.read())
