{{- if .Values.s3.bundled }}
{{- if .Values.s3.publicUrl }}
{{- /* SeaweedFS 4.18 obeys an unsigned x-amz-copy-source, so an upload's URL could copy any object. The gateway drops it. */}}
{{- fail "s3.publicUrl is for a store of your own. Clients reach the bundled one only through the gateway." }}
{{- end }}
{{- $port := include "inkloop.port" "s3" }}
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "inkloop.metadata" (list . "s3") | nindent 2 }}
spec:
  serviceName: {{ .Release.Name }}-s3
  {{- include "inkloop.claim" .Values.s3.storage | nindent 2 }}
  {{- include "inkloop.template" (list . "s3" dict) | nindent 2 }}
      terminationGracePeriodSeconds: 45 # it takes half a minute to stop
      # SeaweedFS's gRPC ports, one of which manages its keys, ask for no credentials and cannot be turned off.
      # So they are made to ask for a certificate whose key never leaves the pod.
      initContainers:
        - name: certificate
          {{- include "inkloop.container" (list . "gateway") | nindent 10 }}
          command:
            - sh
            - -c
            - >-
              openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=seaweedfs
              -addext subjectAltName=IP:127.0.0.1,DNS:localhost -days 36500 -keyout /tmp/grpc.key -out /tmp/grpc.crt
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      containers:
        - name: seaweedfs
          {{- include "inkloop.container" (list . "s3") | nindent 10 }}
          workingDir: /data
          command:
            - weed
            - -logtostderr
            - server
            - -dir=/data
            # Master, volume and filer serve only this pod. A mesh or a forwarded port reaches loopback too.
            - -disableHttp
            - -ip=127.0.0.1
            - -ip.bind=127.0.0.1
            - -master.peers=none
            - -master.telemetry=false
            - -master.volumeSizeLimitMB=256
            - -volume.max=0 # as many as the disk holds
            - -volume.preStopSeconds=0
            - -s3
            - -s3.ip.bind=0.0.0.0
            - -s3.port={{ $port }}
            - -s3.port.iceberg=0
          env:
            {{- include "inkloop.secretEnv" (list . "s3" "accessKey" "AWS_ACCESS_KEY_ID") | nindent 12 }}
            {{- include "inkloop.secretEnv" (list . "s3" "secretKey" "AWS_SECRET_ACCESS_KEY") | nindent 12 }}
            - {name: WEED_GRPC_CA, value: /tmp/grpc.crt}
            {{- range list "S3" "MASTER" "VOLUME" "FILER" "CLIENT" }}
            - {name: WEED_GRPC_{{ . }}_CERT, value: /tmp/grpc.crt}
            - {name: WEED_GRPC_{{ . }}_KEY, value: /tmp/grpc.key}
            {{- end }}
            {{- range list "WEED_JWT_SIGNING_KEY" "WEED_JWT_SIGNING_READ_KEY" }}
            {{- include "inkloop.secretEnv" (list $ "s3" "secretKey" .) | nindent 12 }}
            {{- end }}
            - {name: WEED_MASTER_VOLUME_GROWTH_COPY_1, value: "1"} # or a bucket takes seven volumes at a time
          ports:
            - containerPort: {{ $port }}
          {{- include "inkloop.probes" (printf "httpGet: {path: /status, port: %s}" $port) | nindent 10 }}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
{{- end }}
