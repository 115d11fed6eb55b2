{{- $name := printf "%s-operator" .Release.Name }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace }}
  labels:
    {{- include "inkloop.labels" . | nindent 4 }}
---
# The operator notes its cool-down here. Noting it on the Deployment would take the right to change the pods.
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-transcribe-scaling
  namespace: {{ .Release.Namespace }}
  labels:
    {{- include "inkloop.labels" . | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}-scaling
  namespace: {{ .Release.Namespace }}
  labels:
    {{- include "inkloop.labels" . | nindent 4 }}
rules:
  - apiGroups: [apps]
    resources: [deployments/scale]
    resourceNames: [{{ .Release.Name }}-transcribe]
    verbs: [get, patch]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [{{ .Release.Name }}-transcribe-scaling]
    verbs: [get, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $name }}-scaling
  namespace: {{ .Release.Namespace }}
  labels:
    {{- include "inkloop.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}-scaling}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ .Release.Namespace | quote }}}
{{- range $namespace, $_ := (.Values.operator).workspaces | default (dict .Release.Namespace "default") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}-jobs
  namespace: {{ $namespace | quote }}
  labels:
    {{- include "inkloop.labels" $ | nindent 4 }}
rules:
  - apiGroups: [inkloop.dev]
    resources: [transcriptionjobs]
    verbs: [get, list, watch, patch] # patch is for the finalizer
  - apiGroups: [inkloop.dev]
    resources: [transcriptionjobs/status]
    verbs: [patch]
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get]
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $name }}-jobs
  namespace: {{ $namespace | quote }}
  labels:
    {{- include "inkloop.labels" $ | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}-jobs}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ $.Release.Namespace | quote }}}
{{- end }}
