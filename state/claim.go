package state

// ClaimState is where a claim stands.
type ClaimState string

const (
	// Held is a claim whose task is active.
	Held ClaimState = "held"
	// Lapsed is a claim whose lease ran out. Its task is pending again, and
	// its token revives it unless somebody takes the task first.
	Lapsed ClaimState = "lapsed"
	// Ended is a claim whose token is dead.
	Ended ClaimState = "ended"
)

// Live reports whether the claim exists and its token still works.
func (c Claim) Live() bool { return c.ID != 0 && c.State != Ended }

// InPlace reports whether the claim works in the person's own checkout.
func (c Claim) InPlace() bool { return c.Baseline != "" }

// WorkerAgent is the agent of a claim that one of gaffer's own workers holds.
const WorkerAgent = "worker"
