package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type args = map[string]any

// stage runs the story's steps, and prints what gaffer really answered. Once a
// step has not gone as the story says, the rest do nothing.
type stage struct {
	ctx     context.Context //nolint:containedctx // the stage lives for one call of Run
	out     io.Writer
	gaffer  func(args ...string) *exec.Cmd
	session *mcp.ClientSession
	err     error
}

// Run plays the demo, and fails if gaffer does not behave as the story says.
// With explore, it then serves the dashboard of a busier studio until ctx ends.
func Run(ctx context.Context, out io.Writer, explore bool) (err error) {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	home, err := os.MkdirTemp("", "gaffer-demo-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(home)) }()

	s := &stage{ctx: ctx, out: out, gaffer: func(args ...string) *exec.Cmd {
		command := exec.CommandContext(ctx, self, args...)
		command.Dir, command.Env = home, []string{"HOME=" + home, "PATH=" + os.Getenv("PATH")}
		return command
	}}
	client := mcp.NewClient(&mcp.Implementation{Name: "demo"}, &mcp.ClientOptions{
		ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			s.print("person", "reads the brief and the check command, and signs")
			return &mcp.ElicitResult{Action: "accept", Content: args{}}, nil
		},
	})
	if s.session, err = client.Connect(ctx, &mcp.CommandTransport{Command: s.gaffer("mcp")}, nil); err != nil {
		return fmt.Errorf("start the server: %w", err)
	}
	if s.play(); explore {
		s.fillStudio(home)
	}
	if err := errors.Join(s.err, s.session.Close()); err != nil || !explore {
		return err
	}
	return s.serveDashboard()
}

func (s *stage) scene(text string) {
	if s.err == nil {
		fmt.Fprintf(s.out, "\n%s\n", text)
	}
}

func (s *stage) print(who, text string) {
	fmt.Fprintf(s.out, "  %-15s %s\n", who, strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n"+strings.Repeat(" ", 18)))
}

func (s *stage) try(tool string, arguments args) (result args, refusal string) {
	if s.err != nil {
		return nil, ""
	}
	answer, err := s.session.CallTool(s.ctx, &mcp.CallToolParams{Name: tool, Arguments: arguments})
	if s.err = err; err != nil {
		return nil, ""
	}
	if answer.IsError {
		return nil, answer.Content[0].(*mcp.TextContent).Text
	}
	return answer.StructuredContent.(args), ""
}

// call makes a call that must succeed, and shows some fields of its result.
func (s *stage) call(tool string, arguments args, fields ...string) args {
	result, refusal := s.try(tool, arguments)
	if refusal != "" {
		s.err = fmt.Errorf("%s was refused: %s", tool, refusal)
	}
	if s.err == nil {
		var shown []string
		for _, field := range fields {
			shown = append(shown, fmt.Sprintf("%s: %v", field, result[field]))
		}
		s.print(tool, strings.Join(shown, ", "))
	}
	return result
}

// refused makes a call that must be refused, with a reason that holds the given words.
func (s *stage) refused(tool string, arguments args, words string) {
	_, refusal := s.try(tool, arguments)
	if s.err == nil && !strings.Contains(refusal, words) {
		s.err = fmt.Errorf("%s should have been refused over %q, but the answer was %q", tool, words, refusal)
	}
	if s.err == nil {
		s.print(tool, "REFUSED: "+refusal)
	}
}

func (s *stage) write(claim args, name, content string) {
	if s.err == nil {
		s.err = os.WriteFile(filepath.Join(claim["worktree"].(string), name), []byte(content), 0o600)
		s.print("agent", "writes "+name)
	}
}

func (s *stage) terminal(args ...string) {
	if s.err != nil {
		return
	}
	output, err := s.gaffer(args...).CombinedOutput()
	s.print("person", "$ gaffer "+strings.Join(args, " ")+"\n"+string(output))
	s.err = err
}
