# The five-minute windows hold for any scrape interval up to a minute.
groups:
  - name: ommatid.records
    rules:
      - record: instance:ommatid_frames:rate5m
        expr: rate(ommatid_frames_total[5m])

      - record: instance:ommatid_frames_lost:ratio_rate5m
        expr: |
          sum without (cause) (rate(ommatid_frames_lost_total[5m]))
          / (sum without (cause) (rate(ommatid_frames_lost_total[5m])) + instance:ommatid_frames:rate5m)

      - record: instance:ommatid_sample_lateness_seconds:p99_rate5m
        expr: histogram_quantile(0.99, rate(ommatid_sample_lateness_seconds_bucket[5m]))

      - record: instance:ommatid_estimate_latency_seconds:p99_rate5m
        expr: histogram_quantile(0.99, rate(ommatid_estimate_latency_seconds_bucket[5m]))

      # The part of the time in which the rig yaws faster than 5 deg/s. Prometheus 3 writes 5 as 5.0.
      - record: instance:ommatid_turning:ratio_rate5m
        expr: |
          1 - sum without (axis, le) (rate(ommatid_gyro_speed_degrees_per_second_bucket{axis="yaw", le=~"5|5\\.0"}[5m]))
          / sum without (axis) (rate(ommatid_gyro_speed_degrees_per_second_count{axis="yaw"}[5m]))

      - record: instance_estimator_axis:ommatid_estimate_error_degrees_per_second:rms_rate5m
        expr: sqrt(rate(ommatid_estimate_squared_error_total[5m]) / rate(ommatid_estimate_scored_frames_total[5m]))

  # Critical means that data is being lost now, or soon will be.
  - name: ommatid.acquisition
    rules:
      - alert: OmmatidUnreachable
        expr: up{job="ommatid"} == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} does not answer: it is off, stopped or out of range."

      - alert: OmmatidFramesStopped
        expr: ommatid_frame_age_seconds > 2
        for: 15s
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} takes no frames. See its log."

      - alert: OmmatidLosingFrames
        expr: instance:ommatid_frames_lost:ratio_rate5m > 0.01
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} loses {{ $value | humanizePercentage }} of its frames."

      - alert: OmmatidSamplerRestarted
        expr: increase(ommatid_sampler_restarts_total[5m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "The sampler of {{ $labels.instance }} died and was restarted. See its log."

      - alert: OmmatidNotRealTime
        expr: ommatid_sampler_realtime == 0 and on (job, instance) ommatid_info{mode="rig"}
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} samples without real-time priority. Run it as the packaged service."

      - alert: OmmatidSamplingLate
        expr: instance:ommatid_sample_lateness_seconds:p99_rate5m * ommatid_frame_rate_hertz > 0.25
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} takes 1% of its frames over a quarter of a period late."

      - alert: OmmatidChipFaulty
        expr: |
          rate(ommatid_chip_faulty_frames_total[5m])
          / ignoring (chip, fault) group_left instance:ommatid_frames:rate5m > 0.01
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.chip }} of {{ $labels.instance }} has the fault {{ $labels.fault }}."

      - alert: OmmatidRecordingInterrupted
        expr: ommatid_recording_state{state=~"stalled|stopped"} == 1
        for: 15s
        labels: {severity: critical}
        annotations:
          summary: "The recording on {{ $labels.instance }} has {{ $labels.state }}. Check its disk."

      - alert: OmmatidDiskLow
        expr: ommatid_recording_disk_left_seconds and ommatid_recording_disk_low == 1
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} has disk for {{ $value | humanizeDuration }} of recording."

  # A rig at rest may face the sun, a shadow or its cap, and has no motion to
  # estimate. So the light and the estimates are judged only while it turns.
  - name: ommatid.quality
    rules:
      - alert: OmmatidClipping
        expr: |
          max without (channel) (rate(ommatid_channel_clipped_frames_total[5m])) / instance:ommatid_frames:rate5m > 0.05
          and instance:ommatid_turning:ratio_rate5m > 0.5
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "A channel of {{ $labels.instance }} clips in {{ $value | humanizePercentage }} of frames."

      - alert: OmmatidPixelWeak
        expr: |
          avg_over_time(ommatid_photodiode_snr_ratio[5m])
          < ignoring (pixel) group_left 0.1 * quantile without (pixel) (0.5, avg_over_time(ommatid_photodiode_snr_ratio[5m]))
          and ignoring (pixel) instance:ommatid_turning:ratio_rate5m > 0.5
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.pixel }} of {{ $labels.instance }} has under a tenth of the others' SNR. Check its fibre."

      - alert: OmmatidEstimateMissing
        expr: |
          sum without (estimator, axis) (rate(ommatid_estimate_scored_frames_total{estimator="field", axis="yaw"}[5m]))
          / instance:ommatid_frames:rate5m < 0.25
          and instance:ommatid_turning:ratio_rate5m > 0.5
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} turns, but seldom has a valid estimate. Check the lens cap and the light."

      # A skill of 1 is no better than guessing the mean. There is none at rest.
      - alert: OmmatidEstimatePoor
        expr: ommatid_estimate_skill_ratio{estimator="field", axis="yaw"} < 2
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "The estimate of {{ $labels.instance }} does not follow its gyro. Check the calibration."

      - alert: OmmatidEstimateSlow
        expr: instance:ommatid_estimate_latency_seconds:p99_rate5m > 0.005
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} takes over 5 ms to publish 1% of its estimates."
