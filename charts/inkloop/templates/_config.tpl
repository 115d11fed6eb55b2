{{/* The services' configuration. Secrets come through the environment. */}}
{{- define "inkloop.config" -}}
host = "0.0.0.0"
start_seconds = 600
train_after_pages = {{ int .Values.transcribe.trainAfterPages }}
allowed_hosts = {{ include "inkloop.toml" .Values.allowedHosts }}

[addresses]
{{- range list "ingest" "verify" "export" }}
{{ . }} = {{ include "inkloop.address" (list $ .) | toJson }}
{{- end }}

[s3]
{{- with .Values.s3 }}
url = {{ ternary (printf "http://%s" (include "inkloop.address" (list $ "s3"))) .url .bundled | toJson }}
bucket = {{ toJson .bucket }}
region = {{ toJson .region }}
public_url = {{ toJson .publicUrl }}
{{- end }}
{{- range $name, $settings := .Values.engines }}

[engines.{{ toJson $name }}]
{{- range $key, $value := $settings }}
{{ toJson $key }} = {{ include "inkloop.toml" $value }}
{{- end }}
{{- end }}
{{- end }}

{{/* What a service needs to reach the records, the files and the queue. */}}
{{- define "inkloop.storeEnv" -}}
{{ include "inkloop.secretEnv" (list . "s3" "accessKey" "INKLOOP_S3__ACCESS_KEY") }}
{{ include "inkloop.secretEnv" (list . "s3" "secretKey" "INKLOOP_S3__SECRET_KEY") }}
{{- if .Values.postgresql.bundled }}
{{ include "inkloop.secretEnv" (list . "postgresql" "password" "PGPASSWORD") }}
- name: INKLOOP_DATABASE_URL
  value: postgresql://inkloop@{{ include "inkloop.address" (list . "postgresql") }}/postgres
{{- else }}
{{ include "inkloop.secretEnv" (list . "postgresql" "url" "INKLOOP_DATABASE_URL") }}
{{- end }}
{{- if .Values.nats.bundled }}
{{ include "inkloop.secretEnv" (list . "nats" "password" "NATS_PASSWORD") }}
- name: INKLOOP_NATS_URL
  value: nats://inkloop:$(NATS_PASSWORD)@{{ include "inkloop.address" (list . "nats") }}
{{- else }}
{{ include "inkloop.secretEnv" (list . "nats" "url" "INKLOOP_NATS_URL") }}
{{- end }}
{{- end }}
