package shell

import "github.com/gaffer-mcp/gaffer/internal/words"

// IsDevice reports whether reading path, or with writes writing it, touches no file.
// Not all of /dev is so: /dev/shm holds files, /dev/tcp is the network, and a
// write to /dev/stdin lands in the file that the command reads.
func IsDevice(path string, writes bool) bool {
	return words.OneOf(path, "/dev/null /dev/stdout /dev/stderr /dev/fd/1 /dev/fd/2") ||
		!writes && words.OneOf(path, "/dev/stdin /dev/fd/0 /dev/zero /dev/urandom")
}
