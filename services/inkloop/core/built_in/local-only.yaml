name: local-only
description: The local engine, whatever --engine says. No page leaves the server.
steps:
  read:
    engine: local
