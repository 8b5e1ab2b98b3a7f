package gate

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/accounts"
	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/git"
	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/internal/scan"
)

// ScanCommand is the hidden gaffer command that calls [ServeScan].
const ScanCommand = "_scan"

// ErrConfidential is in the error of a scan that found something, and not in that of one that failed.
var ErrConfidential = errors.New("this must not leave the machine")

// Outgoing is content that may leave the machine.
type Outgoing struct {
	// Name is what a finding in Text is said to be in.
	Name, Text string
	Patch      git.Patch `json:"-"`
}

// scanOrder comes first on the scanning process's input, and the patch follows it.
type scanOrder struct {
	Rules scan.Rules
	Outgoing
}

// Screen refuses content that holds a secret, a path in the user's home or
// another client's name. The scan has a process of its own, which takes the
// memory of its compiled rules with it when it ends.
func (p *Policy) Screen(ctx context.Context, content Outgoing) error {
	studio, err := p.keeper.Config.Now()
	if err != nil {
		return err
	}
	names, err := p.q.OtherClients(ctx, p.Project.Client)
	if err != nil {
		return err
	}
	home, _ := os.UserHomeDir() // with no home there is no such path to leak
	order, err := json.Marshal(scanOrder{Outgoing: content, Rules: scan.Rules{
		Names: names, Homes: []string{home}, Tokens: accounts.Secrets(studio.Home),
		Allow: slices.Concat(p.Settings.Allow, studio.Allow, []string{p.Project.Client, p.Project.Name}),
	}})
	if err != nil {
		return err
	}
	self, err := proc.Self()
	if err != nil {
		return err
	}
	if content.Patch == nil {
		content.Patch = func(io.Writer) error { return nil }
	}
	var stdout, stderr bytes.Buffer
	err = p.Repo().WithLargeFiles(ctx, content.Patch).Read(func(patch io.Reader) error {
		exit, err := proc.Command{
			Args: []string{self, ScanCommand}, Timeout: 10 * time.Minute,
			Stdin: io.MultiReader(bytes.NewReader(order), patch), Stdout: &stdout, Stderr: &stderr,
		}.Run(ctx)
		if err == nil && exit != 0 {
			err = fmt.Errorf("exit %d: %s", exit, &stderr)
		}
		return err
	})
	var findings []scan.Finding
	if err = cmp.Or(err, json.Unmarshal(stdout.Bytes(), &findings)); err != nil {
		return fmt.Errorf("the confidentiality scan did not finish: %w", err)
	}
	if len(findings) == 0 {
		return nil
	}
	var list strings.Builder
	for _, finding := range findings {
		fmt.Fprintf(&list, "- %s\n", finding)
	}
	return fmt.Errorf("%w:\n%sTake it out. If it is harmless, the person can list the word or fingerprint "+
		"under allow in %s and sign the brief again", ErrConfidential, &list, config.ProjectFile)
}

// ServeScan is the scanning process.
func ServeScan(stdin io.Reader, stdout io.Writer) error {
	var order scanOrder
	input := json.NewDecoder(stdin)
	if err := input.Decode(&order); err != nil {
		return err
	}
	inText, err := scan.Text(order.Name, order.Text, order.Rules)
	if err != nil {
		return err
	}
	inPatch, err := scan.Patch(io.MultiReader(input.Buffered(), stdin), order.Rules)
	if err != nil {
		return err
	}
	return json.NewEncoder(stdout).Encode(append(inText, inPatch...))
}
