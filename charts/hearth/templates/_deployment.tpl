{{/*
One role's Deployment. Takes a dict: root, role, args, and perhaps replicas (left out for an
autoscaler to own), env (as YAML), port (of web pages) and grace (in seconds).
*/}}
{{- define "hearth.deployment" -}}
{{- $all := .root.Values -}}
{{- $own := index $all .role -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "hearth.name" .root }}-{{ .role }}
  labels:
    {{- include "hearth.labels" .root | nindent 4 }}
    app.kubernetes.io/component: {{ .role }}
spec:
  {{- if hasKey . "replicas" }}
  replicas: {{ .replicas }}
  {{- end }}
  selector:
    matchLabels:
      {{- include "hearth.selector" .root | nindent 6 }}
      app.kubernetes.io/component: {{ .role }}
  template:
    metadata:
      labels:
        {{- include "hearth.labels" .root | nindent 8 }}
        app.kubernetes.io/component: {{ .role }}
        {{- with $own.podLabels }}{{ toYaml . | nindent 8 }}{{ end }}
      {{- with $own.podAnnotations }}
      annotations: {{ toJson . }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "hearth.serviceAccount" .root | quote }}
      automountServiceAccountToken: false
      # A Service named hearth-... would otherwise set variables that read as hearth's flags.
      enableServiceLinks: false
      terminationGracePeriodSeconds: {{ .grace | default 30 }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: { type: RuntimeDefault }
      {{- with $all.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      {{- with pick $own "nodeSelector" "tolerations" "affinity" }}{{ toYaml . | nindent 6 }}{{ end }}
      containers:
        - name: {{ .role }}
          image: {{ printf "%s:%s" $all.image.repository ($all.image.tag | default .root.Chart.AppVersion) | quote }}
          imagePullPolicy: {{ $all.image.pullPolicy }}
          args:
            {{- concat (list .role "--metrics-listen=:9090") .args ($own.extraArgs | default list) | toYaml | nindent 12 }}
          env:
            {{- include "hearth.env" .root | nindent 12 }}
            {{- with .env }}{{ nindent 12 . }}{{ end }}
            {{- with $own.extraEnv }}{{ toYaml . | nindent 12 }}{{ end }}
          ports:
            - { name: metrics, containerPort: 9090 }
            {{- with .port }}
            - { name: http, containerPort: {{ . }} }
            {{- end }}
          startupProbe:
            httpGet: { path: /healthz, port: metrics }
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: { path: /healthz, port: metrics }
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: metrics }
            timeoutSeconds: 5
          resources: {{ toJson $own.resources }}
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: scratch, mountPath: /scratch }
            {{- if $all.redis.caSecret }}
            - { name: redis-ca, mountPath: /redis-ca, readOnly: true }
            {{- end }}
      volumes:
        - name: scratch
          emptyDir: { sizeLimit: {{ $own.scratchSize | default "1Gi" | quote }} }
        {{- with $all.redis.caSecret }}
        - name: redis-ca
          secret:
            secretName: {{ quote . }}
            items: [{ key: ca.crt, path: ca.crt }]
        {{- end }}
{{- end -}}
