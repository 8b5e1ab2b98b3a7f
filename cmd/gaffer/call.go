package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/ship"
	"github.com/gaffer-mcp/gaffer/tools"
)

func callCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "call TOOL [JSON]",
		Short: "Call one tool and print its result as JSON",
		Long: "Call one tool and print its result as JSON. With - for JSON, the arguments come from standard input.\n" +
			"It waits for slow checks to end. The exit code is 0, 1 if the call was refused or failed, or 2 for misuse.",
		Example:           `  gaffer call enqueue_task '{"title": "Fix the login form", "priority": "high"}'`,
		Args:              cobra.RangeArgs(1, 2),
		ValidArgsFunction: completeTools,
		RunE: thenDrain(func(command *cobra.Command, s ship.Ship, args []string) error {
			tool, err := tools.Named(args[0])
			if err != nil {
				return misuse{err}
			}
			arguments, err := readArguments(input(command), args[1:])
			if err != nil {
				return err
			}
			ctx, who, err := caller(command.Context(), s)
			if err != nil {
				return err
			}
			result, err := tool.Run(ctx, &tools.Call{Ship: s, Who: who, Folder: os.Getwd}, arguments)
			if err != nil {
				return errors.New(tools.Refusal(err))
			}
			_, err = fmt.Fprintf(command.OutOrStdout(), "%s\n", result)
			return err
		}),
	}
}

func readArguments(stdin io.Reader, args []string) (raw []byte, err error) {
	switch {
	case len(args) == 0:
		return nil, nil
	case args[0] != "-":
		raw = []byte(args[0])
	default:
		if raw, err = io.ReadAll(io.LimitReader(stdin, limit.Request+1)); err != nil || len(raw) > limit.Request {
			return raw, err // the tool refuses it for its size
		}
	}
	text, _, err := transform.String(unicode.BOMOverride(encoding.UTF8Validator), string(raw))
	if err == nil {
		err = json.Unmarshal([]byte(text), new(map[string]json.RawMessage))
	}
	if err != nil {
		return nil, misuse{fmt.Errorf(`the arguments are not a JSON object (%w); give one such as '{"title": "Fix it"}'`, err)}
	}
	return []byte(text), nil
}
