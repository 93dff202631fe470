{{- $worker := .Values.worker }}
{{- $scaling := $worker.autoscaling }}
{{- $args := list (print "--memory=" $worker.memory) (printf "--grace=%ds" (int $worker.graceSeconds)) }}
{{- $role := dict "root" . "role" "worker" "args" $args "grace" (add $worker.graceSeconds 15) }}
{{- if not $scaling.enabled }}{{ $_ := set $role "replicas" $worker.replicas }}{{ end }}
{{ include "hearth.deployment" $role }}
{{- if $scaling.enabled }}
{{- if gt (int $scaling.minReplicas) (int $scaling.maxReplicas) }}
{{- fail "worker.autoscaling.minReplicas is above worker.autoscaling.maxReplicas" }}
{{- end }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: {{ include "hearth.name" . }}-worker
  labels:
    {{- include "hearth.labels" . | nindent 4 }}
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: {{ include "hearth.name" . }}-worker }
  minReplicas: {{ $scaling.minReplicas }}
  maxReplicas: {{ $scaling.maxReplicas }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: Utilization, averageUtilization: {{ $scaling.cpuPercent }} }
    {{- with $scaling.backlogPerWorker }}
    - type: External
      external:
        metric: { name: hearth_backlog_households }
        target: { type: AverageValue, averageValue: {{ int . | quote }} }
    {{- end }}
{{- end }}
