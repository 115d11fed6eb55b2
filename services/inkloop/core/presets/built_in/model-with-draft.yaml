name: model-with-draft
description: The document's language model, shown the local engine's draft
steps:
  draft:
    engine: local
  read:
    draft: draft
  verify:
    uses: verify
  clean:
    uses: clean-up
