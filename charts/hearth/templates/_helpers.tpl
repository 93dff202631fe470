{{/* Short enough for a role's name to follow it within 63 characters. */}}
{{- define "hearth.name" -}}
{{- ternary .Release.Name (printf "%s-hearth" .Release.Name) (contains "hearth" .Release.Name) | trunc 53 | trimSuffix "-" -}}
{{- end -}}

{{- define "hearth.selector" -}}
app.kubernetes.io/name: hearth
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "hearth.labels" -}}
{{ include "hearth.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" }}
{{- end -}}

{{- define "hearth.serviceAccount" -}}
{{- .Values.serviceAccount.name | default (ternary (include "hearth.name" .) "default" .Values.serviceAccount.create) -}}
{{- end -}}

{{/* Takes a list: the variable, the Secret and its key. */}}
{{- define "hearth.fromSecret" -}}
- name: {{ index . 0 }}
  valueFrom:
    secretKeyRef: { name: {{ index . 1 | quote }}, key: {{ index . 2 | quote }} }
{{- end -}}

{{/* The store and the queue are in the environment, so that `kubectl exec ... hearth runs` finds them. */}}
{{- define "hearth.env" -}}
- { name: HEARTH_STORE, value: {{ required "set store.url, such as --set store.url=s3://my-bucket/hearth" .Values.store.url | quote }} }
- { name: HEARTH_S3_AUTH, value: {{ .Values.store.auth }} }
- { name: HEARTH_REDIS, value: {{ .Values.redis.url | quote }} }
- { name: HEARTH_LOG_LEVEL, value: {{ .Values.logLevel }} }
- { name: TMPDIR, value: /scratch }
{{- with .Values.store.endpoint }}
- { name: HEARTH_S3_ENDPOINT, value: {{ quote . }} }
{{- end }}
{{- with .Values.store.region }}
- { name: AWS_REGION, value: {{ quote . }} }
{{- end }}
{{- if eq .Values.store.auth "keys" }}
{{ include "hearth.fromSecret" (list "AWS_ACCESS_KEY_ID" .Values.store.existingSecret "AWS_ACCESS_KEY_ID") }}
{{ include "hearth.fromSecret" (list "AWS_SECRET_ACCESS_KEY" .Values.store.existingSecret "AWS_SECRET_ACCESS_KEY") }}
{{- end }}
{{- with .Values.redis.existingSecret }}
{{ include "hearth.fromSecret" (list "HEARTH_REDIS_PASSWORD" . $.Values.redis.passwordKey) }}
{{- end }}
{{- if .Values.redis.caSecret }}
- { name: HEARTH_REDIS_CA, value: /redis-ca/ca.crt }
{{- end }}
{{- end -}}
