{{- $ours := printf "namespace=%q, job=\"%s-gateway\"" .Release.Namespace .Release.Name }}
{{- $volumes := printf "namespace=%q, persistentvolumeclaim=~\"data-%s-.*\"" .Release.Namespace .Release.Name -}}
groups:
  - name: inkloop
    rules:
      - alert: InkloopQueueStalled
        expr: max by (queue) (inkloop_queue_stalled_seconds{ {{- $ours -}} }) > 300
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Work in the {{ "{{ $labels.queue }}" }} queue is due, and no worker takes it.
          description: Look at that service's pods, the operator and inkloop_engine_held, or run `inkloop doctor`.
      - alert: InkloopStorageFilling
        expr: >-
          kubelet_volume_stats_available_bytes{ {{- $volumes -}} } / kubelet_volume_stats_capacity_bytes < 0.1
          or predict_linear(kubelet_volume_stats_available_bytes{ {{- $volumes -}} }[6h], 24 * 3600) < 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: The volume {{ "{{ $labels.persistentvolumeclaim }}" }} is nearly full, or will be within a day.
          description: Enlarge its claim. While it is full, work waits and confirmations are refused.
      - alert: InkloopFailuresRising
        expr: >-
          sum(max by (reason) (increase(inkloop_failures_total{ {{- $ours -}} }[15m]))) > 10 and
          sum(max by (reason) (increase(inkloop_failures_total{ {{- $ours -}} }[15m])))
          > 2 * (sum(max by (reason) (increase(inkloop_failures_total{ {{- $ours -}} }[6h] offset 15m))) / 24 or vector(0))
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Failures are more than twice as frequent as in the six hours before.
          description: The dashboard shows their reasons, and `inkloop status` the pages.
      - alert: InkloopUnreachable
        expr: max(up{ {{- $ours -}} }) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: inkloop gives no metrics, so the gateway, verify or the database is down.
