# Prometheus: scrapes each camera and evaluates alerts.yml. The rules and the dashboard rely on the
# job's name.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: camstat
    basic_auth:
      username: prometheus
      password_file: metrics.pass # the same text as each camera's http.metrics_password_file
    static_configs:
      - targets: ["porch.example:9464", "yard.example:9464"]
