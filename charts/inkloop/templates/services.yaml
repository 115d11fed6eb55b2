{{- range $name := list "gateway" "ingest" "verify" "export" "postgresql" "nats" "s3" }}
{{- if dig "bundled" true (get $.Values $name) }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "inkloop.metadata" (list $ $name) | nindent 2 }}
    app.kubernetes.io/component: {{ $name }}
spec:
  {{- if has $name (list "ingest" "verify" "export") }}
  clusterIP: None # a gRPC client balances its calls only over addresses that it sees
  publishNotReadyAddresses: true # it skips those that do not answer, but backs off for long from a name with none
  {{- end }}
  selector:
    {{- include "inkloop.selector" (list $ $name) | nindent 4 }}
  ports:
    - {name: {{ $name }}, port: {{ include "inkloop.port" $name }}}
{{- end }}
{{- end }}
