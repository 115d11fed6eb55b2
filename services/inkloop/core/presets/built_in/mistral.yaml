name: mistral
description: Mistral OCR, with the local engine finding blank pages and the lines' places
steps:
  draft:
    engine: local
  read:
    engine: mistral
    draft: draft
