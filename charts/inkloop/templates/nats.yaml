{{- if .Values.nats.bundled }}
{{- $port := include "inkloop.port" "nats" }}
# NATS only wakes workers, and the services make its stream again, so it needs no lasting volume.
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "inkloop.metadata" (list . "nats") | nindent 2 }}
spec:
  replicas: 1
  strategy: {type: Recreate}
  {{- include "inkloop.template" (list . "nats" dict) | nindent 2 }}
      containers:
        - name: nats
          {{- include "inkloop.container" (list . "nats") | nindent 10 }}
          command:
            - sh
            - -ec
            - |
              # In a file, since the node's process list shows arguments.
              echo "authorization {user: inkloop, password: '$PASSWORD'}" >/tmp/nats.conf
              exec nats-server --config /tmp/nats.conf --port {{ $port }} --jetstream --store_dir /tmp
          env:
            {{- include "inkloop.secretEnv" (list . "nats" "password" "PASSWORD") | nindent 12 }}
          ports:
            - containerPort: {{ $port }}
          {{- include "inkloop.probes" (printf "tcpSocket: {port: %s}" $port) | nindent 10 }}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
{{- end }}
