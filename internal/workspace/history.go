package workspace

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/limit"
)

// keepVersion saves what a file held in .history beside it, and drops its oldest versions past [limit.Versions].
// Their names sort by time; the hash keeps apart what two processes save in the same instant.
func keepVersion(path string, old []byte) error {
	dir, ext := filepath.Join(filepath.Dir(path), ".history"), filepath.Ext(path)
	stem, stamp, sum := strings.TrimSuffix(filepath.Base(path), ext), time.Now().UTC().Format("20060102T150405.000Z"), sha256.Sum256(old)
	if err := replace(filepath.Join(dir, fmt.Sprintf("%s.%s.%x%s", stem, stamp, sum[:4], ext)), old); err != nil {
		return err
	}
	version, err := regexp.Compile("^" + regexp.QuoteMeta(stem) + `\.\d{8}T\d{6}\.\d{3}Z\.[0-9a-f]{8}` + regexp.QuoteMeta(ext) + "$")
	if err != nil {
		return err
	}
	versions, err := os.ReadDir(dir)
	versions = slices.DeleteFunc(versions, func(file fs.DirEntry) bool { return !version.MatchString(file.Name()) })
	for _, file := range versions[:max(0, len(versions)-limit.Versions)] {
		err = errors.Join(err, os.RemoveAll(filepath.Join(dir, file.Name()))) // another process may have been first
	}
	return err
}
