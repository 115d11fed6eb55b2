{{- if .Values.networkPolicy.enabled }}
{{- $services := list "ingest" "transcribe" "verify" "export" }}
{{- /* Who may call each component. The kubelet's probes always may. */}}
{{- $callers := dict
  "gateway" (list "operator" "test")
  "ingest" (list "gateway")
  "transcribe" list
  "verify" (list "gateway" "transcribe" "export")
  "export" (list "gateway")
  "operator" list
  "postgresql" $services
  "nats" $services
  "s3" (append $services "gateway")
}}
{{- range $name, $from := $callers }}
{{- if dig "bundled" true (get $.Values $name) }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "inkloop.metadata" (list $ $name) | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "inkloop.selector" (list $ $name) | nindent 6 }}
  policyTypes: [Ingress]
  {{- if $from }}
  ingress:
    - ports: [{port: {{ include "inkloop.port" $name }}}]
      from:
        {{- range $from }}
        - podSelector:
            matchLabels:
              {{- include "inkloop.selector" (list $ .) | nindent 14 }}
        {{- end }}
    {{- if eq $name "gateway" }}
    - ports: [{port: {{ include "inkloop.port" $name }}}]
      {{- with $.Values.networkPolicy.gatewayFrom }}
      from: {{ toJson . }}
      {{- end }}
    {{- end }}
  {{- end }}
{{- end }}
{{- end }}
{{- end }}
