// Floor is the least that a durable MCP server can do: over stdio, one tool makes
// one synced SQLite insert and the other does nothing. The benchmark measures gaffer against it.
// It keeps floor.db in the working folder.
package main

import (
	"context"
	"database/sql"
	"log"

	_ "github.com/mattn/go-sqlite3" // the driver that gaffer uses
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type input struct {
	Text string `json:"text"`
}

type output struct {
	ID int64 `json:"id"`
}

func main() {
	if err := serve(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func serve(ctx context.Context) error {
	db, err := sql.Open("sqlite3", "floor.db?_journal_mode=WAL&_synchronous=FULL")
	if err != nil {
		return err
	}
	defer db.Close()
	if _, err := db.ExecContext(ctx, "CREATE TABLE IF NOT EXISTS notes (id INTEGER PRIMARY KEY, text TEXT NOT NULL)"); err != nil {
		return err
	}

	server := mcp.NewServer(&mcp.Implementation{Name: "floor", Version: "1"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "insert", Description: "Store one row."},
		func(ctx context.Context, _ *mcp.CallToolRequest, in input) (*mcp.CallToolResult, output, error) {
			result, err := db.ExecContext(ctx, "INSERT INTO notes (text) VALUES (?)", in.Text)
			if err != nil {
				return nil, output{}, err
			}
			id, err := result.LastInsertId()
			return nil, output{id}, err
		})
	mcp.AddTool(server, &mcp.Tool{Name: "nothing", Description: "Answer."},
		func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, output, error) {
			return nil, output{}, nil
		})
	return server.Run(ctx, &mcp.StdioTransport{})
}
