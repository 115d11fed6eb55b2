{{- if gt (int .Values.transcribe.minReplicas) (int .Values.transcribe.maxReplicas) }}
{{- fail "transcribe.minReplicas is above transcribe.maxReplicas." }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "inkloop.metadata" (list . "operator") | nindent 2 }}
spec:
  # There is no leader election, so two must never run at once.
  replicas: 1
  strategy: {type: Recreate}
  {{- include "inkloop.template" (list . "operator" dict) | nindent 2 }}
      serviceAccountName: {{ .Release.Name }}-operator
      containers:
        - name: operator
          {{- include "inkloop.container" (list . "operator") | nindent 10 }}
          command: [inkloop-operator]
          {{- include "inkloop.probes" "httpGet: {path: /healthz, port: 8080}" | nindent 10 }}
          env:
            - name: INKLOOP_SERVER
              value: http://{{ include "inkloop.address" (list . "gateway") }}
            {{- include "inkloop.secretEnv" (list . "tokens" "operatorToken" "INKLOOP_TOKEN") | nindent 12 }}
            {{- range $name, $value := dict
              "WORKSPACES" (include "inkloop.workspaces" .)
              "NAMESPACE" .Release.Namespace
              "DEPLOYMENT" (printf "%s-transcribe" .Release.Name)
              "MIN_REPLICAS" .Values.transcribe.minReplicas
              "MAX_REPLICAS" .Values.transcribe.maxReplicas
              "SLOTS" .Values.transcribe.slots
              "COOL_DOWN_SECONDS" .Values.transcribe.coolDownSeconds
              "PUBLIC_URL" (include "inkloop.publicUrl" .)
              "ALLOWED_HOSTS" (toJson .Values.allowedHosts)
              "HEALTH_PORT" 8080
            }}
            - {name: INKLOOP_OPERATOR_{{ $name }}, value: {{ quote $value }}}
            {{- end }}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
