package state

// Persistent is the number of failures in a row at which a service's trouble is shown to people.
const Persistent = 3
