// Command agent stands in for the claude program. It tells the test at
// ANTHROPIC_BASE_URL how it was launched, and prints what that test sends back.
// The test's side is fake.Agents.
package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"syscall"
)

func main() {
	if slices.Equal(os.Args[1:], []string{"--version"}) {
		fmt.Println("2.1.0 (Claude Code)")
	} else if err := relay(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func relay(ctx context.Context) error {
	prompt, promptErr := io.ReadAll(os.Stdin)
	dir, dirErr := os.Getwd()
	test, err := new(net.Dialer).DialContext(ctx, "tcp", os.Getenv("ANTHROPIC_BASE_URL"))
	if err := errors.Join(promptErr, dirErr, err); err != nil {
		return err
	}
	err = json.NewEncoder(test).Encode(map[string]any{"PID": os.Getpid(), "Args": os.Args[1:], "Env": os.Environ(), "Dir": dir, "Prompt": string(prompt)})
	for lines := bufio.NewReaderSize(test, 1<<16); err == nil; {
		line, ended := lines.ReadSlice('\n')
		if string(line) == "dig in\n" {
			signal.Ignore(syscall.SIGINT, syscall.SIGTERM, syscall.SIGPIPE)
			err = exec.CommandContext(ctx, "sleep", "600").Start()
			fmt.Fprintln(test)
		} else if _, err = os.Stdout.Write(line); ended != nil && !errors.Is(ended, bufio.ErrBufferFull) {
			break
		}
	}
	return err
}
