image:
  repository: registry.example/hearth
  tag: "1.0"
  pullSecrets: [registry]
store:
  url: s3://hearth/most
  region: us-east-1
redis:
  url: rediss://redis:6380
  existingSecret: redis
  caSecret: redis-ca
logLevel: debug
serviceAccount:
  annotations: { example.com/role: hearth }
podMonitor:
  enabled: true
  labels: { release: prometheus }
worker:
  autoscaling: { backlogPerWorker: 50000 }
  extraArgs: [--concurrency=16]
  extraEnv: [{ name: GOMAXPROCS, value: "2" }]
  podAnnotations: { example.com/team: homes }
  podLabels: { team: homes }
  nodeSelector: { pool: batch }
  tolerations: [{ key: batch, operator: Exists }]
scheduler:
  replicas: 2
  cron: "* * * * *"
  zone: Europe/London
  sources: [s3://hearth/drops]
  export: s3://hearth/tables
  exportFormat: csv
  webhookSecret: webhook
monitor:
  readOnly: true
  ingress: { enabled: true, className: nginx, host: hearth.example, tlsSecret: hearth-tls }
