{{- /* A template, since Helm never upgrades a chart's crds/. Kept, since deleting it would delete every job. */}}
{{- if .Values.installCRD }}
{{- $crd := .Files.Get "files/transcriptionjobs.yaml" | fromYaml }}
{{- $_ := required "files/transcriptionjobs.yaml must be a link to crds/transcriptionjobs.yaml." $crd.metadata }}
{{ merge $crd (dict "metadata" (dict "annotations" (dict "helm.sh/resource-policy" "keep"))) | toYaml }}
{{- end }}
