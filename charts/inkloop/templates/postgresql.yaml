{{- if .Values.postgresql.bundled }}
{{- /* Each pod opens up to ten connections, and an upgrade can double the pods. */}}
{{- $pods := add .Values.ingest.replicas .Values.verify.replicas .Values.export.replicas .Values.transcribe.maxReplicas }}
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "inkloop.metadata" (list . "postgresql") | nindent 2 }}
spec:
  serviceName: {{ .Release.Name }}-postgresql
  {{- include "inkloop.claim" .Values.postgresql.storage | nindent 2 }}
  {{- include "inkloop.template" (list . "postgresql" dict) | nindent 2 }}
      containers:
        - name: postgresql
          {{- include "inkloop.container" (list . "postgresql") | nindent 10 }}
          command:
            - sh
            - -ec
            - |
              # Made aside and then renamed, so that a first start that is cut short leaves nothing half made.
              if [ ! -d "$PGDATA" ]; then
                rm -rf /data/new
                printenv PASSWORD >/tmp/password
                initdb --pgdata=/data/new --username=inkloop --pwfile=/tmp/password --auth=scram-sha-256 \
                  --encoding=UTF8 --locale=C.UTF-8
                rm /tmp/password
                echo 'host all all all scram-sha-256' >/data/new/pg_hba.conf
                mv /data/new "$PGDATA"
              fi
              chmod 700 "$PGDATA" # fsGroup can widen it, which PostgreSQL refuses
              # Terse, since an error's details quote the row, and so a page's text.
              exec postgres --listen_addresses='*' --unix_socket_directories= --max_connections={{ mul $pods 20 }} \
                --log_error_verbosity=terse
          env:
            - {name: PGDATA, value: /data/postgresql}
            {{- include "inkloop.secretEnv" (list . "postgresql" "password" "PASSWORD") | nindent 12 }}
          ports:
            - containerPort: {{ include "inkloop.port" "postgresql" }}
          {{- include "inkloop.probes" "exec: {command: [pg_isready, --host=127.0.0.1, --username=inkloop]}" | nindent 10 }}
          lifecycle:
            preStop: {exec: {command: [pg_ctl, stop, --mode=fast, --no-wait]}} # SIGTERM waits for every client
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
{{- end }}
