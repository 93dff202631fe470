# Only store.url has no default. The chart holds no credential: it names Secrets that you create.

image:
  repository: hearth # where you pushed the image built from the Dockerfile
  tag: "" # the chart's appVersion by default
  pullPolicy: IfNotPresent
  pullSecrets: [] # names

store:
  url: "" # s3://bucket/prefix
  endpoint: "" # a URL, if the server is not AWS
  region: ""
  auth: keys # or role, for the service account's own identity
  existingSecret: hearth-s3 # with the keys AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY

redis:
  url: redis://redis:6379 # or rediss:// or redis-sentinel://, with no password in it
  existingSecret: "" # with the password, if there is one
  passwordKey: password
  caSecret: "" # with ca.crt, for a certificate that no public authority signed

logLevel: info

serviceAccount:
  create: true
  name: ""
  annotations: {} # such as eks.amazonaws.com/role-arn

podMonitor:
  enabled: false # needs the Prometheus Operator
  labels: {}

worker:
  replicas: 2 # without autoscaling
  autoscaling:
    enabled: true
    minReplicas: 1 # workers also feed runs, so never 0
    maxReplicas: 10
    cpuPercent: 70
    # Also add a worker for each so many waiting households. This needs an adapter that serves
    # max(hearth_backlog_households) as an external metric.
    backlogPerWorker: 0
  memory: 384MiB # what a worker keeps to: three quarters of its limit
  graceSeconds: 20 # for begun households to finish
  resources:
    requests: { cpu: "1", memory: 512Mi }
    limits: { cpu: "2", memory: 512Mi } # the CPU limit also sets how many households are under way
  # Each role takes these seven.
  extraArgs: []
  extraEnv: []
  podAnnotations: {}
  podLabels: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}

scheduler:
  replicas: 1 # any number gives one run a night
  cron: 30 2 * * *
  zone: UTC
  sources: [] # s3:// prefixes to ingest before each run
  export: "" # an s3:// prefix to export to after each run
  exportFormat: parquet
  keepDays: 30 # of run records
  webhookSecret: "" # with the keys url and secret, to post alerts
  scratchSize: 10Gi # ingest sorts large drops on disk
  resources:
    requests: { cpu: 100m, memory: 512Mi }
    limits: { cpu: "2", memory: 1Gi }

monitor:
  enabled: true
  existingSecret: hearth-monitor # with the password of the web pages
  passwordKey: password
  readOnly: false
  service:
    type: ClusterIP
    port: 80
  ingress:
    enabled: false
    className: ""
    annotations: {}
    host: ""
    tlsSecret: "" # leave it out only if TLS ends before the ingress
  resources:
    requests: { cpu: 100m, memory: 256Mi }
    limits: { cpu: "2", memory: 1Gi }
