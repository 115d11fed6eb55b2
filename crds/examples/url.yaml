# One PDF, verified by people. Send them the link that `kubectl get tj` shows.
apiVersion: inkloop.dev/v1alpha1
kind: TranscriptionJob
metadata:
  name: parish-register
spec:
  source:
    url: https://archive.example.org/scans/register-1841.pdf
  export:
    formats: [txt, json]
