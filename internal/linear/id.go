package linear

import (
	"crypto/sha256"
	"fmt"

	"github.com/google/uuid"
)

// derive returns the id of the thing that the parts name, so that creating it
// twice makes one. The id has the form of a random one, as Linear requires,
// and ends in a checksum by which [ours] knows it.
func derive(parts ...any) string {
	sum := sha256.Sum256(fmt.Appendln(nil, parts...))
	id := uuid.UUID(sum[:16])
	id[6], id[8] = id[6]&0x0f|0x40, id[8]&0x3f|0x80
	return sealed(id).String()
}

// ours reports whether a gaffer made the thing. The author does not tell,
// because an API key writes as the person who owns it.
func ours(id string) bool {
	parsed, err := uuid.Parse(id)
	return err == nil && parsed == sealed(parsed)
}

func sealed(id uuid.UUID) uuid.UUID {
	sum := sha256.Sum256(id[:12])
	copy(id[12:], sum[:])
	return id
}
