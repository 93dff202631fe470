{{- $own := .Values.monitor }}
{{- if $own.enabled }}
{{- $name := print (include "hearth.name" .) "-monitor" }}
{{- $args := list "--listen=:8080" }}
{{- if $own.readOnly }}{{ $args = append $args "--read-only" }}{{ end }}
{{- $env := include "hearth.fromSecret" (list "HEARTH_PASSWORD" $own.existingSecret $own.passwordKey) }}
{{ include "hearth.deployment" (dict "root" . "role" "monitor" "replicas" 1 "args" $args "env" $env "port" 8080) }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  labels:
    {{- include "hearth.labels" . | nindent 4 }}
spec:
  type: {{ $own.service.type }}
  selector:
    {{- include "hearth.selector" . | nindent 4 }}
    app.kubernetes.io/component: monitor
  ports:
    - { name: http, port: {{ $own.service.port }}, targetPort: http }
{{- if $own.ingress.enabled }}
{{- with $own.ingress }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: {{ $name }}
  labels:
    {{- include "hearth.labels" $ | nindent 4 }}
  annotations: {{ toJson .annotations }}
spec:
  {{- with .className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- if .tlsSecret }}
  tls:
    - { hosts: [{{ quote .host }}], secretName: {{ quote .tlsSecret }} }
  {{- end }}
  rules:
    - host: {{ quote .host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: { name: {{ $name }}, port: { name: http } }
{{- end }}
{{- end }}
{{- end }}
