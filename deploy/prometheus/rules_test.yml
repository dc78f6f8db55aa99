# promtool test rules deploy/prometheus/rules_test.yml
# Each case lists every alert that fires, so it also shows that no other does.
rule_files: [rules.yml]
evaluation_interval: 15s

tests:
  - name: A sound rig at rest is quiet, though it faces sun and shadow and has no estimate
    interval: 1m
    input_series:
      - series: 'up{job="ommatid", instance="oak"}'
        values: 1x20
      - series: 'ommatid_info{job="ommatid", instance="oak", mode="rig"}'
        values: 1x20
      - series: 'ommatid_sampler_realtime{job="ommatid", instance="oak"}'
        values: 1x20
      - series: 'ommatid_sampler_restarts_total{job="ommatid", instance="oak"}'
        values: 0x20
      - series: 'ommatid_frame_rate_hertz{job="ommatid", instance="oak"}'
        values: 1000x20
      - series: 'ommatid_frame_age_seconds{job="ommatid", instance="oak"}'
        values: 0.02x20
      - series: 'ommatid_frames_total{job="ommatid", instance="oak"}'
        values: 0+60000x20
      - series: 'ommatid_frames_lost_total{job="ommatid", instance="oak", cause="missed_tick"}'
        values: 0+6x20
      - series: 'ommatid_sample_lateness_seconds_bucket{job="ommatid", instance="oak", le="5e-05"}'
        values: 0+59900x20
      - series: 'ommatid_sample_lateness_seconds_bucket{job="ommatid", instance="oak", le="0.0005"}'
        values: 0+60000x20
      - series: 'ommatid_sample_lateness_seconds_bucket{job="ommatid", instance="oak", le="+Inf"}'
        values: 0+60000x20
      - series: 'ommatid_estimate_latency_seconds_bucket{job="ommatid", instance="oak", le="0.001"}'
        values: 0+59900x20
      - series: 'ommatid_estimate_latency_seconds_bucket{job="ommatid", instance="oak", le="0.02"}'
        values: 0+60000x20
      - series: 'ommatid_estimate_latency_seconds_bucket{job="ommatid", instance="oak", le="+Inf"}'
        values: 0+60000x20
      - series: 'ommatid_chip_faulty_frames_total{job="ommatid", instance="oak", chip="adc3", fault="corrupt"}'
        values: 0+1x20
      - series: 'ommatid_recording_state{job="ommatid", instance="oak", state="idle"}'
        values: 1x20
      - series: 'ommatid_recording_state{job="ommatid", instance="oak", state="stalled"}'
        values: 0x20
      - series: 'ommatid_recording_disk_low{job="ommatid", instance="oak"}'
        values: 0x20
      - series: 'ommatid_recording_disk_left_seconds{job="ommatid", instance="oak"}'
        values: 90000x20
      - series: 'ommatid_gyro_speed_degrees_per_second_bucket{job="ommatid", instance="oak", axis="yaw", le="5"}'
        values: 0+60000x20
      - series: 'ommatid_gyro_speed_degrees_per_second_count{job="ommatid", instance="oak", axis="yaw"}'
        values: 0+60000x20
      - series: 'ommatid_photodiode_snr_ratio{job="ommatid", instance="oak", pixel="pd00"}'
        values: 3x20
      - series: 'ommatid_photodiode_snr_ratio{job="ommatid", instance="oak", pixel="pd01"}'
        values: 400x20
      - series: 'ommatid_photodiode_snr_ratio{job="ommatid", instance="oak", pixel="pd02"}'
        values: 500x20
      - series: 'ommatid_channel_clipped_frames_total{job="ommatid", instance="oak", channel="pd01"}'
        values: 0+30000x20
      - series: 'ommatid_estimate_scored_frames_total{job="ommatid", instance="oak", estimator="field", axis="yaw"}'
        values: 0x20
    promql_expr_test:
      - expr: count by (alertname, instance, chip, pixel) (ALERTS{alertstate="firing"})
        eval_time: 15m
        exp_samples: []
      - expr: round(instance:ommatid_turning:ratio_rate5m, 0.001)
        eval_time: 10m
        exp_samples:
          - {labels: '{job="ommatid", instance="oak"}', value: 0}

  - name: The same light and no estimate are trouble on a walk
    interval: 1m
    input_series:
      - series: 'ommatid_frames_total{job="ommatid", instance="oak"}'
        values: 0+60000x20
      - series: 'ommatid_gyro_speed_degrees_per_second_bucket{job="ommatid", instance="oak", axis="yaw", le="5"}'
        values: 0+6000x20
      - series: 'ommatid_gyro_speed_degrees_per_second_count{job="ommatid", instance="oak", axis="yaw"}'
        values: 0+60000x20
      - series: 'ommatid_photodiode_snr_ratio{job="ommatid", instance="oak", pixel="pd00"}'
        values: 3x20
      - series: 'ommatid_photodiode_snr_ratio{job="ommatid", instance="oak", pixel="pd01"}'
        values: 400x20
      - series: 'ommatid_photodiode_snr_ratio{job="ommatid", instance="oak", pixel="pd02"}'
        values: 500x20
      - series: 'ommatid_channel_clipped_frames_total{job="ommatid", instance="oak", channel="pd01"}'
        values: 0+30000x20
      - series: 'ommatid_estimate_scored_frames_total{job="ommatid", instance="oak", estimator="field", axis="yaw"}'
        values: 0x20
    promql_expr_test:
      - expr: count by (alertname, instance, chip, pixel) (ALERTS{alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="OmmatidClipping", instance="oak"}', value: 1}
          - {labels: '{alertname="OmmatidPixelWeak", instance="oak", pixel="pd00"}', value: 1}
          - {labels: '{alertname="OmmatidEstimateMissing", instance="oak"}', value: 1}

  - name: A good walk is quiet
    interval: 1m
    input_series:
      - series: 'ommatid_frames_total{job="ommatid", instance="oak"}'
        values: 0+60000x20
      - series: 'ommatid_gyro_speed_degrees_per_second_bucket{job="ommatid", instance="oak", axis="yaw", le="5"}'
        values: 0+6000x20
      - series: 'ommatid_gyro_speed_degrees_per_second_count{job="ommatid", instance="oak", axis="yaw"}'
        values: 0+60000x20
      - series: 'ommatid_photodiode_snr_ratio{job="ommatid", instance="oak", pixel="pd00"}'
        values: 200x20
      - series: 'ommatid_photodiode_snr_ratio{job="ommatid", instance="oak", pixel="pd01"}'
        values: 400x20
      - series: 'ommatid_photodiode_snr_ratio{job="ommatid", instance="oak", pixel="pd02"}'
        values: 500x20
      - series: 'ommatid_channel_clipped_frames_total{job="ommatid", instance="oak", channel="pd01"}'
        values: 0+600x20
      - series: 'ommatid_estimate_scored_frames_total{job="ommatid", instance="oak", estimator="field", axis="yaw"}'
        values: 0+54000x20
      - series: 'ommatid_estimate_squared_error_total{job="ommatid", instance="oak", estimator="field", axis="yaw"}'
        values: 0+486000x20
      - series: 'ommatid_estimate_skill_ratio{job="ommatid", instance="oak", estimator="field", axis="yaw"}'
        values: 300x20
      - series: 'ommatid_estimate_skill_ratio{job="ommatid", instance="oak", estimator="correlator", axis="yaw"}'
        values: 1.1x20
    promql_expr_test:
      - expr: count by (alertname, instance, chip, pixel) (ALERTS{alertstate="firing"})
        eval_time: 15m
        exp_samples: []
      - expr: round(instance:ommatid_turning:ratio_rate5m, 0.001)
        eval_time: 10m
        exp_samples:
          - {labels: '{job="ommatid", instance="oak"}', value: 0.9}
      - expr: round(instance_estimator_axis:ommatid_estimate_error_degrees_per_second:rms_rate5m, 0.001)
        eval_time: 10m
        exp_samples:
          - {labels: '{job="ommatid", instance="oak", estimator="field", axis="yaw"}', value: 3}

  - name: A reversed gyro alerts until the rig is put down
    interval: 1m
    input_series:
      - series: 'ommatid_estimate_skill_ratio{job="ommatid", instance="oak", estimator="field", axis="yaw"}'
        values: 0.25x9 stale
    promql_expr_test:
      - expr: count by (alertname, instance, chip, pixel) (ALERTS{alertstate="firing"})
        eval_time: 9m
        exp_samples:
          - {labels: '{alertname="OmmatidEstimatePoor", instance="oak"}', value: 1}
      - expr: count by (alertname, instance, chip, pixel) (ALERTS{alertstate="firing"})
        eval_time: 11m
        exp_samples: []

  - name: Loss is summed over its causes, for each rig apart
    interval: 1m
    input_series:
      - series: 'ommatid_frames_total{job="ommatid", instance="oak"}'
        values: 0+57000x20
      - series: 'ommatid_frames_lost_total{job="ommatid", instance="oak", cause="missed_tick"}'
        values: 0+2400x20
      - series: 'ommatid_frames_lost_total{job="ommatid", instance="oak", cause="overrun"}'
        values: 0+600x20
      - series: 'ommatid_frames_total{job="ommatid", instance="elm"}'
        values: 0+60000x20
      - series: 'ommatid_frames_lost_total{job="ommatid", instance="elm", cause="missed_tick"}'
        values: 0x20
    promql_expr_test:
      - expr: count by (alertname, instance, chip, pixel) (ALERTS{alertstate="firing"})
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="OmmatidLosingFrames", instance="oak"}', value: 1}
      - expr: round(instance:ommatid_frames_lost:ratio_rate5m{instance="oak"}, 0.001)
        eval_time: 10m
        exp_samples:
          - {labels: '{job="ommatid", instance="oak"}', value: 0.05}

  - name: A busy board without real-time priority is late and slow, and a demo needs no priority
    interval: 1m
    input_series:
      - series: 'ommatid_info{job="ommatid", instance="oak", mode="rig"}'
        values: 1x20
      - series: 'ommatid_sampler_realtime{job="ommatid", instance="oak"}'
        values: 0x20
      - series: 'ommatid_frame_rate_hertz{job="ommatid", instance="oak"}'
        values: 1000x20
      - series: 'ommatid_sample_lateness_seconds_bucket{job="ommatid", instance="oak", le="5e-05"}'
        values: 0+50000x20
      - series: 'ommatid_sample_lateness_seconds_bucket{job="ommatid", instance="oak", le="0.0005"}'
        values: 0+60000x20
      - series: 'ommatid_sample_lateness_seconds_bucket{job="ommatid", instance="oak", le="+Inf"}'
        values: 0+60000x20
      - series: 'ommatid_estimate_latency_seconds_bucket{job="ommatid", instance="oak", le="0.001"}'
        values: 0+50000x20
      - series: 'ommatid_estimate_latency_seconds_bucket{job="ommatid", instance="oak", le="0.02"}'
        values: 0+60000x20
      - series: 'ommatid_estimate_latency_seconds_bucket{job="ommatid", instance="oak", le="+Inf"}'
        values: 0+60000x20
      - series: 'ommatid_info{job="ommatid", instance="elm", mode="demo"}'
        values: 1x20
      - series: 'ommatid_sampler_realtime{job="ommatid", instance="elm"}'
        values: 0x20
    promql_expr_test:
      - expr: count by (alertname, instance, chip, pixel) (ALERTS{alertstate="firing"})
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="OmmatidNotRealTime", instance="oak"}', value: 1}
          - {labels: '{alertname="OmmatidSamplingLate", instance="oak"}', value: 1}
          - {labels: '{alertname="OmmatidEstimateSlow", instance="oak"}', value: 1}

  - name: A sampler dies, and a restart of the daemon is no second death
    interval: 1m
    input_series:
      - series: 'ommatid_sampler_restarts_total{job="ommatid", instance="oak"}'
        values: 0x4 1x9 0x5
      - series: 'ommatid_frame_age_seconds{job="ommatid", instance="oak"}'
        values: 0x4 30 90 0x13
    promql_expr_test:
      - expr: count by (alertname, instance, chip, pixel) (ALERTS{alertstate="firing"})
        eval_time: 6m
        exp_samples:
          - {labels: '{alertname="OmmatidSamplerRestarted", instance="oak"}', value: 1}
          - {labels: '{alertname="OmmatidFramesStopped", instance="oak"}', value: 1}
      - expr: count by (alertname, instance, chip, pixel) (ALERTS{alertstate="firing"})
        eval_time: 17m
        exp_samples: []

  - name: A chip is unplugged
    interval: 1m
    input_series:
      - series: 'ommatid_frames_total{job="ommatid", instance="oak"}'
        values: 0+60000x20
      - series: 'ommatid_chip_faulty_frames_total{job="ommatid", instance="oak", chip="adc3", fault="unplugged"}'
        values: 0x5 60000+60000x14
    promql_expr_test:
      - expr: count by (alertname, instance, chip, pixel) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples: []
      - expr: count by (alertname, instance, chip, pixel) (ALERTS{alertstate="firing"})
        eval_time: 8m
        exp_samples:
          - {labels: '{alertname="OmmatidChipFaulty", instance="oak", chip="adc3"}', value: 1}

  - name: The disk runs low, and then stops the recording
    interval: 1m
    input_series:
      - series: 'ommatid_recording_disk_left_seconds{job="ommatid", instance="oak"}'
        values: 1200-60x20
      - series: 'ommatid_recording_disk_low{job="ommatid", instance="oak"}'
        values: 0x5 1x14
      - series: 'ommatid_recording_state{job="ommatid", instance="oak", state="stopped"}'
        values: 0x18 1 1
    promql_expr_test:
      - expr: count by (alertname, instance, chip, pixel) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples: []
      - expr: count by (alertname, instance, chip, pixel) (ALERTS{alertstate="firing"})
        eval_time: 8m
        exp_samples:
          - {labels: '{alertname="OmmatidDiskLow", instance="oak"}', value: 1}
      - expr: count by (alertname, instance, chip, pixel) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="OmmatidDiskLow", instance="oak"}', value: 1}
          - {labels: '{alertname="OmmatidRecordingInterrupted", instance="oak"}', value: 1}

  - name: A short loss of the link is quiet, and a long one is not
    interval: 1m
    input_series:
      - series: 'up{job="ommatid", instance="oak"}'
        values: 1 0 0 1 0x10
    promql_expr_test:
      - expr: count by (alertname, instance, chip, pixel) (ALERTS{alertstate="firing"})
        eval_time: 2m
        exp_samples: []
      - expr: count by (alertname, instance, chip, pixel) (ALERTS{alertstate="firing"})
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="OmmatidUnreachable", instance="oak"}', value: 1}
