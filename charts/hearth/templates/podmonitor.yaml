{{- if .Values.podMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ include "hearth.name" . }}
  labels:
    {{- include "hearth.labels" . | nindent 4 }}
    {{- with .Values.podMonitor.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  selector:
    matchLabels:
      {{- include "hearth.selector" . | nindent 6 }}
  podMetricsEndpoints:
    - port: metrics
{{- end }}
