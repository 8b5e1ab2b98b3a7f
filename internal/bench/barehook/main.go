// Barehook is the least that a durable webhook receiver can do: it stores each
// body with one synced SQLite insert. It prints its address, and keeps
// barehook.db in the working folder.
package main

import (
	"context"
	"database/sql"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"

	_ "github.com/mattn/go-sqlite3" // the driver that gaffer uses
)

func main() { log.Fatal(serve(context.Background())) }

func serve(ctx context.Context) error {
	db, err := sql.Open("sqlite3", "barehook.db?_journal_mode=WAL&_synchronous=FULL")
	if err != nil {
		return err
	}
	defer db.Close()
	if _, err := db.ExecContext(ctx, "CREATE TABLE IF NOT EXISTS events (id INTEGER PRIMARY KEY, body BLOB NOT NULL)"); err != nil {
		return err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	fmt.Printf("http://%s\n", listener.Addr())
	return http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err == nil {
			_, err = db.ExecContext(ctx, "INSERT INTO events (body) VALUES (?)", body)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
		}
	}))
}
