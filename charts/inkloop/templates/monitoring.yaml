{{- $labels := merge (include "inkloop.labels" . | fromYaml) .Values.monitoring.labels }}
{{- if .Values.monitoring.prometheusOperator }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: {{ .Release.Name }}-gateway, namespace: {{ quote .Release.Namespace }}, labels: {{ toJson $labels }}}
spec:
  selector:
    matchLabels:
      {{- include "inkloop.selector" (list . "gateway") | nindent 6 }}
  endpoints:
    - port: gateway
      authorization:
        credentials: {name: {{ include "inkloop.secretName" (list . "tokens") }}, key: metricsToken}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {name: {{ .Release.Name }}-alerts, namespace: {{ quote .Release.Namespace }}, labels: {{ toJson $labels }}}
spec:
  {{- tpl (.Files.Get "files/alerts.yaml") . | nindent 2 }}
{{- end }}
{{- if .Values.monitoring.dashboard }}
{{- $ours := printf "namespace=%q, job=\"%s-gateway\"" .Release.Namespace .Release.Name }}
{{- $source := dict "type" "prometheus" "uid" "${source}" }}
{{- $panels := list }}
{{- range $at, $panel := .Files.Get "files/panels.yaml" | fromYamlArray }}
{{- $targets := list }}
{{- range $legend, $query := $panel.queries }}
{{- $targets = append $targets (dict "expr" (replace "OURS" $ours $query) "legendFormat" $legend "refId" (printf "Q%d" (len $targets))) }}
{{- end }}
{{- $panels = append $panels (dict
  "id" (add1 $at) "type" "timeseries" "title" $panel.title "datasource" $source "targets" $targets
  "fieldConfig" (dict "defaults" (dict "unit" $panel.unit "min" 0))
  "gridPos" (dict "w" 12 "h" 8 "x" (mul 12 (mod $at 2)) "y" (mul 8 (div $at 2)))
) }}
{{- end }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-dashboard
  namespace: {{ quote .Release.Namespace }}
  labels: {{ merge (dict "grafana_dashboard" "1") $labels | toJson }}
data:
  inkloop-{{ .Release.Namespace }}-{{ .Release.Name }}.json: {{ dict
    "title" (printf "inkloop: %s/%s" .Release.Namespace .Release.Name) "schemaVersion" 39 "refresh" "1m" "panels" $panels
    "templating" (dict "list" (list (dict "name" "source" "type" "datasource" "query" "prometheus")))
    | toJson | quote }}
{{- end }}
