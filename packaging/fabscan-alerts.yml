# Prometheus alerts on the metrics of "fabscan --export prometheus" or "prometheus-small". They assume
# a scan every five minutes or less; docs/setup.md sets that up.
groups:
  - name: fabscan
    rules:
      # One alert for each cause, those of a baseline, a plan or a standby's files included. A sweep or
      # a takeover is over before the second scan. Changing hosts do not restart the wait.
      - alert: InfinibandFault
        expr: sum without (hosts) (fabscan_fault{severity="error"}) > 0
        for: 6m
        labels:
          severity: critical
        annotations:
          summary: &fault >-
            {{ $labels.rule }} at {{ $labels.subject }}
            {{- with printf "fabscan_fault{rule=%q,subject=%q,site=%q,instance=%q,hosts!=''}" $labels.rule $labels.subject $labels.site $labels.instance | query }}; hosts: {{ first . | label "hosts" }}{{ end }}
            {{- with $labels.site }} (site {{ . }}){{ end }}
          description: &remedy "Run fabscan --check on {{ $labels.instance }} for the details, and fabscan --explain {{ $labels.rule }} for the remedy."

      # Counters add up since their last reset, so their rules would never clear. Their growth has
      # alerts of its own, below.
      - alert: InfinibandWarning
        expr: sum without (hosts) (fabscan_fault{severity="warning", rule!~"port-errors|port-congestion"}) > 0
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: *fault
          description: *remedy

      # The small form leaves out a counter that is 0, so one that appears has grown by all its value.
      - alert: InfinibandBadSignal
        expr: >
          increase(fabscan_port_symbol_errors_total[1h]) > 10
          or ((fabscan_port_symbol_errors_total > 10 unless fabscan_port_symbol_errors_total offset 1h)
            and on (instance, site) fabscan_scan_complete offset 1h == 1)
          or increase(fabscan_port_rcv_errors_total[1h]) > 10
          or ((fabscan_port_rcv_errors_total > 10 unless fabscan_port_rcv_errors_total offset 1h)
            and on (instance, site) fabscan_scan_complete offset 1h == 1)
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.name }} port {{ $labels.port }} receives damaged data"
          description: "Clean or replace its cable. fabscan --check=phy gives the serial number."

      # Five in a day, as in Azure's node health checks. A host that reboots takes its link down two or
      # three times.
      - alert: InfinibandLinkFlapping
        expr: >
          increase(fabscan_port_link_downed_total[24h]) >= 5
          or ((fabscan_port_link_downed_total >= 5 unless fabscan_port_link_downed_total offset 1h)
            and on (instance, site) fabscan_scan_complete offset 1h == 1)
        labels:
          severity: warning
        annotations:
          summary: "The link at {{ $labels.name }} port {{ $labels.port }} keeps going down"
          description: "Reseat or replace its cable."

      # Without these three, a scanner that sees nothing would look like a sound fabric.
      - alert: FabscanIncomplete
        expr: fabscan_scan_complete == 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} cannot read a part of the fabric"
          description: "fabscan --check names what does not answer. Faults there raise no alert."

      - alert: FabscanStale
        expr: time() - fabscan_scan_timestamp_seconds > 15 * 60
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} has finished no scan for 15 minutes"
          description: "Its metrics are old. Run the scan by hand to see why it fails."

      - alert: FabscanAbsent
        expr: absent(fabscan_scan_complete)
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "No host reports fabscan's metrics"
          description: "Check the scan's job, and node_exporter's textfile directory."
