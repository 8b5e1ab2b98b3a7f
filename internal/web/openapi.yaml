openapi: 3.1.0
info:
  title: gaffer
  version: "1"
  description: The queue of unattended work. Its paths, bodies and status codes extend those of the Autopilot Server.
servers:
  - url: http://127.0.0.1:3456
security:
  - token: []
paths:
  /health:
    get:
      operationId: health
      summary: Whether the server is up
      security: []
      responses:
        "200":
          description: It is.
          content: { application/json: { schema: { $ref: "#/components/schemas/Health" } } }
  /status:
    get:
      operationId: status
      summary: Counts of tasks, workers and pauses
      parameters:
        - $ref: "#/components/parameters/project"
      responses:
        "200":
          description: The queue at a glance.
          content: { application/json: { schema: { $ref: "#/components/schemas/Status" } } }
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
  /tasks:
    get:
      operationId: listTasks
      summary: List tasks by project, then state, then priority, then age
      parameters:
        - $ref: "#/components/parameters/project"
        - { name: status, in: query, description: A status or a state. Any other word lists nothing., schema: { type: string } }
        - { name: limit, in: query, schema: { type: integer, minimum: 1, maximum: 1000, default: 1000 } }
        - { name: cursor, in: query, description: From the answer before., schema: { type: string } }
      responses:
        "200":
          description: One page.
          content: { application/json: { schema: { $ref: "#/components/schemas/TaskList" } } }
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
    post:
      operationId: postTask
      summary: File a task for the workers
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/Posting" } } }
      responses:
        "201":
          description: The task with this issueId, new or not.
          content: { application/json: { schema: { $ref: "#/components/schemas/Posted" } } }
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "413":
          description: The body is over 1 MiB.
          content: { application/json: { schema: { $ref: "#/components/schemas/Error" } } }
        "429":
          description: The project has queue_limit tasks pending.
          content: { application/json: { schema: { $ref: "#/components/schemas/Error" } } }
  /tasks/{id}:
    get:
      operationId: getTask
      summary: One task in full
      parameters:
        - { name: id, in: path, required: true, schema: { type: string, examples: [T12] } }
      responses:
        "200":
          description: The task.
          content: { application/json: { schema: { $ref: "#/components/schemas/OneTask" } } }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404":
          description: No task has that id.
          content: { application/json: { schema: { $ref: "#/components/schemas/Error" } } }
  /queue/pause:
    post:
      operationId: pause
      summary: Start no more unattended work until resumed, even after a restart
      parameters:
        - $ref: "#/components/parameters/project"
      responses: &pausing
        "200":
          description: Whether work is paused now. Resuming one project does not lift a pause on all.
          content: { application/json: { schema: { $ref: "#/components/schemas/Paused" } } }
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
  /queue/resume:
    post:
      operationId: resume
      summary: Lift pauses, those that gaffer made itself too
      parameters:
        - $ref: "#/components/parameters/project"
      responses: *pausing
  /metrics:
    get:
      operationId: metrics
      summary: Gauges for Prometheus
      responses:
        "200":
          description: Prometheus's text format.
          content: { text/plain: { schema: { type: string } } }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
  /openapi.json:
    get:
      operationId: openapi
      summary: This description
      responses:
        "200":
          description: An OpenAPI 3.1 document.
          content: { application/json: { schema: { type: object, required: [openapi, info, paths] } } }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
components:
  securitySchemes:
    token:
      type: http
      scheme: bearer
      description: GAFFER_TOKEN, or else the token file in gaffer's home.
  parameters:
    project:
      name: project
      in: query
      description: One client/project. Without it, all of them.
      schema: { type: string }
  responses:
    BadRequest:
      description: The request is at fault, and nothing was stored.
      content: { application/json: { schema: { $ref: "#/components/schemas/Error" } } }
    Unauthorized:
      description: The token is missing or wrong.
      content: { application/json: { schema: { $ref: "#/components/schemas/Error" } } }
    Forbidden:
      description: The Host header is not loopback, or the request comes from a web page elsewhere.
      content: { application/json: { schema: { $ref: "#/components/schemas/Error" } } }
  schemas:
    Error:
      type: object
      required: [error]
      additionalProperties: false
      properties:
        error: { type: string }
    Health:
      type: object
      required: [status, version]
      additionalProperties: false
      properties:
        status: { const: healthy }
        version: { type: string }
    Status:
      type: object
      required: [status, version, queue, paused, workers, uptime]
      additionalProperties: false
      properties:
        status: { const: healthy }
        version: { type: string }
        queue:
          type: object
          description: The number of tasks with each status.
          required: [pending, active, completed, failed, blocked]
          additionalProperties: { type: integer }
        paused: { type: boolean, description: No work may start in any of the projects asked about. }
        pauses:
          type: array
          items:
            type: object
            required: [scope, reason]
            additionalProperties: false
            properties:
              scope: { type: string, description: "A client, a client/project, or empty for all." }
              reason: { type: string }
              until: { type: string, format: date-time }
        workers: { type: integer, description: Tasks that the running workers can have at once. }
        uptime: { type: integer, description: In seconds. }
    Paused:
      type: object
      required: [success, paused]
      additionalProperties: false
      properties:
        success: { const: true }
        paused: { type: boolean }
    Priority:
      enum: [critical, high, normal, low]
    Posting:
      type: object
      required: [issueId, title]
      properties:
        issueId: { type: string, minLength: 1, maxLength: 64, description: "The task's key in its project, whatever its letter case." }
        title: { type: string, minLength: 1, maxLength: 300 }
        description: { type: string, maxLength: 50000 }
        acceptance: { type: array, maxItems: 50, items: { type: string, maxLength: 1000 } }
        tags: { type: array, maxItems: 50, items: { type: string, maxLength: 64 } }
        priority: { $ref: "#/components/schemas/Priority", default: normal }
        project: { type: string, description: "Without it, the project in AUTOPILOT_WORKING_DIR, or else the only one." }
    Posted:
      type: object
      required: [task, created]
      additionalProperties: false
      properties:
        task: { $ref: "#/components/schemas/TaskLine", unevaluatedProperties: false }
        created: { type: boolean, description: False if the issueId was known. }
        warning: { type: string, description: Why no worker would take the task now. }
    TaskList:
      type: object
      required: [tasks]
      additionalProperties: false
      properties:
        tasks: { type: array, items: { $ref: "#/components/schemas/TaskLine", unevaluatedProperties: false } }
        cursor: { type: string, description: Present if there are more. }
    TaskLine:
      type: object
      required: [id, issueId, project, title, status, state, priority, attempt, createdAt]
      properties:
        id: { type: string }
        issueId: { type: string, description: "The task's key, or its id if it has none." }
        project: { type: string }
        title: { type: string }
        status: { enum: [pending, active, completed, failed, blocked] }
        state: { enum: [pending, active, in_review, completed, failed, cancelled, blocked] }
        priority: { $ref: "#/components/schemas/Priority" }
        attempt: { type: integer, description: Launches that have failed in the current phase. }
        createdAt: { type: string, format: date-time }
        waits: { type: string, description: Why a pending task cannot start. }
        error: { type: string, description: Why it failed or is blocked. }
    OneTask:
      type: object
      required: [task]
      additionalProperties: false
      properties:
        task:
          $ref: "#/components/schemas/TaskLine"
          required: [description, tags, maxAttempts, updatedAt, costUsd]
          unevaluatedProperties: false
          properties:
            description: { type: string }
            acceptance: { type: array, items: { type: string } }
            tags: { type: array, items: { type: string, pattern: "^@" } }
            maxAttempts: { type: integer }
            updatedAt: { type: string, format: date-time }
            startedAt: { type: string, format: date-time }
            completedAt: { type: string, format: date-time }
            sessionId: { type: string, description: The Claude Code session of its latest agent. }
            branch: { type: string }
            summary: { type: string }
            costUsd: { type: number }
