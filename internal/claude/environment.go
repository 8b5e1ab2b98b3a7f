package claude

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/gaffer-mcp/gaffer/internal/proc"
)

// Billing says who pays for a run.
type Billing string

// The ways to pay.
const (
	AsConfigured Billing = ""             // whatever the environment has
	Subscription Billing = "subscription" // the login, even if the environment has a key
	APIKey       Billing = "api-key"      // the environment's key, even if there is a login
)

// Patterns for [proc.Pick].
const (
	basics = "HOME PATH USER LOGNAME SHELL LANG LC_* TZ TMPDIR XDG_CONFIG_HOME"
	needed = `HTTP_PROXY HTTPS_PROXY NO_PROXY http_proxy https_proxy no_proxy
		NODE_EXTRA_CA_CERTS SSL_CERT_FILE SSL_CERT_DIR CLAUDE_CODE_CERT_STORE CLAUDE_CODE_CLIENT_*
		CLAUDE_CONFIG_DIR CLAUDE_CODE_MAX_RETRIES CLAUDE_CODE_MAX_OUTPUT_TOKENS API_TIMEOUT_MS
		CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS
		DISABLE_TELEMETRY DISABLE_ERROR_REPORTING DISABLE_PROMPT_CACHING
		ANTHROPIC_BASE_URL ANTHROPIC_MODEL ANTHROPIC_*_MODEL`
	login     = "CLAUDE_CODE_OAUTH_TOKEN"
	keys      = "ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN"
	providers = "ANTHROPIC_* CLAUDE_CODE_USE_BEDROCK CLAUDE_CODE_USE_VERTEX CLAUDE_CODE_USE_FOUNDRY CLAUDE_CODE_SKIP_*_AUTH"
)

// Check refuses billing by a key that the environment does not have, since claude would fall back on the login.
func (b Billing) Check(environ []string) error {
	if b == APIKey && len(proc.Pick(environ, keys)) == 0 {
		return errors.New("billing is by API key, but ANTHROPIC_API_KEY is not set; set it, or bill the subscription")
	}
	return nil
}

// Variables returns those that tell claude how to reach its model, and as whom.
// A cloud's credentials are among them only if claude is set to use that cloud.
func Variables(environ []string) map[string]string {
	env := proc.Pick(environ, needed+" "+login+" "+providers)
	for provider, credentials := range map[string]string{
		"BEDROCK": "AWS_*",
		"VERTEX":  "GOOGLE_APPLICATION_CREDENTIALS GOOGLE_CLOUD_PROJECT GCLOUD_PROJECT CLOUD_ML_REGION VERTEX_REGION_*",
		"FOUNDRY": "AZURE_*",
	} {
		if use := env["CLAUDE_CODE_USE_"+provider]; !slices.Contains([]string{"", "0", "false"}, use) {
			maps.Copy(env, proc.Pick(environ, credentials))
		}
	}
	return env
}

func (l Launch) environment() ([]string, error) {
	if err := l.Billing.Check(l.Environ); err != nil {
		return nil, err
	}
	env := proc.Pick(l.Environ, basics)
	switch l.Billing {
	case Subscription:
		maps.Copy(env, proc.Pick(l.Environ, needed+" "+login))
	case APIKey:
		maps.Copy(env, proc.Pick(l.Environ, needed+" "+keys+" ANTHROPIC_CUSTOM_HEADERS"))
	case AsConfigured:
		maps.Copy(env, Variables(l.Environ))
	default:
		return nil, fmt.Errorf("billing %q is unknown; use %q or %q, or leave it out", l.Billing, Subscription, APIKey)
	}
	if l.Profile != "" {
		env["CLAUDE_CONFIG_DIR"] = l.Profile
		delete(env, login) // it would win over the profile's own
	}
	if l.ShellPrefix != "" {
		env["CLAUDE_CODE_SHELL_PREFIX"] = l.ShellPrefix
	}
	env["DISABLE_AUTOUPDATER"] = "1"
	env["CLAUDE_CODE_DISABLE_AUTO_MEMORY"] = "1"      // a reviewer must not inherit the author's notes
	env["CLAUDE_CODE_DISABLE_ATTACHMENTS"] = "1"      // or "@path" in a prompt reads any file, unasked
	env["CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS"] = "1" // they tell the agent to commit with git
	// A command in the background could swap a link between a file tool's check and its read.
	env["CLAUDE_CODE_DISABLE_BACKGROUND_TASKS"] = "1"
	return append(list(env), l.Extra...), nil
}

func list(env map[string]string) (environ []string) {
	for _, name := range slices.Sorted(maps.Keys(env)) {
		environ = append(environ, name+"="+env[name])
	}
	return environ
}
