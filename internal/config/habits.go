package config

// Habits is the [git] table: how the team names, signs and describes its work.
type Habits struct{}
