package records

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/accounts"
	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/ship"
	"github.com/gaffer-mcp/gaffer/state"
)

// The folders of an export, besides runs and evidence.
const (
	rowsFolder      = "records"
	workspaceFolder = "workspace"
)

// Export writes one client's rows, workspace, logs and evidence to a new file.
func Export(ctx context.Context, s ship.Ship, typed, to string) (Archive, error) {
	home := s.Config.Home
	client, _, err := s.FindClient(ctx, typed)
	format, formatErr := s.DB.Format(ctx)
	secrets, secretsErr := accounts.Load(home)
	if err := cmp.Or(err, formatErr, secretsErr); err != nil {
		return Archive{}, err
	}
	scratch, err := os.MkdirTemp(string(home), ".export-")
	if err != nil {
		return Archive{}, err
	}
	defer os.RemoveAll(scratch)
	return pack(home, to, manifest{Kind: exportKind, Format: format, Client: client}, func(p *packer) error {
		p.withhold, p.redact = withheld, secrets.Redact
		own, err := writeRows(ctx, s.DB, client, scratch, secrets.Redact)
		err = cmp.Or(err, p.add(ctx, scratch, rowsFolder), p.add(ctx, home.Client(client), workspaceFolder))
		for _, name := range slices.Concat(logNames(home), evidenceNames(string(home))) {
			if log := config.ParseLogName(path.Base(name)); err == nil && own[rowID{tableOf(log), log.ID}] {
				err = p.add(ctx, home.Path(name), name)
			}
		}
		return err
	})
}

// withheld picks a link that may lead to another client, and the kind of file in which people keep tokens.
func withheld(name, link string) bool {
	base := path.Base(name)
	return link != "" && !isNeighbour(link) || path.Ext(base) == ".env" || strings.HasPrefix(base, ".env.")
}

func evidenceNames(dir string) (names []string) {
	entries, _ := os.ReadDir(filepath.Join(dir, config.EvidenceFolder)) // absent until there is some
	for _, entry := range entries {
		if entry.Type()&os.ModeSymlink == 0 {
			names = append(names, path.Join(config.EvidenceFolder, entry.Name()))
		}
	}
	return names
}

type rowID struct {
	table string
	id    int64
}

// tableOf returns the table that has the job or run which a log is named after.
func tableOf(log config.LogName) string { return log.Kind + "s" }

func rowsFile(dir, table string) string { return filepath.Join(dir, table+".jsonl") }

// writeRows writes a file for each table in which the client has rows, and returns its jobs and runs.
func writeRows(ctx context.Context, db *state.DB, client, dir string, redact func(string) string) (own map[rowID]bool, err error) {
	own, files, buffers := map[rowID]bool{}, map[string]*os.File{}, map[string]*bufio.Writer{}
	err = db.Export(ctx, client, func(table string, row state.Row) error {
		if files[table] == nil {
			file, err := os.Create(rowsFile(dir, table))
			if err != nil {
				return err
			}
			files[table], buffers[table] = file, bufio.NewWriter(file)
		}
		if table == "jobs" || table == "runs" {
			own[rowID{table, row.Int("id")}] = true
		}
		for column, value := range row {
			if text, ok := value.(string); ok {
				row[column] = redact(text)
			}
		}
		return json.NewEncoder(buffers[table]).Encode(row)
	})
	for table, file := range files {
		err = cmp.Or(err, buffers[table].Flush(), file.Close())
	}
	return own, err
}
