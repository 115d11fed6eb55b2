name: two-models
description: The document's engine, compared with the one configured as `second`
steps:
  draft:
    engine: local
  first:
    draft: draft
  second:
    engine: second
    draft: draft
  compare:
    uses: compare
    input: [first, second]
  disputed:
    uses: check-confidence
    if: steps.compare.doubtful > 0.1
    with:
      at_least: 1
      review_first: true
