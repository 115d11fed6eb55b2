name: local-first
description: The local engine, and the document's engine only for doubtful pages
steps:
  local:
    engine: local
  check:
    uses: check-confidence
    with:
      at_least: 0.9
  escalate:
    needs: check
    if: steps.check.in_doubt
    draft: local
