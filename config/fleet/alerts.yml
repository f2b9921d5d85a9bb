# Prometheus alert rules for camstat.
groups:
  - name: camstat
    rules:
      - alert: CamstatDown
        expr: up{job="camstat"} == 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "camstat at {{ $labels.instance }} does not answer"

      - alert: CamstatCameraOffline
        expr: camstat_camera_online == 0 unless camstat_camera_paused == 1
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.camera }} has lost its camera"

      - alert: CamstatStalled
        expr: increase(camstat_frames_total[5m]) == 0 and camstat_camera_online == 1
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.camera }} has measured no frame for 5 minutes"

      # Every night is dark, so that has an alert of its own.
      - alert: CamstatPictureFault
        expr: camstat_state{kind="fault", state!="dark"} == 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "The picture of {{ $labels.camera }} is {{ $labels.state }}"

      # Black tape looks like night, but outlasts it. Shorten this where there should always be light.
      - alert: CamstatDarkAllDay
        expr: camstat_state{kind="fault", state="dark"} == 1
        for: 20h
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.camera }} has been dark for 20 hours; its lens may be covered"

      - alert: CamstatDroppingFrames
        expr: rate(camstat_dropped_frames_total[10m]) > rate(camstat_frames_total[10m])
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.camera }} drops over half of its frames; lower source.fps or the size"

      # A camera with MQTT turned off has an empty outbox.
      - alert: CamstatBrokerAway
        expr: camstat_broker_connected == 0 and camstat_outbox_messages > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.camera }} cannot reach its broker, and its outbox is filling"

      - alert: CamstatLosingMessages
        expr: increase(camstat_outbox_dropped_messages_total[10m]) > 0
        labels:
          severity: critical
        annotations:
          summary: "The outbox of {{ $labels.camera }} is full, and its oldest messages are lost"
