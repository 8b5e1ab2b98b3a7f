schema: schema.graphql
operations: operations.graphql
generated: operations.gen.go
package: linearql
bindings:
  DateTime: {type: time.Time}
  DateTimeOrDuration: {type: time.Time}
  UUID: {type: string}
  # A generated input sends every field, and Linear clears what it is sent as empty.
  IssueCreateInput: {type: github.com/gaffer-mcp/gaffer/linearql.NewIssue}
  IssueUpdateInput: {type: github.com/gaffer-mcp/gaffer/linearql.IssueChange}
  # The one JSON object that gaffer sends.
  JSONObject: {type: github.com/gaffer-mcp/gaffer/linearql.Activity}
