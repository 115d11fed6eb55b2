# Every PDF and subfolder under a prefix, read with nobody watching, and written back to the bucket.
#   kubectl create secret generic archive --from-literal=accessKeyId=... --from-literal=secretAccessKey=...
#   kubectl label secret archive inkloop.dev/credentials=true
apiVersion: inkloop.dev/v1alpha1
kind: TranscriptionJob
metadata:
  name: letters
spec:
  source:
    s3: {endpoint: "https://s3.example.org", bucket: archive, prefix: letters/, each: true}
    secretRef: {name: archive}
  mode: unattended
  concurrency: {max: 8}
  export:
    formats: [txt, csv]
    s3:
      endpoint: https://s3.example.org
      bucket: archive
      prefix: transcripts/
      secretRef: {name: archive}
