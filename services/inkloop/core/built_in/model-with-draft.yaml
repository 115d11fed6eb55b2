name: model-with-draft
description: The language model that --engine names, shown the local engine's draft
steps:
  draft:
    engine: local
  read:
    draft: draft
  verify:
    uses: verify
  clean:
    uses: clean-up
