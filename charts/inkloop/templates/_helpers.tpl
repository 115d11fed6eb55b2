{{/* A template that takes a list takes the root context first, and then a component's name. */}}

{{- define "inkloop.labels" -}}
app.kubernetes.io/name: inkloop
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "inkloop.selector" -}}
app.kubernetes.io/name: inkloop
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "inkloop.metadata" -}}
{{- $root := first . -}}
name: {{ $root.Release.Name }}-{{ last . }}
namespace: {{ $root.Release.Namespace | quote }}
labels:
  {{- include "inkloop.labels" $root | nindent 2 }}
{{- end }}

{{- define "inkloop.ports" -}}
{gateway: 8750, ingest: 8751, transcribe: 8752, verify: 8753, export: 8754, postgresql: 5432, nats: 4222, s3: 8333}
{{- end }}

{{- define "inkloop.port" -}}
{{ get (include "inkloop.ports" . | fromYaml) . }}
{{- end }}

{{- define "inkloop.address" -}}
{{ (first .).Release.Name }}-{{ last . }}:{{ include "inkloop.port" (last .) }}
{{- end }}

{{- define "inkloop.publicUrl" -}}
{{ with .Values.ingress.host }}https://{{ . }}{{ else }}http://localhost:8750{{ end }}
{{- end }}

{{- define "inkloop.workspaces" -}}
{{ .Values.operator.workspaces | default (dict .Release.Namespace "default") | toJson }}
{{- end }}

{{- define "inkloop.secretName" -}}
{{- $root := first . -}}
{{ (get $root.Values (last .)).existingSecret | default (printf "%s-%s" $root.Release.Name (last .)) }}
{{- end }}

{{/* An environment variable from a Secret: (root, component, key, variable). */}}
{{- define "inkloop.secretEnv" -}}
- name: {{ index . 3 }}
  valueFrom:
    secretKeyRef: {name: {{ include "inkloop.secretName" (slice . 0 2) | quote }}, key: {{ index . 2 }}}
{{- end }}

{{/* What every pod's spec has. */}}
{{- define "inkloop.pod" -}}
enableServiceLinks: false
automountServiceAccountToken: {{ eq (last .) "operator" }}
{{- with (first .).Values }}
securityContext: {{ toJson .podSecurityContext }}
imagePullSecrets: {{ toJson .imagePullSecrets }}
nodeSelector: {{ toJson .nodeSelector }}
tolerations: {{ toJson .tolerations }}
{{- end }}
{{- end }}

{{/* What every container has. A component with no image of its own runs inkloop's. */}}
{{- define "inkloop.container" -}}
{{- $values := (first .).Values -}}
{{- $own := get $values (last .) -}}
image: {{ $own.image | default $values.image | quote }}
imagePullPolicy: {{ $values.imagePullPolicy }}
resources: {{ toJson $own.resources }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}

{{/* A workload's selector and the head of its pod template: (root, component, annotations). */}}
{{- define "inkloop.template" -}}
{{- $component := slice . 0 2 -}}
selector:
  matchLabels:
    {{- include "inkloop.selector" $component | nindent 4 }}
template:
  metadata:
    labels:
      {{- include "inkloop.selector" $component | nindent 6 }}
    annotations: {{ merge (last .) (first .).Values.podAnnotations | toJson }}
  spec:
    {{- include "inkloop.pod" $component | nindent 4 }}
{{- end }}

{{/* The three probes, from one check. A service waits ten minutes for its servers, and so does the first probe. */}}
{{- define "inkloop.probes" -}}
startupProbe: { {{- . }}, periodSeconds: 2, timeoutSeconds: 5, failureThreshold: 330}
readinessProbe: { {{- . }}, periodSeconds: 10, timeoutSeconds: 5}
livenessProbe: { {{- . }}, periodSeconds: 20, timeoutSeconds: 10, failureThreshold: 6}
{{- end }}

{{/* A StatefulSet's volume, from its `storage` values. Its claim outlives the release. */}}
{{- define "inkloop.claim" -}}
volumeClaimTemplates:
  - metadata: {name: data}
    spec:
      accessModes: [ReadWriteOnce]
      {{- with .className }}
      storageClassName: {{ quote . }}
      {{- end }}
      resources:
        requests: {storage: {{ .size }}}
{{- end }}

{{/* A value as inline TOML. Helm holds every number as a float, and its toToml can write 3 as 3.0. */}}
{{- define "inkloop.toml" -}}
{{- $parts := list -}}
{{- if kindIs "map" . -}}
  {{- range $key, $value := . -}}
    {{- $parts = append $parts (printf "%s = %s" (toJson $key) (include "inkloop.toml" $value)) -}}
  {{- end -}}
  { {{- join ", " $parts -}} }
{{- else if kindIs "slice" . -}}
  {{- range . }}{{ $parts = append $parts (include "inkloop.toml" .) }}{{ end -}}
  [{{ join ", " $parts }}]
{{- else -}}
  {{ toJson . }}
{{- end -}}
{{- end }}
