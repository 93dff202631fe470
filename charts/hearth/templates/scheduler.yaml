{{- $own := .Values.scheduler }}
{{- $args := list (print "--cron=" $own.cron) (print "--cron-zone=" $own.zone) (print "--keep-days=" (int $own.keepDays)) }}
{{- range $own.sources }}{{ $args = append $args (print "--source=" .) }}{{ end }}
{{- with $own.export }}{{ $args = concat $args (list (print "--export=" .) (print "--export-format=" $own.exportFormat)) }}{{ end }}
{{- $env := list }}
{{- with $own.webhookSecret }}
{{- $env = append $env (include "hearth.fromSecret" (list "HEARTH_WEBHOOK" . "url")) }}
{{- $env = append $env (include "hearth.fromSecret" (list "HEARTH_WEBHOOK_SECRET" . "secret")) }}
{{- end }}
{{ include "hearth.deployment" (dict "root" . "role" "scheduler" "replicas" $own.replicas "args" $args "env" (join "\n" $env)) }}
