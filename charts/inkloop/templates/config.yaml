apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "inkloop.metadata" (list . "config") | nindent 2 }}
data:
  inkloop.toml: |
    {{- include "inkloop.config" . | nindent 4 }}
{{- with .Values.presets }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "inkloop.metadata" (list $ "presets") | nindent 2 }}
data:
  {{- range $name, $preset := . }}
  {{ $name }}.yaml: |
    {{- merge (dict "name" $name) $preset | toYaml | nindent 4 }}
  {{- end }}
{{- end }}
