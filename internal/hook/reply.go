package hook

import (
	"fmt"
)

// reply is a hook's output. The zero value is silence.
type reply struct {
	Decision string   `json:"decision,omitempty"`
	Reason   string   `json:"reason,omitempty"`
	Specific specific `json:"hookSpecificOutput,omitzero"`
}

type specific struct {
	Event      string `json:"hookEventName"`
	Context    string `json:"additionalContext,omitempty"`
	Permission string `json:"permissionDecision,omitempty"`
	Why        string `json:"permissionDecisionReason,omitempty"`
}

func block(reason string) reply { return reply{Decision: "block", Reason: reason} }

func permit(decision, why string) reply {
	return reply{Specific: specific{Event: preToolUse, Permission: decision, Why: "gaffer: " + why}}
}

// denial is a guard's refusal. Any other error means that the guard could not decide.
type denial struct{ error }

func deny(format string, args ...any) error { return denial{fmt.Errorf(format, args...)} }
