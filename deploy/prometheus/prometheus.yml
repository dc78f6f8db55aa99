# Scrapes a fleet of rigs. Run `prometheus --config.file` on it as it is, or
# take rule_files and scrape_configs into your own.

global:
  # Grafana's data source must state the same interval.
  scrape_interval: 5s
  evaluation_interval: 15s

rule_files:
  - rules.yml

scrape_configs:
  - job_name: ommatid
    file_sd_configs:
      - files: [rigs.yml]
