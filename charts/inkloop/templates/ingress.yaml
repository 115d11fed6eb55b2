{{- with .Values.ingress }}
{{- if .host }}
{{- $ingress := . }}
{{- $port := include "inkloop.port" "gateway" }}
{{- /* Both share a host, since the `inkloop` command sends its calls and its files to one address. */}}
{{- $grpcPaths := list
  "/inkloop.v1.AccountService" "/inkloop.v1.IngestService" "/inkloop.v1.VerifyService" "/inkloop.v1.ExportService"
  "/inkloop.v1.LexiconService" "/inkloop.v1.ReviewService" "/inkloop.v1.PresetService"
  "/inkloop.v1.BenchmarkService" "/grpc.health.v1.Health"
  "/grpc.reflection.v1.ServerReflection" "/grpc.reflection.v1alpha.ServerReflection"
}}
{{- range $name, $paths := dict "gateway" (list "/") "gateway-grpc" $grpcPaths }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "inkloop.metadata" (list $ $name) | nindent 2 }}
  annotations: {{ ternary $ingress.annotations $ingress.grpcAnnotations (eq $name "gateway") | toJson }}
spec:
  {{- with $ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  tls:
    - hosts: [{{ quote $ingress.host }}]
      secretName: {{ $ingress.tlsSecret | default (printf "%s-tls" $.Release.Name) | quote }}
  rules:
    - host: {{ quote $ingress.host }}
      http:
        paths:
          {{- range $paths }}
          - path: {{ . }}
            pathType: Prefix
            backend:
              service: {name: {{ $.Release.Name }}-{{ $name }}, port: {number: {{ $port }}}}
          {{- end }}
{{- end }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "inkloop.metadata" (list $ "gateway-grpc") | nindent 2 }}
  annotations: {{ toJson .grpcServiceAnnotations }}
spec:
  selector:
    {{- include "inkloop.selector" (list $ "gateway") | nindent 4 }}
  ports:
    - {port: {{ $port }}, appProtocol: kubernetes.io/h2c}
{{- end }}
{{- end }}
