# Built by `make image`.
image: inkloop:0.1.0
imagePullPolicy: IfNotPresent
imagePullSecrets: []

# The TranscriptionJob definition. Only one release of a cluster can own it.
installCRD: true

tokens:
  # A Secret with adminToken, serviceToken, operatorToken and metricsToken. Empty generates one.
  existingSecret: ""

# Name -> the settings of an [engines.NAME] table.
engines: {}
# Secrets whose keys become environment variables of ingest and transcribe, for the engines' keys.
engineSecrets: []
# Name -> a preset, offered in every workspace.
presets: {}
# Private host names or networks that jobs may read from and export to.
allowedHosts: []

monitoring:
  # A ServiceMonitor and a PrometheusRule, which need the Prometheus Operator's definitions.
  prometheusOperator: false
  dashboard: true
  labels: {}
  logLevel: warning
  # Where OpenTelemetry traces go, over HTTP.
  otlpEndpoint: ""

gateway:
  replicas: 1
  resources:
    requests: {cpu: 50m, memory: 128Mi}

ingest:
  replicas: 1
  resources:
    requests: {cpu: 100m, memory: 512Mi}

transcribe:
  # The operator scales between these.
  minReplicas: 1
  maxReplicas: 10
  # How long demand must stay low before replicas are removed.
  coolDownSeconds: 120
  # Readings at once in each replica. The local engine wants a core for each; a remote one can have many.
  slots: 1
  # Verified pages after which a document trains its own recogniser, in up to 2 GB more memory. 0: only when asked.
  trainAfterPages: 10
  # How long a stopping replica may finish its pages. Longer than an engine's call, so no paid call is thrown away.
  stopSeconds: 330
  resources:
    requests: {cpu: 150m, memory: 512Mi}

verify:
  replicas: 1
  # With room for the process that reads drawn lines. That starts on first use, and is stopped at 1.5 GB.
  resources:
    requests: {cpu: 50m, memory: 512Mi}

export:
  replicas: 1
  resources:
    requests: {cpu: 50m, memory: 192Mi}

operator:
  # Namespace -> the workspace that its jobs use. Empty means the release's namespace and `default`.
  workspaces: {}
  resources:
    requests: {cpu: 50m, memory: 192Mi}

postgresql:
  bundled: true
  # A Secret with `password` for the bundled server, or `url` for another. Empty generates one.
  existingSecret: ""
  image: postgres:17
  storage: {size: 10Gi, className: ""}
  resources:
    requests: {cpu: 100m, memory: 256Mi}

nats:
  bundled: true
  # A Secret with `password` (letters and digits) for the bundled server, or `url` for another. Empty generates one.
  existingSecret: ""
  image: nats:2.11-alpine
  resources:
    requests: {cpu: 20m, memory: 32Mi}

s3:
  # The bundled store is SeaweedFS.
  bundled: true
  # A Secret with accessKey and secretKey. Empty generates one.
  existingSecret: ""
  # The address of a store that is not bundled.
  url: ""
  # Where browsers reach the store. Empty sends files through the gateway.
  publicUrl: ""
  bucket: inkloop
  region: us-east-1
  image: chrislusf/seaweedfs:4.18
  storage: {size: 50Gi, className: ""}
  resources:
    requests: {cpu: 50m, memory: 256Mi}

ingress:
  # Setting a host turns the Ingress on.
  host: ""
  className: ""
  # The host's certificate. Empty means RELEASE-tls.
  tlsSecret: ""
  annotations: {}
  # gRPC has an Ingress and a Service of its own, since controllers choose the protocol for a whole one.
  grpcAnnotations: {}
  grpcServiceAnnotations: {}

networkPolicy:
  enabled: true
  # NetworkPolicy peers that may reach the gateway, beside the release's own pods. Empty admits all.
  gatewayFrom: []

# These apply to every pod.
podAnnotations: {}
nodeSelector: {}
tolerations: []
podSecurityContext:
  runAsNonRoot: true
  # PostgreSQL needs a user that its image knows.
  runAsUser: 999
  runAsGroup: 999
  fsGroup: 999
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
