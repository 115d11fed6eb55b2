{{- range $name := list "gateway" "ingest" "transcribe" "verify" "export" }}
{{- $component := list $ $name }}
{{- $own := get $.Values $name }}
{{- $port := include "inkloop.port" $name }}
{{- $presets := and (eq $name "ingest") $.Values.presets }}
{{- $checksum := print (include "inkloop.config" $) (toJson $presets) | sha256sum }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "inkloop.metadata" $component | nindent 2 }}
spec:
  {{- /* The operator owns the transcribers' replicas, and Helm refuses to upgrade a field that another has set. */}}
  {{- if ne $name "transcribe" }}
  replicas: {{ $own.replicas }}
  {{- end }}
  {{- include "inkloop.template" (list $ $name (dict "checksum/config" $checksum)) | nindent 2 }}
      # As process 1, a service would ignore a SIGTERM that came while Python was still starting.
      shareProcessNamespace: true
      {{- if eq $name "transcribe" }}
      terminationGracePeriodSeconds: {{ add $own.stopSeconds 30 }}
      {{- end }}
      containers:
        - name: {{ $name }}
          {{- include "inkloop.container" $component | nindent 10 }}
          command: [inkloop, serve, {{ $name }}]
          ports:
            - containerPort: {{ $port }}
          {{- if eq $name "gateway" }}
          {{- include "inkloop.probes" (printf "httpGet: {path: /healthz, port: %s}" $port) | nindent 10 }}
          {{- else }}
          {{- include "inkloop.probes" (printf "grpc: {port: %s}" $port) | nindent 10 }}
          {{- end }}
          env:
            - {name: INKLOOP_CONFIG, value: /etc/inkloop/config/inkloop.toml}
            - {name: INKLOOP_LOG_LEVEL, value: {{ quote $.Values.monitoring.logLevel }}}
            - {name: OTEL_EXPORTER_OTLP_ENDPOINT, value: {{ quote $.Values.monitoring.otlpEndpoint }}}
          {{- if ne $name "gateway" }}
            {{- include "inkloop.storeEnv" $ | nindent 12 }}
            {{- include "inkloop.secretEnv" (list $ "tokens" "serviceToken" "INKLOOP_SERVICE_TOKEN") | nindent 12 }}
            {{- if eq $name "transcribe" }}
            - {name: INKLOOP_SLOTS, value: {{ quote $own.slots }}}
            - {name: INKLOOP_STOP_SECONDS, value: {{ quote $own.stopSeconds }}}
            {{- else }}
            {{- include "inkloop.secretEnv" (list $ "tokens" "adminToken" "INKLOOP_ADMIN_TOKEN") | nindent 12 }}
            {{- include "inkloop.secretEnv" (list $ "tokens" "operatorToken" "INKLOOP_OPERATOR_TOKEN") | nindent 12 }}
            {{- include "inkloop.secretEnv" (list $ "tokens" "metricsToken" "INKLOOP_METRICS_TOKEN") | nindent 12 }}
            {{- end }}
            {{- if $presets }}
            - {name: INKLOOP_PRESETS_FOLDER, value: /etc/inkloop/presets}
            {{- end }}
          {{- end }}
          {{- if and $.Values.engineSecrets (has $name (list "ingest" "transcribe")) }}
          envFrom:
            {{- range $.Values.engineSecrets }}
            - secretRef: {name: {{ quote . }}}
            {{- end }}
          {{- end }}
          {{- if ne $name "transcribe" }}
          lifecycle:
            preStop: {sleep: {seconds: 3}} # callers learn late that a pod is going
          {{- end }}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: config, mountPath: /etc/inkloop/config}
            {{- if $presets }}
            - {name: presets, mountPath: /etc/inkloop/presets}
            {{- end }}
      volumes:
        - {name: tmp, emptyDir: {}}
        - {name: config, configMap: {name: {{ $.Release.Name }}-config}}
        {{- if $presets }}
        - {name: presets, configMap: {name: {{ $.Release.Name }}-presets}}
        {{- end }}
{{- end }}
