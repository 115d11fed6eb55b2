# Takes one generated page through every service and server, as a client would.
apiVersion: v1
kind: Pod
metadata:
  name: {{ .Release.Name }}-test
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "inkloop.selector" (list . "test") | nindent 4 }}
  annotations:
    helm.sh/hook: test
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  {{- include "inkloop.pod" (list . "test") | nindent 2 }}
  restartPolicy: Never
  containers:
    - name: test
      {{- include "inkloop.container" (list . "gateway") | nindent 6 }}
      command:
        - sh
        - -ec
        - |
          python -c 'from inkloop.sample import PAGES, draw_page; draw_page(PAGES[0], 0).save("/tmp/page.jpg")'
          for _ in $(seq 15); do inkloop list >/dev/null && break; sleep 2; done # the gateway may still be connecting
          document=$(inkloop add /tmp/page.jpg --title 'helm test' --engine local)
          trap 'inkloop delete --forever "$document"' EXIT
          inkloop status "$document" --wait
          inkloop export "$document" -o /tmp/page.txt
          grep -i lamp /tmp/page.txt
      env:
        - name: INKLOOP_SERVER
          value: http://{{ include "inkloop.address" (list . "gateway") }}
        {{- include "inkloop.secretEnv" (list . "tokens" "adminToken" "INKLOOP_TOKEN") | nindent 8 }}
      volumeMounts:
        - {name: tmp, mountPath: /tmp}
  volumes:
    - {name: tmp, emptyDir: {}}
