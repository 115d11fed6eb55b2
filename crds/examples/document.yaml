# A document from the web app, with a pinned pace: 30 seconds a reading and 9 a person make 4 readings at once.
apiVersion: inkloop.dev/v1alpha1
kind: TranscriptionJob
metadata:
  name: ledger
spec:
  source:
    document: 0123456789abcdef # as `inkloop list` shows it
  budgetUSD: 25
  concurrency:
    readSeconds: 30
    verifySeconds: 9
