// Package limit states every bound that gaffer puts on size, nesting and rate,
// and words the refusals. docs/limits.md explains each, and a test holds the two together.
//
// How much of something a page or a message shows is layout, and stays beside it.
// So does the time-out of a program that gaffer starts.
package limit

import "time"

// Lengths of text, in characters.
const (
	Name      = 64      // a client, project, key, tag, role or estimate
	Scenario  = 200     // a scenario's name, which leaves room in a title for its task's id
	Title     = 300     // a task's or document's title, a sprint's goal, a search
	Criterion = 1_000   // one acceptance criterion, milestone or risk
	Path      = 1_000   // a repository's or document's path
	Note      = 10_000  // a note, summary, commit message or piece of evidence
	Answer    = 20_000  // a tool's result or refusal
	Text      = 50_000  // a task's description, a retrospective
	Document  = 200_000 // a brief or any other document
)

// Counts.
const (
	Blockers      = 5      // issues that are named as holding a task back
	Shots         = 5      // screenshot steps in one scenario
	Ports         = 10     // variables that a worktree's free ports go in
	HeaderRows    = 20     // rows of a spreadsheet among which its header is looked for
	InTurn        = 20     // held tasks whose blockers one poll asks Linear for, and as many others
	SquashEdits   = 20     // later edits of a file that are tried, to recognise a squash merge
	Findings      = 50     // at which a confidentiality scan stops
	Items         = 50     // a task's criteria, tags or files; a plan's milestones or risks
	StepSeconds   = 60     // the wait that a scenario's step may ask for
	Workers       = 64     // in one process
	QuietSessions = 100    // MCP sessions over HTTP that have no request under way
	Candidates    = 100    // ready tasks that one claim of the next task tries
	Circle        = 100    // issues in Linear that are followed, to see whether they block each other
	Versions      = 100    // of one document, in .history
	Needs         = 200    // a task's dependencies
	Page          = 200    // tasks in one answer of list_tasks
	Metered       = 256    // an agent's latest messages, whose usage is counted once however often it is reported
	Matches       = 500    // elements that fit the role and name of a scenario's step
	Checks        = 500    // in one project
	SprintTasks   = 500    // in one sprint
	PortRanges    = 600    // checkouts that have ports at one time
	APIPage       = 1_000  // tasks in one answer of the HTTP API: a whole queue, by default
	Counted       = 1_000  // matches of a search, or tasks in a headline, that are counted
	Deliveries    = 1_000  // in a report, which leaves none out, since any may hold a waiver
	Pages         = 2_000  // of one list from a service; a full import from Linear takes half
	Activity      = 5_000  // events that one run adds to the audit trail; its transcript has the rest
	Imported      = 50_000 // tasks in one import
)

// Numbers.
const (
	Money = 100_000_000_000 // an amount in a client's terms: exact in a float64, and its products fit an int64
	ID    = 1 << 40         // a row's id in an export, which leaves room for those that follow it
)

// Sizes of what comes in, in bytes.
const (
	MessageName   = 256       // the id and model of an agent's message, together
	MakeVariable  = 1 << 10   // a value that the reading of a Makefile puts in
	ShellPath     = 4 << 10   // the system's own limit: a longer word names no file
	Preface       = 4 << 10   // the first file of an archive, which says what the rest is
	YAML          = 32 << 10  // a role's front matter, one value of any other, or pnpm-workspace.yaml
	File          = 1 << 20   // a file that people type
	Post          = 1 << 20   // a body sent to the HTTP API
	SlackWebhook  = 1 << 20   // by request or socket; far above a press, which repeats one message
	GitHubWebhook = 4 << 20   // far above the events that gaffer subscribes to
	LinearWebhook = 5 << 20   // as in Linear's own verifier
	Request       = 4 << 20   // a tool call
	Screenshot    = 4 << 20   // more than Chromium makes of one screen
	Message       = 8 << 20   // a line of MCP on standard input, or a hook's input
	AgentLine     = 8 << 20   // one event from claude; a longer one is skipped
	JUnit         = 16 << 20  // one test report
	Manifest      = 32 << 20  // a file that onboarding reads from a repository, lock files included
	Redacted      = 32 << 20  // a file that an export takes tokens out of; more than any that gaffer writes
	Row           = 64 << 20  // one row of the database in an export
	StateFile     = 64 << 20  // another tool's tasks; a full queue of long ones fits
	Response      = 60 << 20  // one answer of a service; a full page of the longest comments fits, and a decoder's buffer stops at 64 MiB
	AgentGarbage  = 64 << 20  // lines from claude that are no event, with none between them
	Listing       = 128 << 20 // the items of one list from a service, as JSON
	AgentOutput   = 1 << 30   // all that one claude prints
)

// Sizes of what is kept, in bytes.
const (
	LogLine   = 1 << 20  // where a line of a job's output is broken
	Complaint = 1 << 20  // the end of what git says on standard error
	Pictures  = 12 << 20 // a statement's screenshots, so that it can still go by e-mail
	Log       = 16 << 20 // a job's output, a run's transcript, a diff that is shown
	Logs      = 1 << 30  // all logs and transcripts
)

// The shape of what is parsed.
const (
	Encodings      = 5         // layers of base64, hex and escapes that a scan undoes, as gitleaks does
	ShellFolders   = 16        // that one part of a shell command is known to run in
	Aliases        = 20        // in one text of YAML
	Links          = 40        // symbolic links followed in one path, as by Linux
	Nesting        = 64        // levels of YAML's lists and tables, or of a test report's suites
	Markers        = 64        // characters of list and quote markers that start a line of Markdown
	ShellVariables = 64        // whose values the reading of a shell command keeps, HOME included
	ShellRounds    = 64        // items of a for loop that are followed one by one
	Expansion      = 1_032     // times its size that an archive unpacks to: the most that deflate reaches
	Keys           = 10_000    // in one TOML file, counting each part of a dotted one
	Values         = 1_000_000 // in another tool's state file
	ShellEffort    = 4 << 20   // bytes that the reading of one shell command takes in or produces
)

// How often the same thing is done.
const (
	Stalls     = 2 // times in a row that an executor hands back the same files
	Crashes    = 5 // deaths of a task's worker in one phase
	PullRounds = 5 // times that one pull request sends its work back
	Chatter    = 8 // a task's notes and commits that reach Linear one by one within a Lull
)

// Times.
const (
	InboxWait   = 2 * time.Second     // for the blockers of new issues, with the rest of the news from Linear behind them
	StartWait   = 10 * time.Second    // for the blockers of a task that a worker is about to start
	Skew        = time.Minute         // between a webhook's timestamp and now, as in Linear's own verifier
	Glance      = time.Minute         // between two notes of which claim a conversation works on, each a synced write
	Lull        = time.Minute         // in which Chatter is counted
	Backoff     = 5 * time.Minute     // between two tries of a service that is down
	Turn        = 10 * time.Minute    // one exchange with a service, which may hold a first push of a large repository
	Relaunch    = 10 * time.Minute    // between two attempts of an agent, before jitter
	Rest        = time.Hour           // for a service's rate limit: none has a longer window
	TimeEntry   = 24 * time.Hour      // one entry of time that a person adds
	IdleSession = 24 * time.Hour      // an MCP session over HTTP that makes no call
	Kept        = 30 * 24 * time.Hour // logs, and what finished work leaves
)
