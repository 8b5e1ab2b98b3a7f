package slack

import "strings"

// scopes lists what the bot may do. It reads history only to learn whether a
// message whose answer was lost has been posted.
func scopes() []string {
	return []string{"chat:write", "channels:read", "groups:read", "channels:history", "groups:history", "users:read"}
}

// Manifest returns the YAML from which Slack makes the app.
func Manifest() string {
	return `display_information:
  name: gaffer
  description: Tells how the work is going, and asks for signatures
features:
  bot_user:
    display_name: gaffer
oauth_config:
  scopes:
    bot:
      - ` + strings.Join(scopes(), "\n      - ") + `
settings:
  interactivity:
    is_enabled: true
  socket_mode_enabled: true
  token_rotation_enabled: false`
}
