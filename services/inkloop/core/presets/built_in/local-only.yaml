name: local-only
description: The local engine, whatever the document's is. No page leaves the server.
steps:
  read:
    engine: local
