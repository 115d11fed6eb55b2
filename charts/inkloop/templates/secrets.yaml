{{- /* Each value is generated once, and read back afterwards. The Secrets outlive the release, as the volumes do. */}}
{{- $keys := dict
  "tokens" (list "adminToken" "serviceToken" "operatorToken" "metricsToken")
  "postgresql" (list "password")
  "nats" (list "password")
  "s3" (list "accessKey" "secretKey")
}}
{{- range $component, $names := $keys }}
{{- if not (get $.Values $component).existingSecret }}
{{- $kept := (lookup "v1" "Secret" $.Release.Namespace (include "inkloop.secretName" (list $ $component))).data }}
---
apiVersion: v1
kind: Secret
metadata:
  {{- include "inkloop.metadata" (list $ $component) | nindent 2 }}
  annotations: {helm.sh/resource-policy: keep}
data:
  {{- range $names }}
  {{ . }}: {{ get ($kept | default dict) . | default (randAlphaNum 40 | b64enc) | quote }}
  {{- end }}
{{- end }}
{{- end }}
