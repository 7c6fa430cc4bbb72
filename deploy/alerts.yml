# Prometheus alert rules. docs/operating.md says what to do about each.
# They expect API nodes under the job `croupier-api` and workers under `croupier-worker`.
groups:
  - name: croupier
    rules:
      - alert: NoApiNode
        expr: absent(up{job="croupier-api"} == 1)
        for: 1m
        labels: {severity: page}
        annotations: {summary: No API node answers. Nobody can play.}

      - alert: NoWorker
        expr: absent(up{job="croupier-worker"} == 1) or max(croupier_processes{role="worker"}) == 0
        for: 1m
        labels: {severity: page}
        annotations: {summary: No worker answers. Nothing is paid out or dealt.}

      - alert: NoBots
        expr: max(croupier_processes{role="bots"}) == 0 and max(croupier_processes{role="worker"}) > 0
        for: 1m
        labels: {severity: page}
        annotations: {summary: No worker has a process to play the bots.}

      - alert: QueueDown
        expr: min(croupier_queue_up) == 0
        for: 30s
        labels: {severity: page}
        annotations: {summary: The queue's Redis refuses a worker's jobs.}

      - alert: RedisUnreachable
        expr: croupier_redis_up == 0
        for: 30s
        labels: {severity: page}
        annotations: {summary: "{{ $labels.instance }} can't use Redis."}

      - alert: ReplicaDown
        expr: max(croupier_replicas_left_out) > 0
        for: 5m
        labels: {severity: ticket}
        annotations: {summary: "Play goes on without a replica, so its primary has one fewer to take over."}

      - alert: RedisDeniesChannels
        expr: min(croupier_redis_channels_allowed) == 0
        for: 30s
        labels: {severity: page}
        annotations: {summary: Redis's ACL denies the service pub/sub. Updates reach players late.}

      - alert: RedisClockStepped
        expr: sum(increase(croupier_clock_steps_total[15m])) > 0
        labels: {severity: ticket}
        annotations: {summary: "Redis's clock has stepped, or a server with another clock has taken over."}

      - alert: ServiceTimeAhead
        expr: max(croupier_clock_offset_seconds) > 60
        labels: {severity: ticket}
        annotations: {summary: "The service's time is {{ $value | humanizeDuration }} ahead of Redis's clock."}

      - alert: RequestsFailing
        expr: sum by (code) (rate(croupier_refusals_total{code=~"unavailable|unknown_version|internal_error|archive_.*"}[5m])) > 0
        for: 6m
        labels: {severity: page}
        annotations: {summary: "Requests keep failing with {{ $labels.code }}."}

      - alert: RedisNearlyFull
        expr: max(croupier_redis_memory_used_bytes / croupier_redis_memory_limit_bytes) > 0.85
        for: 1m
        labels: {severity: page}
        annotations: {summary: Redis is over 85% full. At 90% new players and tables are refused.}

      - alert: RedisFilling
        expr: max(croupier_redis_memory_used_bytes / croupier_redis_memory_limit_bytes) > 0.7
        for: 30m
        labels: {severity: ticket}
        annotations: {summary: "Redis stays over 70% full, though all that can be archived should have been."}

      - alert: ArchiveFailing
        expr: max(delta(croupier_archive_failures[5m])) > 0
        for: 10m
        labels: {severity: ticket}
        annotations: {summary: Attempts to archive keep failing.}

      - alert: ArchiveLagging
        expr: max(croupier_archive_lag_seconds) > 600 or max(croupier_archive_backlog) > 5000
        for: 15m
        labels: {severity: ticket}
        annotations: {summary: Finished play isn't leaving Redis in time.}

      - alert: SegmentsLost
        expr: max(delta(croupier_archive_bad_segments[1h])) > 0
        labels: {severity: ticket}
        annotations: {summary: Segments of the archive were found missing or damaged.}

      - alert: JournalLagging
        expr: max(croupier_journal_lag_seconds) > 60
        for: 2m
        labels: {severity: ticket}
        annotations: {summary: "Outcomes have waited {{ $value | humanizeDuration }} to enter the journal."}

      # A replay of a long journal, such as an annulment causes, can take minutes.
      - alert: ConsumerLagging
        expr: max by (consumer) (croupier_consumer_lag_seconds) > 300
        for: 5m
        labels: {severity: ticket}
        annotations: {summary: "The consumer {{ $labels.consumer }} is {{ $value | humanizeDuration }} behind the journal."}

      - alert: EntriesSetAside
        expr: max by (consumer) (croupier_consumer_set_aside) > 0
        labels: {severity: ticket}
        annotations: {summary: "The consumer {{ $labels.consumer }} has gone on without {{ $value }} of the journal's entries."}

      # A bot that doesn't move is timed out, which resets the age of its due work. So the bots' lane is also
      # judged by its peak over 45 s.
      - alert: DueWorkStuck
        expr: >-
          max by (lane) (croupier_due_oldest_seconds) > 10
          or max by (lane) (max_over_time(croupier_due_oldest_seconds{lane="bot"}[45s])) > 10
        for: 1m
        labels: {severity: page}
        annotations: {summary: "Work in the {{ $labels.lane }} lane is over 10 s overdue."}

      - alert: DueBacklog
        expr: max by (lane) (croupier_due_backlog) > 500
        for: 5m
        labels: {severity: ticket}
        annotations: {summary: "{{ $value }} streams are waiting in the {{ $labels.lane }} lane."}

      - alert: ClocksLate
        expr: histogram_quantile(0.99, sum by (le) (rate(croupier_clock_lateness_seconds_bucket[5m]))) > 0.5
        for: 10m
        labels: {severity: ticket}
        annotations: {summary: Over 1% of clocks are more than 500 ms late.}

      - alert: MovesSlow
        expr: histogram_quantile(0.99, sum by (le) (rate(croupier_move_seconds_bucket[5m]))) > 0.25
        for: 10m
        labels: {severity: ticket}
        annotations: {summary: Over 1% of moves take more than 250 ms.}

      - alert: AppendsConflicting
        expr: sum(rate(croupier_append_conflicts_total[5m])) > sum(rate(croupier_move_seconds_count[5m])) + 10
        for: 10m
        labels: {severity: ticket}
        annotations: {summary: Appends conflict more than once for each move.}

      - alert: NodeCrowded
        expr: croupier_sockets > 8000
        for: 10m
        labels: {severity: ticket}
        annotations: {summary: "{{ $labels.instance }} holds {{ $value }} sockets."}
