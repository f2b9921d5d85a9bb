# For `promtool test rules`: each trouble raises its own alert and no other.
rule_files:
  - ../../config/fleet/alerts.yml

tests:
  - interval: 1m
    input_series:
      - { series: 'up{job="camstat", instance="gone"}', values: 0x30 }
      - { series: 'up{job="other", instance="unrelated"}', values: 0x30 }

      - { series: 'camstat_camera_online{camera="unplugged"}', values: 0x30 }
      - { series: 'camstat_frames_total{camera="unplugged"}', values: 500x30 }

      - { series: 'camstat_camera_online{camera="paused"}', values: 0x30 }
      - { series: 'camstat_camera_paused{camera="paused"}', values: 1x30 }
      - { series: 'camstat_camera_online{camera="hung"}', values: 1x30 }
      - { series: 'camstat_frames_total{camera="hung"}', values: 500x30 }

      - { series: 'camstat_state{camera="taped", kind="fault", state="covered"}', values: 1x30 }

      - { series: 'camstat_frames_total{camera="slow"}', values: 0+600x30 }
      - { series: 'camstat_dropped_frames_total{camera="slow"}', values: 0+1200x30 }

      - { series: 'camstat_broker_connected{camera="cut"}', values: 0x30 }
      - { series: 'camstat_outbox_messages{camera="cut"}', values: 1+60x30 }
      - { series: 'camstat_outbox_dropped_messages_total{camera="full"}', values: 0+60x30 }

      # At night, with a rule on, a few drops, and no MQTT.
      - { series: 'up{job="camstat", instance="well"}', values: 1x30 }
      - { series: 'camstat_camera_online{camera="well"}', values: 1x30 }
      - { series: 'camstat_frames_total{camera="well"}', values: 0+1800x30 }
      - { series: 'camstat_dropped_frames_total{camera="well"}', values: 0+20x30 }
      - { series: 'camstat_state{camera="well", kind="fault", state="dark"}', values: 1x30 }
      - { series: 'camstat_state{camera="well", kind="rule", state="bay_full"}', values: 1x30 }
      - { series: 'camstat_broker_connected{camera="well"}', values: 0x30 }
      - { series: 'camstat_outbox_messages{camera="well"}', values: 0x30 }
      - { series: 'camstat_outbox_dropped_messages_total{camera="well"}', values: 0x30 }

    promql_expr_test:
      - expr: count by (alertname, camera, instance) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples:
          - { value: 1, labels: '{alertname="CamstatDown", instance="gone"}' }
          - { value: 1, labels: '{alertname="CamstatCameraOffline", camera="unplugged"}' }
          - { value: 1, labels: '{alertname="CamstatStalled", camera="hung"}' }
          - { value: 1, labels: '{alertname="CamstatPictureFault", camera="taped"}' }
          - { value: 1, labels: '{alertname="CamstatDroppingFrames", camera="slow"}' }
          - { value: 1, labels: '{alertname="CamstatBrokerAway", camera="cut"}' }
          - { value: 1, labels: '{alertname="CamstatLosingMessages", camera="full"}' }

  - interval: 1m
    input_series:
      - { series: 'camstat_state{camera="taped", kind="fault", state="dark"}', values: 1x1260 }
      - { series: 'camstat_state{camera="winter", kind="fault", state="dark"}', values: 0x180 1x1080 }

    promql_expr_test:
      - expr: count by (alertname, camera) (ALERTS{alertstate="firing"})
        eval_time: 21h
        exp_samples:
          - { value: 1, labels: '{alertname="CamstatDarkAllDay", camera="taped"}' }
