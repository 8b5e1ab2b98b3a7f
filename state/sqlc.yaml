version: "2"
sql:
  - engine: sqlite
    schema: migrations
    queries: queries
    gen:
      go:
        package: state
        out: .
        output_db_file_name: queries.gen.go
        output_models_file_name: models.gen.go
        output_files_suffix: .gen
        query_parameter_limit: 4
        omit_unused_structs: true
        rename:
          task_key: Key
          url: URL
          ci: CI
        overrides:
          - { column: "*.*_at", go_type: { type: Time } }
          - { column: "projects.id", go_type: { type: ProjectID } }
          - { column: "*.project_id", go_type: { type: ProjectID } }
          - { column: "sprints.id", go_type: { type: SprintID } }
          - { column: "*.sprint_id", go_type: { type: SprintID } }
          - { column: "sprints.kind", go_type: { type: SprintKind } }
          - { column: "tasks.id", go_type: { type: TaskID } }
          - { column: "*.task_id", go_type: { type: TaskID } }
          - { column: "tasks.found_in", go_type: { type: TaskID } }
          - { column: "*.needs_id", go_type: { type: TaskID } }
          - { column: "task*.state", go_type: { type: TaskState } }
          - { column: "tasks.priority", go_type: { type: Priority } }
          - { column: "tasks.acceptance", go_type: { type: Strings } }
          - { column: "tasks.tags", go_type: { type: Strings } }
          - { column: "tasks.files", go_type: { type: Strings } }
          - { column: "*.flags", go_type: { type: Strings } }
          - { column: "pulls.state", go_type: { type: PullState } }
          - { column: "pulls.ci", go_type: { type: CI } }
          - { column: "pulls.fix_id", go_type: { type: TaskID } }
          - { column: "claims.state", go_type: { type: ClaimState } }
          - { column: "claims.left_out", go_type: { type: Strings } }
          - { column: "signatures.verdict", go_type: { type: Verdict } }
          - { column: "signatures.signer", go_type: { type: Signer } }
          - { column: "signatures.answers", go_type: { type: Answers } }
          - { column: "signatures.metrics", go_type: { type: Metrics } }
          - { column: "*.env", go_type: { type: Strings } }
          - { column: "jobs.status", go_type: { type: Status } }
          - { column: "jobs.steps", go_type: { type: Steps } }
          - { column: "outcomes.failed", go_type: { type: Strings } }
          - { column: "outcomes.flaky", go_type: { type: Strings } }
